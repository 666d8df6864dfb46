//! Live views: a function of a snapshot, computed again as the snapshot changes and sent only when its result does.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, resume_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use futures::FutureExt;
use parking_lot::Mutex;
use qd_spec::{Availability, ConnectionId, Snapshot};
use serde::{Deserialize, Serialize};
use specta::Type;
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinError};

use crate::store::Lease;
use crate::{Console, Error, Result};

/// Changes that come faster than this are sent as one.
const BATCH: Duration = Duration::from_millis(60);
/// While a long list arrives, drawing it more often than this only delays the rest.
const FILLING: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct ViewId(u32);

/// A view that has stopped by a fault of ours. What it last sent is no longer kept current.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FailedView {
    pub view: ViewId,
    pub failure: Error,
}

#[derive(Default)]
pub(crate) struct Views {
    /// Each stays listed until its view is closed.
    failed: watch::Sender<Vec<FailedView>>,
    next: AtomicU32,
    open: Mutex<HashMap<ViewId, (Option<ConnectionId>, AbortHandle)>>,
}

impl Views {
    pub fn close_where(&self, on: impl Fn(Option<&ConnectionId>) -> bool) {
        let closed: Vec<_> = self.open.lock().extract_if(|_, (connection, _)| on(connection.as_ref())).collect();
        closed.into_iter().for_each(|(id, (_, task))| self.end(id, &task));
    }

    fn end(&self, id: ViewId, task: &AbortHandle) {
        task.abort();
        self.failed.send_if_modified(|failed| failed.extract_if(.., |own| own.view == id).count() > 0);
    }
}

impl Console {
    /// Sends `compute`'s result now and after every change to `kinds`, until the view is closed.
    /// `compute` runs on a thread that may block.
    pub async fn watch<T>(
        &self,
        connection: &ConnectionId,
        kinds: &[impl AsRef<str> + Sync],
        compute: impl FnMut(&Snapshot) -> T + Send + 'static,
        sink: impl Fn(T) + Send + 'static,
    ) -> Result<ViewId>
    where
        T: Clone + PartialEq + Send + 'static,
    {
        let lease = self.session(connection).await?.store.lease(kinds);
        Ok(self.start_view(Some(connection), recompute(lease, on_change(compute, sink))))
    }

    /// Runs any other stream of updates as a view. It also ends when its connection is closed.
    pub fn start_view(
        &self,
        connection: Option<&ConnectionId>,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> ViewId {
        let id = ViewId(self.views.next.fetch_add(1, Ordering::Relaxed));
        let failed = self.views.failed.clone();
        let work = async move {
            if AssertUnwindSafe(work).catch_unwind().await.is_err() {
                tracing::error!(view = id.0, "a view stopped");
                failed.send_modify(|all| all.push(FailedView { view: id, failure: internal_fault("This view") }));
            }
        };
        self.views.open.lock().insert(id, (connection.cloned(), tokio::spawn(work).abort_handle()));
        id
    }

    pub fn close_view(&self, id: ViewId) {
        if let Some((_, task)) = self.views.open.lock().remove(&id) {
            self.views.end(id, &task);
        }
    }

    pub fn watch_failed_views(&self, sink: impl Fn(Vec<FailedView>) + Send + 'static) -> ViewId {
        let mut failed = self.views.failed.subscribe();
        failed.mark_changed();
        self.start_view(None, async move {
            while failed.changed().await.is_ok() {
                let all = failed.borrow_and_update().clone();
                sink(all);
            }
        })
    }

    /// For when the window reloads and forgets what it had open.
    pub fn close_all_views(&self) {
        self.views.close_where(|_| true);
    }
}

/// What the user is told of a panic. Its own message could quote an object, so that stays out.
pub(crate) fn internal_fault(subject: &str) -> Error {
    Error::failed(format!(
        "{subject} failed because of a fault in Quarterdeck, and is no longer kept up to date. Leave the page and open it again."
    ))
}

/// Passes on the panic of work that a view ran on another thread, so that the view is reported as failed.
pub(crate) fn pass_on(stopped: JoinError) {
    if let Ok(panic) = stopped.try_into_panic() {
        resume_unwind(panic);
    }
}

type Refresh = Box<dyn FnMut(&Snapshot) + Send>;

fn on_change<T: Clone + PartialEq + Send + 'static>(
    mut compute: impl FnMut(&Snapshot) -> T + Send + 'static,
    sink: impl Fn(T) + Send + 'static,
) -> Refresh {
    let mut sent = None;
    Box::new(move |snapshot| {
        let view = compute(snapshot);
        if sent.as_ref() != Some(&view) {
            sent = Some(view.clone());
            sink(view);
        }
    })
}

/// Makes a costly view rest longer, so that it takes about a quarter of a core at most.
#[derive(Default)]
struct Pace {
    took_before: Duration,
}

impl Pace {
    /// One slow turn is more likely a busy machine than a costly view, and resting for it would add to the delay.
    fn rest_after(&mut self, took: Duration) -> Duration {
        let cost = took.min(std::mem::replace(&mut self.took_before, took));
        BATCH.max(cost * 3)
    }
}

async fn recompute(mut lease: Lease, mut refresh: Refresh) {
    let mut pace = Pace::default();
    loop {
        let (snapshot, started) = (lease.snapshot(), Instant::now());
        let is_filling = snapshot
            .kinds()
            .any(|kind| snapshot.availability(kind) == Availability::Loading && !snapshot.entries(kind).is_empty());
        let work = tokio::task::spawn_blocking(move || {
            refresh(&snapshot);
            refresh
        });
        refresh = match work.await {
            Ok(refresh) => refresh,
            Err(cause) => return pass_on(cause),
        };
        tokio::time::sleep(pace.rest_after(started.elapsed())).await;
        if is_filling {
            let _ = tokio::time::timeout(FILLING, lease.loaded()).await;
        } else {
            lease.changed().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    #[tokio::test]
    async fn a_view_whose_function_panics_is_reported_until_it_is_closed() {
        let data = tempfile::tempdir().unwrap();
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).unwrap();
        let (sender, mut reports) = tokio::sync::mpsc::unbounded_channel();
        console.watch_failed_views(move |failed| drop(sender.send(failed)));
        assert_eq!(reports.recv().await.unwrap(), []);

        let folder = console.add_folder(data.path()).unwrap();
        let view = console.watch(&folder, &["Pod"], |_| -> u8 { panic!("on purpose") }, drop).await.unwrap();
        assert_eq!(reports.recv().await.unwrap(), [FailedView { view, failure: internal_fault("This view") }]);
        console.close_view(view);
        assert_eq!(reports.recv().await.unwrap(), []);
    }

    #[test]
    fn a_view_rests_for_its_cost_but_not_for_one_slow_turn() {
        let mut pace = Pace::default();
        let rests = [5, 150, 5, 100, 110, 100, 5].map(|took| pace.rest_after(Duration::from_millis(took)).as_millis());
        assert_eq!(rests, [60, 60, 60, 60, 300, 300, 60]);
    }
}
