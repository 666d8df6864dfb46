//! The entries of one subscription, and how far they can be trusted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use qd_connect::Query;
use qd_model::{Availability, Entries, Entry, EntryChange, Key, Listing, PrinterColumn, timestamp};
use serde::Serialize;
use specta::Type;

use super::change_log::{ChangeLog, Position};
use crate::{Error, ErrorCode};

/// What a view says about the data that it shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct Freshness {
    pub availability: Availability,
    pub cause: Option<String>,
    /// When stale data was last known to be current.
    pub since: Option<String>,
    /// The namespaces that were read, where the user may not read them all.
    pub namespaces: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    Absent,
    #[default]
    FirstList,
    Listed,
}

#[derive(Default)]
pub(super) struct Collection {
    entries: BTreeMap<Key, Arc<Entry>>,
    pub log: ChangeLog,
    /// `entries` as a list, built once for all readers, and the position in `log` at which it was built.
    list: Option<(Position, Entries)>,
    progress: Progress,
    /// The keys from before the list under way that it has not mentioned yet.
    unmentioned: BTreeSet<Key>,
    namespaces: Option<Vec<String>>,
    /// The columns of the entries' rows, where the server printed those.
    pub printed_columns: Option<Arc<[PrinterColumn]>>,
    interruption: Option<Error>,
    connection_error: Option<Error>,
    failing_since: Option<i64>,
}

impl Collection {
    pub fn reset(&mut self, served: bool) {
        let progress = if served { Progress::FirstList } else { Progress::Absent };
        *self = Self { progress, log: std::mem::take(&mut self.log), ..Self::default() };
        self.log.skip();
    }

    pub fn begin_list(&mut self) {
        self.unmentioned = self.entries.keys().cloned().collect();
    }

    pub fn put(&mut self, entries: Vec<Arc<Entry>>) {
        for entry in entries {
            self.unmentioned.remove(&entry.key);
            let old = self.entries.insert(entry.key.clone(), entry.clone());
            self.record(EntryChange { old, new: Some(entry) });
        }
    }

    pub fn end_list(&mut self, namespaces: Option<Vec<String>>) {
        std::mem::take(&mut self.unmentioned).iter().for_each(|key| self.remove(key));
        self.progress = Progress::Listed;
        self.namespaces = namespaces;
        self.set_interruption(None);
    }

    pub fn remove(&mut self, key: &Key) {
        if let Some(old) = self.entries.remove(key) {
            self.record(EntryChange { old: Some(old), new: None });
        }
    }

    fn record(&mut self, change: EntryChange) {
        // A first list is long and changes everything, so readers take it whole.
        if self.progress == Progress::Listed {
            self.log.push(change)
        } else {
            self.log.skip()
        }
        // A list that can no longer be carried forward would only keep old entries in memory.
        self.list.take_if(|(position, _)| self.log.since(*position).is_none());
    }

    pub fn set_interruption(&mut self, cause: Option<Error>) {
        if cause.as_ref().is_some_and(|cause| cause.code == ErrorCode::Forbidden) {
            self.reset(true);
        }
        self.interruption = cause;
        self.update_failing_since();
    }

    pub fn set_connection_error(&mut self, cause: Option<Error>) {
        self.connection_error = cause;
        self.update_failing_since();
    }

    fn error(&self) -> Option<&Error> {
        self.interruption.as_ref().or(self.connection_error.as_ref())
    }

    fn update_failing_since(&mut self) {
        self.failing_since =
            self.error().map(|_| self.failing_since.unwrap_or_else(|| jiff::Timestamp::now().as_second()));
    }

    pub fn availability(&self) -> Availability {
        match (self.progress, self.error()) {
            (Progress::Absent, _) => Availability::Absent,
            (_, Some(cause)) if cause.code == ErrorCode::Forbidden => Availability::Forbidden,
            (Progress::FirstList, Some(_)) => Availability::Failed,
            (Progress::FirstList, None) => Availability::Loading,
            (Progress::Listed, Some(_)) => Availability::Stale,
            (Progress::Listed, None) if self.namespaces.is_some() => Availability::Partial,
            (Progress::Listed, None) => Availability::Complete,
        }
    }

    pub fn freshness(&self) -> Freshness {
        Freshness {
            availability: self.availability(),
            cause: self.error().map(|cause| cause.message.clone()),
            since: self.failing_since.map(timestamp),
            namespaces: self.namespaces.clone().unwrap_or_default(),
        }
    }

    /// Its freshness for a reader of one namespace, to whom the namespaces that could not be read do not matter.
    pub fn freshness_in(&self, namespace: Option<&String>) -> Freshness {
        let mut freshness = self.freshness();
        if namespace.is_some_and(|namespace| freshness.namespaces.contains(namespace)) {
            freshness.namespaces.clear();
            if freshness.availability == Availability::Partial {
                freshness.availability = Availability::Complete;
            }
        }
        freshness
    }

    /// Every entry. The last list is carried forward, with the indexes that readers have built on it.
    fn entries(&mut self) -> Entries {
        let list = match self.list.take().and_then(|(position, list)| Some((list, self.log.since(position)?))) {
            Some((mut list, changes)) => {
                list.apply(changes);
                list
            }
            None => self.entries.values().cloned().collect(),
        };
        self.list = Some((self.log.end(), list.clone()));
        list
    }

    /// The answer to a query that this collection covers.
    pub fn listing(&mut self, query: &Query) -> Listing {
        let entries = self.select(query);
        self.listing_of(query, entries)
    }

    /// As [`Self::listing`], for a reader that has the query's entries already.
    pub fn listing_of(&self, query: &Query, entries: Entries) -> Listing {
        let Freshness { availability, namespaces, .. } = self.freshness_in(query.namespace.as_ref());
        Listing { entries, availability, asked: query.subset(), namespaces: namespaces.into() }
    }

    fn select(&mut self, query: &Query) -> Entries {
        if query.selects_all() {
            return self.entries();
        }
        self.entries.values().filter(|entry| query.matches(entry)).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use qd_kinds::registry;
    use qd_model::Object;
    use serde_json::json;

    use super::*;
    use crate::store::change_log::CAPACITY;

    fn listed(collection: &mut Collection, names: &[&str]) {
        let entry = |name| registry::entry(&Object::named("Node".into(), json!({"metadata": {"name": name}})));
        collection.begin_list();
        collection.put(names.iter().map(entry).map(Arc::new).collect());
        collection.end_list(None);
    }

    fn names(collection: &mut Collection) -> Vec<String> {
        collection.entries().iter().map(|entry| entry.meta.name.to_string()).collect()
    }

    #[test]
    fn a_relist_drops_what_was_deleted_meanwhile() {
        let mut collection = Collection::default();
        assert_eq!(collection.availability(), Availability::Loading);
        listed(&mut collection, &["b", "a"]);
        collection.set_interruption(Some(Error::new(ErrorCode::Unreachable, "gone quiet")));
        assert_eq!(
            (collection.availability(), names(&mut collection)),
            (Availability::Stale, vec!["a".into(), "b".into()])
        );
        listed(&mut collection, &["b", "c"]);
        assert_eq!(
            (collection.availability(), names(&mut collection)),
            (Availability::Complete, vec!["b".into(), "c".into()])
        );
        assert_eq!(collection.freshness().since, None);
    }

    #[test]
    fn changes_are_logged_after_the_first_list_until_there_are_too_many() {
        let mut collection = Collection::default();
        let start = collection.log.end();
        listed(&mut collection, &["a", "b"]);
        assert!(collection.log.since(start).is_none());

        let loaded = collection.log.end();
        listed(&mut collection, &["b", "c"]);
        let name = |entry: &Option<Arc<Entry>>| entry.as_ref().map_or("", |entry| &entry.meta.name).to_owned();
        let changes = collection.log.since(loaded).unwrap().map(|it| format!("{}>{}", name(&it.old), name(&it.new)));
        assert_eq!(changes.collect::<Vec<_>>(), ["b>b", ">c", "a>"]);

        let relisted = collection.log.end();
        listed(&mut collection, &["b", "c"].repeat(CAPACITY / 2));
        assert!(collection.log.since(loaded).is_none());
        assert_eq!(collection.log.since(relisted).unwrap().len(), CAPACITY);

        let last = collection.log.end();
        collection.reset(true);
        assert!(collection.log.since(last).is_none());
    }

    #[test]
    fn an_index_follows_the_changes_and_leaves_earlier_lists_as_they_were() {
        let pod = |name: &str, node: &str| {
            let pod = json!({"metadata": {"name": name}, "spec": {"nodeName": node}});
            Arc::new(registry::entry(&Object::named("Pod".into(), pod)))
        };
        let on = |list: &Entries, node| list.on_node(node).iter().map(|pod| &*pod.meta.name).collect::<String>();
        let mut collection = Collection::default();
        collection.put(vec![pod("a", "n1"), pod("b", "n1")]);
        collection.end_list(None);
        let before = collection.entries();
        assert_eq!(on(&before, "n1"), "ab");

        collection.put(vec![pod("a", "n2"), pod("c", "n1")]);
        collection.remove(&"default/b".into());
        let after = collection.entries();
        assert_eq!([on(&before, "n1"), on(&after, "n1"), on(&after, "n2")], ["ab", "c", "a"]);
    }

    #[test]
    fn a_forbidden_kind_is_not_an_empty_one() {
        let mut collection = Collection::default();
        listed(&mut collection, &["a"]);
        collection.set_interruption(Some(Error::new(ErrorCode::Forbidden, "no")));
        assert_eq!((collection.availability(), collection.entries().len()), (Availability::Forbidden, 0));
    }
}
