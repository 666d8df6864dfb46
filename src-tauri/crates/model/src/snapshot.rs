//! The immutable view of a connection that rules and previews read.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use crate::{Availability, Entries, Entry, Incomplete, Key, KindId, Meta, Model, Object};

static NONE: LazyLock<Entries> = LazyLock::new(Entries::default);

/// Some kinds of one connection at one moment. Cloning it is cheap.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    kinds: HashMap<KindId, (Availability, Entries)>,
    /// Kinds that were read as metadata only. They are kept apart, since their entries have no true row or summary.
    metadata: HashMap<KindId, (Availability, Entries)>,
    /// The namespaces that were read of each partial kind.
    namespaces: HashMap<KindId, Arc<[String]>>,
    /// Whether a kind that is not here has no objects, as opposed to not having been asked for.
    is_closed: bool,
}

impl Snapshot {
    /// These entries and no others: every kind is complete.
    pub fn closed(entries: impl IntoIterator<Item = Entry>) -> Self {
        Self { is_closed: true, ..Self::default() }.with(entries)
    }

    /// As [`Self::closed`], from documents. The entries have no rows.
    pub fn of(objects: &[Object]) -> Self {
        Self::closed(objects.iter().map(Entry::without_row))
    }

    /// Says which namespaces were read of a partial kind.
    pub fn set_namespaces(&mut self, kind: KindId, namespaces: Vec<String>) {
        self.namespaces.insert(kind, namespaces.into());
    }

    /// Every object of a kind, or why they are not all known. A kind that the connection does not serve has none.
    pub fn list(&self, kind: &str) -> Result<&Entries, Incomplete> {
        match self.kinds.get(kind) {
            Some((Availability::Complete | Availability::Absent, entries)) => Ok(entries),
            None if self.is_closed => Ok(&NONE),
            _ => Err(Incomplete { kind: kind.into(), availability: self.availability(kind) }),
        }
    }

    /// A list that holds every object of a kind in one namespace. It may hold some of other namespaces too.
    pub fn list_covering(&self, kind: &str, namespace: &str) -> Result<&Entries, Incomplete> {
        let was_read = self.namespaces.get(kind).is_some_and(|read| read.iter().any(|own| own == namespace));
        match self.kinds.get(kind) {
            Some((Availability::Partial, entries)) if was_read => Ok(entries),
            _ => self.list(kind),
        }
    }

    /// Every object of a model's kind, with its summary.
    pub fn summaries<M: Model>(&self) -> Result<impl Iterator<Item = (&Entry, &M::Summary)>, Incomplete> {
        Ok(self.list(M::TYPE.id)?.iter().filter_map(|entry| Some((&**entry, entry.summary::<M>()?))))
    }

    /// As [`Self::summaries`], in one namespace.
    pub fn summaries_in<'a, M: Model>(
        &'a self,
        namespace: &'a str,
    ) -> Result<impl Iterator<Item = (&'a Entry, &'a M::Summary)>, Incomplete> {
        let own = self.list_covering(M::TYPE.id, namespace)?.iter().filter(move |it| *it.meta.namespace == *namespace);
        Ok(own.filter_map(|entry| Some((&**entry, entry.summary::<M>()?))))
    }

    /// The object with this namespace and name. `Ok(None)` means that it does not exist.
    pub fn look_up(&self, kind: &str, namespace: &str, name: &str) -> Result<Option<&Entry>, Incomplete> {
        match self.find(kind, namespace, name) {
            None => self.list_covering(kind, namespace).map(|_| None),
            found => Ok(found),
        }
    }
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

    /// Whether the kind was asked for, whatever came of it.
    pub fn has(&self, kind: &str) -> bool {
        self.is_closed || self.kinds.contains_key(kind)
    }

    /// The kinds that were asked for, in no order.
    pub fn kinds(&self) -> impl Iterator<Item = &KindId> {
        self.kinds.keys()
    }

    /// From a connection, in the order of their keys; added objects follow in the order given.
    pub fn entries(&self, kind: &str) -> &Entries {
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
