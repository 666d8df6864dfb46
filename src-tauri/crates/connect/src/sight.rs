//! Which kinds the user is looking at. The others are followed with fewer requests.

use std::collections::HashMap;

use parking_lot::Mutex;
use qd_model::KindId;
use tokio::sync::watch;

/// For each kind, how many [`InSight`]s are held.
#[derive(Default)]
pub(crate) struct Sight(Mutex<HashMap<KindId, watch::Sender<usize>>>);

/// Keeps a kind in sight until it is dropped.
pub struct InSight(watch::Sender<usize>);

impl Sight {
    pub fn keep(&self, kind: &KindId) -> InSight {
        let count = self.count(kind);
        count.send_modify(|count| *count += 1);
        InSight(count)
    }

    pub fn has(&self, kind: &KindId) -> bool {
        *self.count(kind).borrow() > 0
    }

    /// Returns once the kind is in sight.
    pub async fn wait_for(&self, kind: &KindId) {
        let mut count = self.count(kind).subscribe();
        // It cannot fail, since the sender stays in the map.
        let _ = count.wait_for(|count| *count > 0).await.map(drop);
    }

    fn count(&self, kind: &KindId) -> watch::Sender<usize> {
        self.0.lock().entry(kind.clone()).or_default().clone()
    }
}

impl Drop for InSight {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
