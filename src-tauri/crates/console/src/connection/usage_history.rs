//! Recent usage readings. The metrics API serves only the current one, so we record them as they come.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use qd_model::kubernetes::{NODE_METRICS, POD_METRICS, Reading};
use qd_model::{Availability, Entries, Entry, Key};

use super::peaks::{FORGOTTEN_AFTER, Peaks};
use crate::store::Store;

/// How far back readings are kept, in seconds.
pub(crate) const SPAN: i64 = 30 * 60;
/// The limit for all objects of a kind together, so a large cluster gets a shorter history.
const MAX_READINGS: usize = 250_000;
const POLL_INTERVAL: Duration = Duration::from_secs(7);

/// Each object's readings, oldest first. The key `None` holds the total.
type Series = HashMap<Option<Key>, Vec<Reading>>;

#[derive(Default)]
pub(crate) struct UsageHistory {
    /// By kind of metrics.
    series: Mutex<HashMap<&'static str, Series>>,
    /// The list that was added last, for as long as the store follows its kind.
    added: Mutex<HashMap<&'static str, Entries>>,
    recording: OnceLock<()>,
    pub peaks: Peaks,
}

impl UsageHistory {
    /// Records readings until the session closes. Pods are many, so they are recorded only while a view follows them.
    pub(crate) fn record(self: &Arc<Self>, store: &Arc<Store>) {
        self.recording.get_or_init(|| {
            let nodes = store.lease(&[NODE_METRICS]);
            let (history, store) = (self.clone(), Arc::downgrade(store));
            tokio::spawn(async move {
                while let Some(store) = store.upgrade() {
                    [NODE_METRICS, POD_METRICS].into_iter().for_each(|metrics| history.catch_up(&store, metrics));
                    history.peaks.catch_up();
                    drop(store);
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
                drop(nodes);
            });
        });
    }

    /// Adds the store's readings, unless they are the ones added last.
    pub(crate) fn catch_up(&self, store: &Store, metrics: &'static str) {
        let mut added = self.added.lock();
        let last = added.remove(metrics);
        let snapshot = store.peek(metrics);
        let mut is_usable = snapshot.serves(metrics);
        // A confined user's chart is of the pods that they may read, and says so.
        let entries =
            snapshot.seen(metrics).reporting(|_| is_usable = snapshot.availability(metrics) == Availability::Partial);
        if !is_usable {
            return;
        }
        added.insert(metrics, entries.clone());
        if !last.is_some_and(|last| std::ptr::eq::<[Arc<Entry>]>(&*last, &**entries)) {
            self.add(metrics, entries);
        }
    }

    pub(crate) fn of(&self, metrics: &str, key: Option<&Key>) -> Vec<Reading> {
        let series = self.series.lock();
        series.get(metrics).and_then(|kind| kind.get(&key.cloned())).into_iter().flatten().copied().collect()
    }

    fn add(&self, metrics: &'static str, entries: &[Arc<Entry>]) {
        let readings = entries.iter().filter_map(|entry| Some((Some(entry.key.clone()), *Reading::of(entry)?)));
        let total = Reading::total(readings.clone().map(|(_, reading)| reading));
        let Some(total) = total else { return };
        let mut series = self.series.lock();
        let series = series.entry(metrics).or_default();
        let share = (MAX_READINGS / entries.len().max(series.len())).max(4);
        for (key, reading) in readings.chain([(None, total)]) {
            let most = if key.is_some() { share } else { usize::MAX };
            let past = series.entry(key).or_default();
            past.retain(|old| (reading.time - SPAN..reading.time).contains(&old.time));
            past.drain(..past.len().saturating_sub(most - 1));
            past.reserve_exact(1);
            past.push(reading);
        }
        // The metrics server leaves out a pod whose container has just restarted, and all of a node that it could not
        // reach once. Their past is worth most just then, so it is kept for a while.
        series.retain(|_, past| past.last().is_some_and(|last| last.time > total.time - FORGOTTEN_AFTER));
    }
}

#[cfg(test)]
mod tests {
    use qd_kinds::registry;
    use qd_model::{Object, timestamp};
    use serde_json::json;

    use super::*;

    #[test]
    fn the_past_is_half_an_hour_of_distinct_readings_of_what_still_exists() {
        let history = UsageHistory::default();
        for (time, names) in [(0, &["a"][..]), (600, &["a", "b"]), (600, &["a", "b"]), (SPAN + 1, &["a"])] {
            let node = |name| json!({"metadata": {"name": name}, "timestamp": timestamp(time), "usage": {"cpu": "1"}});
            let entry = |name| Arc::new(registry::entry(&Object::named(NODE_METRICS.into(), node(name))));
            history.add(NODE_METRICS, &names.iter().map(entry).collect::<Vec<_>>());
        }
        let past = |key: Option<Key>| {
            history.of(NODE_METRICS, key.as_ref()).iter().map(|it| (it.time, it.cpu)).collect::<Vec<_>>()
        };
        assert_eq!(past(Some("a".into())), [(600, 1000), (SPAN + 1, 1000)]);
        assert_eq!(past(None), [(600, 2000), (SPAN + 1, 1000)]);
        assert_eq!(past(Some("b".into())), []);
    }

    #[test]
    fn the_past_outlasts_a_list_that_lacks_its_object_and_an_empty_one() {
        let history = UsageHistory::default();
        for (time, names) in [(0, &["a", "b"][..]), (15, &["a"]), (30, &[]), (45, &["a", "b"])] {
            let node = |name| json!({"metadata": {"name": name}, "timestamp": timestamp(time), "usage": {"cpu": "1"}});
            let entry = |name| Arc::new(registry::entry(&Object::named(NODE_METRICS.into(), node(name))));
            history.add(NODE_METRICS, &names.iter().map(entry).collect::<Vec<_>>());
        }
        let times = |key| history.of(NODE_METRICS, key).iter().map(|it| it.time).collect::<Vec<_>>();
        assert_eq!([times(Some(&"b".into())), times(None)], [vec![0, 45], vec![0, 15, 45]]);
    }
}
