//! Live views: a function of a snapshot, computed again as the snapshot changes and sent only when its result does.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use qd_spec::{Availability, ConnectionId, Snapshot};
use serde::{Deserialize, Serialize};
use specta::Type;
use tokio::task::AbortHandle;

use crate::store::Lease;
use crate::{Console, Result};

/// Changes that come faster than this are sent as one.
const BATCH: Duration = Duration::from_millis(60);
/// While a long list arrives, drawing it more often than this only delays the rest.
const FILLING: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct ViewId(u32);

#[derive(Default)]
pub(crate) struct Views {
    next: AtomicU32,
    open: Mutex<HashMap<ViewId, (Option<ConnectionId>, AbortHandle)>>,
}

impl Views {
    pub fn close_where(&self, on: impl Fn(Option<&ConnectionId>) -> bool) {
        self.open
            .lock()
            .extract_if(|_, (connection, _)| on(connection.as_ref()))
            .for_each(|(_, (_, task))| task.abort());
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
        self.views.open.lock().insert(id, (connection.cloned(), tokio::spawn(work).abort_handle()));
        id
    }

    pub fn close_view(&self, id: ViewId) {
        if let Some((_, task)) = self.views.open.lock().remove(&id) {
            task.abort();
        }
    }

    /// For when the window reloads and forgets what it had open.
    pub fn close_all_views(&self) {
        self.views.close_where(|_| true);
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
            Err(cause) => return tracing::error!(%cause, "a view stopped"),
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

    #[test]
    fn a_view_rests_for_its_cost_but_not_for_one_slow_turn() {
        let mut pace = Pace::default();
        let rests = [5, 150, 5, 100, 110, 100, 5].map(|took| pace.rest_after(Duration::from_millis(took)).as_millis());
        assert_eq!(rests, [60, 60, 60, 60, 300, 300, 60]);
    }
}
