//! Live views: a function of a snapshot, computed again as the snapshot changes and sent only when its result does.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use futures::future::{FutureExt, select_all};
use parking_lot::Mutex;
use qd_connect::kubernetes::{SignIn, sign_ins};
use qd_model::{ConnectionId, Entries, Incomplete, Snapshot};
use serde::{Deserialize, Serialize};
use specta::Type;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use crate::panic::panic_error;
use crate::store::{Lease, ListChanges};
use crate::{Error, blocking};

/// The time that the window gets to draw a result. Changes that come meanwhile are sent as one.
const DRAWING: Duration = Duration::from_millis(60);
/// The least rest after a result that was not sent, because it was the same as the last.
const UNCHANGED: Duration = Duration::from_millis(25);
/// The longest rest that a view takes only to spare the processor, unless it would use over a quarter of a core.
const PROMPT: Duration = Duration::from_millis(100);
/// The least and the most time between redraws while a long list loads.
const LOADING_INTERVAL: (Duration, Duration) = (Duration::from_millis(400), Duration::from_secs(3));

/// Identifies a running view, so that the window can close it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct ViewId(u32);

/// A view that has stopped because of a panic. What it last sent is no longer kept up to date.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FailedView {
    pub view: ViewId,
    pub failure: Error,
}

/// The running views: tasks that send updates to the window until they are closed.
#[derive(Default)]
pub struct Views {
    /// Each stays listed until its view is closed.
    failed: watch::Sender<Vec<FailedView>>,
    next: AtomicU32,
    open: Mutex<HashMap<ViewId, (Option<ConnectionId>, AbortHandle)>>,
}

impl Views {
    /// Runs `work` as a view. If a connection is given, the view also ends when that is closed.
    pub(crate) fn start(
        &self,
        connection: Option<&ConnectionId>,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> ViewId {
        self.start_as(self.next_id(), connection, work)
    }

    /// An id for [`Self::start_as`], for a view that must know its id before it starts.
    pub(crate) fn next_id(&self) -> ViewId {
        ViewId(self.next.fetch_add(1, Ordering::Relaxed))
    }

    pub(crate) fn start_as(
        &self,
        id: ViewId,
        connection: Option<&ConnectionId>,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> ViewId {
        let failed = self.failed.clone();
        let work = async move {
            if AssertUnwindSafe(work).catch_unwind().await.is_err() {
                tracing::error!(view = id.0, "a view stopped");
                failed.send_modify(|all| all.push(FailedView { view: id, failure: panic_error("This view") }));
            }
        };
        self.open.lock().insert(id, (connection.cloned(), tokio::spawn(work).abort_handle()));
        id
    }

    /// Starts a view that sends a channel's value now and whenever it changes.
    pub(crate) fn follow<T: Clone + Send + Sync + 'static>(
        &self,
        mut values: watch::Receiver<T>,
        sink: impl Fn(T) + Send + 'static,
    ) -> ViewId {
        values.mark_changed();
        self.start(None, async move {
            while values.changed().await.is_ok() {
                let value = values.borrow_and_update().clone();
                sink(value);
            }
        })
    }

    /// Follows the list of views that have stopped because of a panic.
    pub fn watch_failed(&self, sink: impl Fn(Vec<FailedView>) + Send + 'static) -> ViewId {
        self.follow(self.failed.subscribe(), sink)
    }

    /// Follows the login plugins that are running.
    pub fn watch_sign_ins(&self, sink: impl Fn(Vec<SignIn>) + Send + 'static) -> ViewId {
        self.follow(sign_ins(), sink)
    }

    /// Stops a view. An unknown id is ignored.
    pub fn close(&self, id: ViewId) {
        if let Some((_, task)) = self.open.lock().remove(&id) {
            self.abort(id, &task);
        }
    }

    /// Stops every view, for when the window reloads and forgets their ids.
    pub fn close_all(&self) {
        self.close_where(|_| true);
    }

    pub(crate) fn close_where(&self, on: impl Fn(Option<&ConnectionId>) -> bool) {
        let closed: Vec<_> = self.open.lock().extract_if(|_, (connection, _)| on(connection.as_ref())).collect();
        closed.into_iter().for_each(|(id, (_, task))| self.abort(id, &task));
    }

    fn abort(&self, id: ViewId, task: &AbortHandle) {
        task.abort();
        self.failed.send_if_modified(|failed| failed.extract_if(.., |own| own.view == id).count() > 0);
    }
}

/// Wraps a sink so that it is not sent the same value twice in a row.
pub(crate) fn deduplicated<T: Clone + PartialEq>(mut sink: impl FnMut(T)) -> impl FnMut(T) {
    let mut sent = None;
    move |value| {
        if sent.as_ref() != Some(&value) {
            sent = Some(value.clone());
            sink(value);
        }
    }
}

/// The work of a view that reads any number of connections. `compute` is given a snapshot of each lease, now and after
/// every change, on a thread that may block. Each result that differs from the last is sent to `sink`.
pub(crate) async fn compute_on_change<T: Clone + PartialEq + Send + 'static>(
    leases: Vec<Lease>,
    mut compute: impl FnMut(&[Snapshot]) -> T + Send + 'static,
    sink: impl Fn(T) + Send + 'static,
) {
    update_on_change(leases, move |snapshots, _| compute(snapshots), sink).await;
}

/// As [`compute_on_change`], for a view that keeps its work: `update` is also given each lease's changes since its last
/// call. It should not keep a snapshot, since the store copies a list that is still held when it changes.
pub(crate) async fn update_on_change<T: Clone + PartialEq + Send + 'static>(
    mut leases: Vec<Lease>,
    mut update: impl FnMut(&[Snapshot], &[ListChanges]) -> T + Send + 'static,
    sink: impl Fn(T) + Send + 'static,
) {
    let (mut throttle, mut sent) = (Throttle::default(), None);
    let mut refresh = move |leases: &mut [Lease]| {
        let (snapshots, changes): (Vec<_>, Vec<_>) = leases.iter_mut().map(Lease::take_changes).unzip();
        let (value, mut least_rest) = (update(&snapshots, &changes), UNCHANGED);
        if sent.as_ref() != Some(&value) {
            (least_rest, sent) = (DRAWING, Some(value.clone()));
            sink(value);
        }
        (least_rest, snapshots.iter().any(is_partly_loaded))
    };
    loop {
        let started = Instant::now();
        // Taking a snapshot may copy a long list, so that too is kept off the threads that read the connection.
        let work = move || (refresh(&mut leases), refresh, leases);
        let (least_rest, is_loading);
        ((least_rest, is_loading), refresh, leases) = blocking::run(work).await;
        if leases.is_empty() {
            return;
        }
        let cost = throttle.cost(started.elapsed());
        if is_loading {
            tokio::time::sleep(UNCHANGED.max(cost)).await;
            let loaded = select_all(leases.iter_mut().map(|lease| lease.one_more_loaded().boxed()));
            tokio::time::timeout(rest_while_loading(cost), loaded).await.ok();
        } else {
            tokio::time::sleep(least_rest.max(rest(cost))).await;
            select_all(leases.iter_mut().map(|lease| lease.changed().boxed())).await;
        }
    }
}

/// A view takes an eighth of a core at most, or a quarter if it is too costly to stay prompt on that.
fn rest(cost: Duration) -> Duration {
    (cost * 7).min(PROMPT).max(cost * 3)
}

/// Each redraw reads all that has arrived, so they grow rarer, and leave 98% of the time to the loading.
fn rest_while_loading(cost: Duration) -> Duration {
    (cost * 50).clamp(LOADING_INTERVAL.0, LOADING_INTERVAL.1).max(rest(cost))
}

fn is_partly_loaded(snapshot: &Snapshot) -> bool {
    let is_under_way = |list: qd_model::Seen<&Entries>| {
        list.gap().is_some_and(Incomplete::is_loading) && list.any(|_| true) == Ok(true)
    };
    snapshot.kinds().any(|kind| is_under_way(snapshot.seen(kind)))
}

/// Makes a costly view rest longer.
#[derive(Default)]
pub(crate) struct Throttle {
    took_before: Duration,
}

impl Throttle {
    /// Uses the faster of the last two runs, because a single slow run usually means a busy machine.
    fn cost(&mut self, took: Duration) -> Duration {
        took.min(std::mem::replace(&mut self.took_before, took))
    }

    /// The rest after a run that took this long.
    pub fn rest_after(&mut self, took: Duration) -> Duration {
        DRAWING.max(rest(self.cost(took)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Config, Console};

    #[tokio::test]
    async fn a_view_whose_function_panics_is_reported_until_it_is_closed() {
        let data = tempfile::tempdir().unwrap();
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).await.unwrap();
        let (sender, mut reports) = tokio::sync::mpsc::unbounded_channel();
        console.views.watch_failed(move |failed| drop(sender.send(failed)));
        assert_eq!(reports.recv().await.unwrap(), []);

        let folder = console.connections.add_folder(data.path()).await.unwrap();
        let view =
            console.connections.watch(&folder, &["Pod"], |_| -> u8 { panic!("on purpose") }, drop).await.unwrap();
        assert_eq!(reports.recv().await.unwrap(), [FailedView { view, failure: panic_error("This view") }]);
        console.views.close(view);
        assert_eq!(reports.recv().await.unwrap(), []);
    }

    #[tokio::test]
    async fn a_view_of_several_connections_follows_each_of_them() {
        let [data, folders @ ..] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).await.unwrap();
        let mut leases = Vec::new();
        for folder in &folders {
            let id = console.connections.add_folder(folder.path()).await.unwrap();
            leases.push(console.connections.session(&id).await.unwrap().store.lease(&["Pod"]));
        }
        let (sender, mut counts) = watch::channel(Vec::new());
        let count =
            |snapshots: &[Snapshot]| snapshots.iter().map(|it| it.list("Pod").map_or(0, |pods| pods.len())).collect();
        console.views.start(None, compute_on_change(leases, count, move |now| drop(sender.send_replace(now))));

        for (folder, expected) in [(&folders[1], [0, 1]), (&folders[0], [1, 1])] {
            std::fs::write(folder.path().join("pod.yaml"), "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n")
                .unwrap();
            let shown = tokio::time::timeout(Duration::from_secs(60), counts.wait_for(|now| *now == expected));
            shown.await.unwrap().unwrap();
        }
    }

    #[test]
    fn a_view_rests_for_its_cost_but_not_for_one_slow_turn() {
        let mut throttle = Throttle::default();
        let rests =
            [5, 150, 5, 100, 110, 100, 5].map(|took| throttle.rest_after(Duration::from_millis(took)).as_millis());
        assert_eq!(rests, [60, 60, 60, 60, 300, 300, 60]);
        assert_eq!([1, 10, 20, 50].map(|cost| rest(Duration::from_millis(cost)).as_millis()), [7, 70, 100, 150]);
        let while_loading = [1, 20, 200, 2000].map(|cost| rest_while_loading(Duration::from_millis(cost)).as_millis());
        assert_eq!(while_loading, [400, 1000, 3000, 6000]);
    }
}
