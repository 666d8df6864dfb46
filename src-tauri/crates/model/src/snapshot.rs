//! The immutable view of a connection that rules and previews read.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use serde::Serialize;
use specta::Type;

use crate::{Entries, Entry, Key, KindId, Meta, Model};

/// How much of a kind a snapshot holds. Only with `Complete` does a missing object not exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Availability {
    Complete,
    /// The user may read only some namespaces, and those are here.
    Partial,
    Loading,
    /// As last seen, before the connection was interrupted.
    Stale,
    Forbidden,
    Failed,
    /// The connection does not serve the kind, or nobody asked for it.
    #[default]
    Absent,
}

/// Some kinds of one connection at one moment. Cloning it is cheap.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    kinds: HashMap<KindId, (Availability, Entries)>,
    /// Kinds that were read as metadata only. They are kept apart, since their entries have no true row or summary.
    metadata: HashMap<KindId, (Availability, Entries)>,
}

impl Snapshot {
    /// Sets all that is known of one kind.
    pub fn insert(&mut self, kind: KindId, availability: Availability, entries: Entries) {
        self.kinds.insert(kind, (availability, entries));
    }

    /// Sets a kind of which only the metadata was read. To every method but [`Self::metadata`] it is absent.
    pub fn insert_metadata(&mut self, kind: KindId, availability: Availability, entries: Entries) {
        self.metadata.insert(kind, (availability, entries));
    }

    /// How much of a kind's metadata is here, and that of each object, whether or not more of it was read.
    pub fn metadata(&self, kind: &str) -> (Availability, impl Iterator<Item = &Meta> + use<'_>) {
        let known = self.metadata.get(kind).or_else(|| self.kinds.get(kind));
        let all = known.into_iter().flat_map(|(_, entries)| entries).map(|entry| &entry.meta);
        (known.map_or(Availability::Absent, |(availability, _)| *availability), all)
    }

    /// How much of the kind is here. Where only some of its objects were asked for, this speaks of those.
    pub fn availability(&self, kind: &str) -> Availability {
        self.kinds.get(kind).map_or(Availability::Absent, |(availability, _)| *availability)
    }

    /// Whether an object of the kind that is not here does not exist.
    pub fn is_complete(&self, kind: &str) -> bool {
        self.availability(kind) == Availability::Complete
    }

    /// Whether totals over the kind can be shown: it is complete, or was when last seen.
    pub fn holds_all(&self, kind: &str) -> bool {
        matches!(self.availability(kind), Availability::Complete | Availability::Stale)
    }

    /// The kinds that were asked for, in no order.
    pub fn kinds(&self) -> impl Iterator<Item = &KindId> {
        self.kinds.keys()
    }

    /// From a connection, in the order of their keys; added objects follow in the order given.
    pub fn entries(&self, kind: &str) -> &Entries {
        static NONE: LazyLock<Entries> = LazyLock::new(Entries::default);
        self.kinds.get(kind).map_or(&NONE, |(_, entries)| entries)
    }

    /// Every entry of a model's kind, with its summary.
    pub fn all<M: Model>(&self) -> impl Iterator<Item = (&Entry, &M::Summary)> {
        self.entries(M::TYPE.id).iter().filter_map(|entry| Some((&**entry, entry.summary::<M>()?)))
    }

    /// The entry with this key, or else the first that a link by namespace and name means by it.
    pub fn get(&self, kind: &str, key: &Key) -> Option<&Arc<Entry>> {
        let (namespace, name) = key.split_once('/').unwrap_or(("", key));
        let entries = self.entries(kind);
        let by_name = || entries.iter().find(|entry| entry.is_named(namespace, name));
        entries.iter().find(|entry| entry.key == *key).or_else(by_name)
    }

    /// The first entry with this namespace and name.
    pub fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<&Entry> {
        self.entries(kind).iter().map(Arc::as_ref).find(|entry| entry.is_named(namespace, name))
    }

    /// A copy with these entries added, each in place of any namesake. A kind that was absent counts as complete.
    pub fn with(&self, entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut added: HashMap<KindId, Vec<Arc<Entry>>> = HashMap::new();
        for entry in entries {
            added.entry(entry.kind.clone()).or_default().push(Arc::new(entry));
        }
        let mut changed = self.clone();
        for (kind, added) in &added {
            let replaced: HashSet<_> = added.iter().map(|entry| (&entry.meta.namespace, &entry.meta.name)).collect();
            let kept =
                self.entries(kind).iter().filter(|old| !replaced.contains(&(&old.meta.namespace, &old.meta.name)));
            let availability = self.kinds.get(kind).map_or(Availability::Complete, |(availability, _)| *availability);
            changed.insert(kind.clone(), availability, kept.chain(added).cloned().collect());
        }
        changed
    }

    /// As it would be without the entries of `kind` that `gone` picks.
    pub fn without(&self, kind: &str, gone: impl Fn(&Entry) -> bool) -> Self {
        let mut changed = self.clone();
        if let Some((_, entries)) = changed.kinds.get_mut(kind) {
            *entries = entries.iter().filter(|entry| !gone(entry)).cloned().collect();
        }
        changed
    }
}
