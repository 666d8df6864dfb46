//! The immutable view of a connection that rules and previews read.
//!
//! No method gives a bare list that may be incomplete. The strict ones (`list`, `summaries`, `look_up`) fail unless
//! the list is whole, and the `seen` ones give what has arrived as a [`Seen`].

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use crate::kubernetes::POD;
use crate::kubernetes::version::Minor;
use crate::listing::{Listing, Subset};
use crate::{Availability, Entries, Entry, Incomplete, Key, KindId, Meta, Model, Object, Seen};

static NONE: LazyLock<Entries> = LazyLock::new(Entries::default);

/// Some kinds of one connection at one moment. Cloning it is cheap.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    kinds: HashMap<KindId, Listing>,
    /// Kinds that were read as metadata only. They are kept apart, since their entries have no true row or summary.
    metadata: HashMap<KindId, Listing>,
    /// Whether a kind that is not here has no objects, as opposed to not having been asked for.
    is_closed: bool,
    /// The release of the API server that the lists come from, if they come from one that tells.
    pub server_version: Option<Minor>,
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

    /// Sets all that is known of one kind, of which every object was asked for.
    pub fn insert(&mut self, kind: KindId, availability: Availability, entries: Entries) {
        let listing = self.kinds.entry(kind).or_default();
        (listing.availability, listing.entries, listing.asked) = (availability, entries, Subset::All);
    }

    /// Sets the answer to a query.
    pub fn insert_listing(&mut self, kind: KindId, listing: Listing) {
        self.kinds.insert(kind, listing);
    }

    /// Sets a kind of which only the metadata was read. To every method but [`Self::metadata`] it was not read.
    pub fn insert_metadata(&mut self, kind: KindId, listing: Listing) {
        self.metadata.insert(kind, listing);
    }

    /// Says which namespaces were read of a partial kind.
    pub fn set_namespaces(&mut self, kind: KindId, namespaces: Vec<String>) {
        self.kinds.entry(kind).or_default().namespaces = namespaces.into();
    }

    /// A copy in which a kind keeps its entries and has this availability.
    pub fn marked(&self, kind: &str, availability: Availability) -> Self {
        let mut changed = self.clone();
        changed.kinds.entry(kind.into()).or_default().availability = availability;
        changed
    }

    /// A copy with these entries added, each in place of any namesake. Adding makes no list whole.
    pub fn with(&self, entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut added: HashMap<KindId, Vec<Arc<Entry>>> = HashMap::new();
        for entry in entries {
            added.entry(entry.kind.clone()).or_default().push(Arc::new(entry));
        }
        let mut changed = self.clone();
        for (kind, added) in &added {
            let listing = changed.kinds.entry(kind.clone()).or_insert_with(|| match self.is_closed {
                true => Listing { availability: Availability::Complete, ..Listing::default() },
                false => Listing { asked: Subset::Nothing, ..Listing::default() },
            });
            let replaced: HashSet<_> = added.iter().map(|entry| (&entry.meta.namespace, &entry.meta.name)).collect();
            let kept = listing.entries.iter().filter(|old| !replaced.contains(&(&old.meta.namespace, &old.meta.name)));
            listing.entries = kept.chain(added).cloned().collect();
        }
        changed
    }

    /// The snapshot with other entries for a kind that it [has](Self::has). The list is as whole as it was.
    pub fn with_list(mut self, kind: &KindId, entries: Entries) -> Self {
        let complete = || Listing { availability: Availability::Complete, ..Listing::default() };
        if self.has(kind) {
            self.kinds.entry(kind.clone()).or_insert_with(complete).entries = entries;
        }
        self
    }

    /// As it would be without the entries of `kind` that `gone` picks.
    pub fn without(&self, kind: &str, gone: impl Fn(&Entry) -> bool) -> Self {
        let mut changed = self.clone();
        if let Some(Listing { entries, .. }) = changed.kinds.get_mut(kind) {
            *entries = entries.iter().filter(|entry| !gone(entry)).cloned().collect();
        }
        changed
    }

    /// Every object of a kind, or why they are not all known. A kind that the connection does not serve has none.
    pub fn list(&self, kind: &str) -> Result<&Entries, Incomplete> {
        self.seen(kind).whole()
    }

    /// A list that holds every object of a kind in one namespace. It may hold some of other namespaces too.
    pub fn list_covering(&self, kind: &str, namespace: &str) -> Result<&Entries, Incomplete> {
        self.seen_covering(kind, namespace).whole()
    }

    /// Every object of a model's kind, with its summary.
    pub fn summaries<M: Model>(&self) -> Result<impl Iterator<Item = (&Entry, &M::Summary)>, Incomplete> {
        self.seen_summaries::<M>().whole()
    }

    /// As [`Self::summaries`], in one namespace.
    pub fn summaries_in<'a, M: Model>(
        &'a self,
        namespace: &'a str,
    ) -> Result<impl Iterator<Item = (&'a Entry, &'a M::Summary)>, Incomplete> {
        self.seen_summaries_in::<M>(namespace).whole()
    }

    /// The object with this namespace and name. `Ok(None)` means that it does not exist.
    pub fn look_up(&self, kind: &str, namespace: &str, name: &str) -> Result<Option<&Entry>, Incomplete> {
        let found = self.seen_covering(kind, namespace).find(|entry| entry.is_named(namespace, name))?;
        Ok(found.map(Arc::as_ref))
    }

    /// The entry with this key, or else the first that a link by namespace and name means by it.
    pub fn look_up_key(&self, kind: &str, key: &Key) -> Result<Option<&Arc<Entry>>, Incomplete> {
        let (namespace, name) = key.split_once('/').unwrap_or(("", key));
        let seen = || self.seen_covering(kind, namespace);
        // A connection's list is in the order of its keys, unless objects were added to the snapshot.
        let entries = seen().reporting(drop);
        if let Ok(position) = entries.binary_search_by(|entry| entry.key.cmp(key)) {
            return Ok(Some(&entries[position]));
        }
        match seen().find(|entry| entry.key == *key) {
            Ok(Some(entry)) => Ok(Some(entry)),
            _ => seen().find(|entry| entry.is_named(namespace, name)),
        }
    }

    /// Whether the connection has objects of this kind in general, and is known not to have this one.
    pub fn lacks(&self, kind: &str, namespace: &str, name: &str) -> bool {
        self.serves(kind) && matches!(self.look_up(kind, namespace, name), Ok(None))
    }

    /// What has arrived of a kind. From a connection it is in the order of the keys; added objects follow.
    pub fn seen(&self, kind: &str) -> Seen<&Entries> {
        self.read(self.kinds.get(kind), kind, Some(&Subset::All))
    }

    /// As [`Self::seen`], with a gap only if objects of this namespace may be missing. An empty name stands for all.
    pub fn seen_covering(&self, kind: &str, namespace: &str) -> Seen<&Entries> {
        self.read(self.kinds.get(kind), kind, Some(&Subset::Namespace(namespace.into())))
    }

    /// The pods that have arrived of those bound to a node.
    pub fn seen_on_node(&self, node: &str) -> Seen<Vec<&Entry>> {
        self.read(self.kinds.get(POD), POD, Some(&Subset::Node(node.into()))).on_node(node)
    }

    /// What has arrived in answer to a narrow query, for the code that made it. The gap speaks only of those objects.
    pub fn seen_as_asked(&self, kind: &str) -> Seen<&Entries> {
        self.read(self.kinds.get(kind), kind, None)
    }

    /// What has arrived of a model's kind, with the summaries.
    pub fn seen_summaries<M: Model>(&self) -> Seen<impl Iterator<Item = (&Entry, &M::Summary)>> {
        self.seen(M::TYPE.id).filter_map(with_summary::<M>)
    }

    /// As [`Self::seen_summaries`], in one namespace.
    pub fn seen_summaries_in<'a, M: Model>(
        &'a self,
        namespace: &str,
    ) -> Seen<impl Iterator<Item = (&'a Entry, &'a M::Summary)>> {
        let own = self.seen_covering(M::TYPE.id, namespace).filter(move |it| *it.meta.namespace == *namespace);
        own.filter_map(with_summary::<M>)
    }

    /// The metadata that has arrived in answer to the query of a kind, whether or not more of each object was read.
    pub fn metadata(&self, kind: &str) -> Seen<Vec<&Meta>> {
        let listing = self.metadata.get(kind).or_else(|| self.kinds.get(kind));
        self.read(listing, kind, None).map(|entry| &entry.meta).collect()
    }

    /// `wanted` is `None` for whatever was asked for.
    fn read<'a>(&self, listing: Option<&'a Listing>, kind: &str, wanted: Option<&Subset>) -> Seen<&'a Entries> {
        match listing {
            Some(listing) => Seen::new(&listing.entries, kind, listing.gap(wanted.unwrap_or(&listing.asked))),
            None => Seen::new(&NONE, kind, (!self.is_closed).then_some(Availability::Absent)),
        }
    }

    /// The state of the query of a kind. It does not tell whether a list is whole, since the query may be narrow.
    pub fn availability(&self, kind: &str) -> Availability {
        self.kinds.get(kind).map_or(Availability::Absent, |listing| listing.availability)
    }

    /// Whether the kind was asked for and the connection serves it.
    pub fn serves(&self, kind: &str) -> bool {
        self.availability(kind) != Availability::Absent
    }

    /// Whether the kind was asked for, whatever came of it.
    pub fn has(&self, kind: &str) -> bool {
        self.is_closed || self.kinds.get(kind).is_some_and(|listing| listing.asked != Subset::Nothing)
    }

    /// The kinds that it holds a list of, in no order. The connection may have others.
    pub fn kinds(&self) -> impl Iterator<Item = &KindId> {
        self.kinds.keys()
    }
}

fn with_summary<M: Model>(entry: &Arc<Entry>) -> Option<(&Entry, &M::Summary)> {
    Some((entry, entry.summary::<M>()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Availability::{Absent, Complete, Loading, Partial, Stale};

    fn pod() -> Entry {
        Entry::without_row(&Object::named(POD.into(), json!({"metadata": {"namespace": "shop", "name": "web"}})))
    }

    /// The gap for all pods, for those in `shop`, for those in `bank`, for those on `n1` and for those asked for.
    fn gaps(availability: Availability, asked: Subset, namespaces: &[&str]) -> [Option<Availability>; 5] {
        let namespaces = namespaces.iter().map(|name| name.to_string()).collect();
        let mut snapshot = Snapshot::default();
        snapshot.insert_listing(POD.into(), Listing { availability, asked, namespaces, ..Listing::default() });
        let gaps = [
            snapshot.list(POD).err(),
            snapshot.list_covering(POD, "shop").err(),
            snapshot.look_up(POD, "bank", "web").err(),
            snapshot.seen_on_node("n1").whole().err(),
            snapshot.seen_as_asked(POD).whole().err(),
        ];
        gaps.map(|gap| gap.map(|gap| gap.availability))
    }

    #[test]
    fn a_narrow_query_is_whole_only_for_what_it_asked_for() {
        let unread = Some(Absent);
        assert_eq!(gaps(Complete, Subset::All, &[]), [None; 5]);
        assert_eq!(gaps(Complete, Subset::Namespace("shop".into()), &[]), [unread, None, unread, unread, None]);
        assert_eq!(gaps(Complete, Subset::Node("n1".into()), &[]), [unread, unread, unread, None, None]);
        assert_eq!(gaps(Complete, Subset::Selection, &[]), [unread, unread, unread, unread, None]);
        assert_eq!(gaps(Loading, Subset::Node("n1".into()), &[]), [Some(Loading); 5]);
        assert_eq!(gaps(Absent, Subset::Selection, &[]), [None; 5]);
    }

    #[test]
    fn a_confined_users_list_stays_partial_when_it_goes_stale() {
        let partial = Some(Partial);
        assert_eq!(gaps(Partial, Subset::All, &["shop"]), [partial, None, partial, partial, partial]);
        assert_eq!(gaps(Stale, Subset::All, &["shop"]), [partial, Some(Stale), partial, partial, partial]);
        assert_eq!(gaps(Stale, Subset::All, &[]), [Some(Stale); 5]);
    }

    #[test]
    fn adding_an_object_does_not_make_its_kind_whole() {
        let added = Snapshot::default().with([pod()]);
        assert!(added.list(POD).is_err() && !added.has(POD) && !added.lacks(POD, "shop", "db"));
        assert!(added.look_up(POD, "shop", "web").unwrap().is_some());
        assert!(Snapshot::closed([]).marked(POD, Loading).with([pod()]).list(POD).is_err());
        assert!(Snapshot::closed([]).with([pod()]).lacks(POD, "shop", "db"));
    }
}
