//! The most that each container has been seen to use, from which requests are suggested.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use qd_connect::Query;
use qd_model::kubernetes::{POD_METRICS, PodMetrics, Reading};
use qd_model::{Entry, Key};

use crate::store::{Lease, Store};

/// Readings further apart than this, in seconds, leave a gap in which nothing was observed.
pub(crate) const MAX_GAP: i64 = 150;
/// A pod that has had no reading for this long, in seconds, is forgotten.
pub(super) const FORGOTTEN_AFTER: i64 = 10 * 60;

/// What was seen of one container.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Peak {
    /// The highest CPU and the highest memory, with the time of the latest reading.
    pub highest: Reading,
    /// For how many seconds it was observed, less any gaps.
    pub observed: i64,
}

impl Peak {
    /// With the higher amounts and the longer observation of two replicas.
    pub fn or_higher(self, other: Self) -> Self {
        let [a, b] = [self.highest, other.highest];
        let highest = Reading { time: a.time.max(b.time), cpu: a.cpu.max(b.cpu), memory: a.memory.max(b.memory) };
        Self { highest, observed: self.observed.max(other.observed) }
    }

    fn add(&mut self, reading: Reading) {
        let since = reading.time.saturating_sub(self.highest.time);
        let observed = self.observed + if (0..=MAX_GAP).contains(&since) { since } else { 0 };
        *self = self.or_higher(Self { highest: reading, observed });
    }
}

#[derive(Default)]
pub(crate) struct Peaks {
    /// By namespace. Observing takes longer than anyone keeps a dialog open, so each lasts as long as the session.
    leases: Mutex<HashMap<String, Lease>>,
    /// By pod, then by container.
    pods: Mutex<HashMap<Key, HashMap<Box<str>, Peak>>>,
}

impl Peaks {
    pub fn observe(&self, store: &Store, namespace: &str) {
        let lease = || store.lease(&[Query::from(POD_METRICS).in_namespace(namespace)]);
        self.leases.lock().entry(namespace.to_owned()).or_insert_with(lease);
    }

    /// Takes in the readings that have come since the last call, in the namespaces that are observed.
    #[expect(
        clippy::disallowed_methods,
        reason = "each reading stands alone, and a missing one is not counted as observed"
    )]
    pub fn catch_up(&self) {
        for lease in self.leases.lock().values_mut() {
            let (snapshot, changes) = lease.take_changes();
            match changes.of(POD_METRICS) {
                Some([]) => {}
                Some(changes) => self.add(&changes.iter().filter_map(|change| change.new.clone()).collect::<Vec<_>>()),
                None => self.add(snapshot.seen_as_asked(POD_METRICS).so_far()),
            }
        }
    }

    pub fn of(&self, pod: &Key, container: &str) -> Option<Peak> {
        self.pods.lock().get(pod)?.get(container).copied()
    }

    fn add(&self, entries: &[Arc<Entry>]) {
        let (mut pods, mut latest) = (self.pods.lock(), 0);
        for entry in entries {
            for (name, reading) in entry.summary::<PodMetrics>().into_iter().flat_map(|pod| &pod.containers) {
                let first = Peak { highest: *reading, observed: 0 };
                pods.entry(entry.key.clone()).or_default().entry(name.clone()).or_insert(first).add(*reading);
                latest = latest.max(reading.time);
            }
        }
        pods.retain(|_, containers| containers.values().any(|peak| peak.highest.time > latest - FORGOTTEN_AFTER));
    }
}

#[cfg(test)]
mod tests {
    use qd_model::{Object, timestamp};
    use serde_json::json;

    use super::*;

    #[test]
    fn repeats_and_gaps_do_not_count_as_observed_and_gone_pods_are_forgotten() {
        let peaks = Peaks::default();
        let read = |pod: &str, time: i64, cpu: &str| {
            let containers = json!([{"name": "app", "usage": {"cpu": cpu}}]);
            let metrics = json!({"metadata": {"name": pod}, "timestamp": timestamp(time), "containers": containers});
            peaks.add(&[Arc::new(Entry::without_row(&Object::named(POD_METRICS.into(), metrics)))]);
        };
        for (time, cpu) in [(1000, "100m"), (1060, "300m"), (1060, "300m"), (1500, "50m"), (1530, "50m")] {
            read("web", time, cpu);
        }
        let web = || peaks.of(&"default/web".into(), "app").map(|peak| (peak.highest.cpu, peak.observed));
        assert_eq!(web(), Some((300, 90)));
        read("other", 1530 + FORGOTTEN_AFTER, "1");
        assert_eq!(web(), None);
    }

    #[tokio::test]
    async fn a_reading_is_taken_in_once_however_often_it_is_drawn() {
        let folder = tempfile::tempdir().unwrap();
        let metrics = json!({
            "apiVersion": "metrics.k8s.io/v1beta1", "kind": "PodMetrics", "metadata": {"name": "web"},
            "timestamp": timestamp(1000), "containers": [{"name": "app", "usage": {"cpu": "1"}}],
        });
        std::fs::write(folder.path().join("web.json"), metrics.to_string()).unwrap();
        let target = qd_connect::Target::Folder { path: folder.path().to_owned() };
        let store = Store::new(qd_connect::open(&target, &qd_connect::Options::default()).await.unwrap());
        let peaks = Peaks::default();
        peaks.observe(&store, "default");
        store.lease(&[POD_METRICS]).loaded().await;
        let taken_in = || {
            peaks.catch_up();
            peaks.pods.lock().drain().count()
        };
        assert_eq!([taken_in(), taken_in()], [1, 0]);
    }
}
