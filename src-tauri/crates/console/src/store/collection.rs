//! The entries of one kind, and how far they can be trusted.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use qd_model::{Availability, Entries, Entry, Key, timestamp};
use serde::Serialize;
use specta::Type;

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
    /// `entries` as a list, built once for all readers and dropped on any change.
    list: Option<Entries>,
    progress: Progress,
    /// The keys that the list under way has mentioned.
    mentioned: Option<HashSet<Key>>,
    namespaces: Option<Vec<String>>,
    interruption: Option<Error>,
    connection_trouble: Option<Error>,
    troubled_since: Option<i64>,
}

impl Collection {
    pub fn reset(&mut self, served: bool) {
        *self = Self { progress: if served { Progress::FirstList } else { Progress::Absent }, ..Self::default() };
    }

    pub fn begin_list(&mut self) {
        self.mentioned = Some(HashSet::new());
    }

    pub fn put(&mut self, entries: Vec<Arc<Entry>>) {
        if let Some(mentioned) = &mut self.mentioned {
            mentioned.extend(entries.iter().map(|entry| entry.key.clone()));
        }
        self.entries.extend(entries.into_iter().map(|entry| (entry.key.clone(), entry)));
        self.list = None;
    }

    pub fn end_list(&mut self, namespaces: Option<Vec<String>>) {
        if let Some(mentioned) = self.mentioned.take() {
            self.entries.retain(|key, _| mentioned.contains(key));
            self.list = None;
        }
        self.progress = Progress::Listed;
        self.namespaces = namespaces;
        self.set_interruption(None);
    }

    pub fn remove(&mut self, key: &Key) {
        self.entries.remove(key);
        self.list = None;
    }

    pub fn set_interruption(&mut self, cause: Option<Error>) {
        if cause.as_ref().is_some_and(|cause| cause.code == ErrorCode::Forbidden) {
            self.reset(true);
        }
        self.interruption = cause;
        self.note_trouble();
    }

    pub fn set_connection_trouble(&mut self, cause: Option<Error>) {
        self.connection_trouble = cause;
        self.note_trouble();
    }

    fn trouble(&self) -> Option<&Error> {
        self.interruption.as_ref().or(self.connection_trouble.as_ref())
    }

    fn note_trouble(&mut self) {
        self.troubled_since =
            self.trouble().map(|_| self.troubled_since.unwrap_or_else(|| jiff::Timestamp::now().as_second()));
    }

    pub fn availability(&self) -> Availability {
        match (self.progress, self.trouble()) {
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
            cause: self.trouble().map(|cause| cause.message.clone()),
            since: self.troubled_since.map(timestamp),
            namespaces: self.namespaces.clone().unwrap_or_default(),
        }
    }

    pub fn entries(&mut self) -> Entries {
        self.list.get_or_insert_with(|| self.entries.values().cloned().collect()).clone()
    }
}

#[cfg(test)]
mod tests {
    use qd_kinds::registry;
    use qd_model::Object;
    use serde_json::json;

    use super::*;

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
    fn a_forbidden_kind_is_not_an_empty_one() {
        let mut collection = Collection::default();
        listed(&mut collection, &["a"]);
        collection.set_interruption(Some(Error::new(ErrorCode::Forbidden, "no")));
        assert_eq!((collection.availability(), collection.entries().len()), (Availability::Forbidden, 0));
    }
}
