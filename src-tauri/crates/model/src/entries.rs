//! The entries of one kind, with indexes by owner, node, label and what they refer to.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use imbl::OrdMap;
use rustc_hash::FxBuildHasher;

use crate::kubernetes::Pod;
use crate::node_requests::NodeRequests;
use crate::{Dependency, Entry, Key, Labels, Operator, Selector};

/// An index of a list this long takes megabytes, and as much time as dozens of scans.
const LONG: usize = 5_000;
/// A pane or a form asks a long list less often than this for one redraw, and so never pays for an index.
const SCANS_BEFORE_INDEX: usize = 32;

/// One object's change. An added object has no `old`, and a deleted one no `new`.
#[derive(Clone, Debug)]
pub struct EntryChange {
    pub old: Option<Arc<Entry>>,
    pub new: Option<Arc<Entry>>,
}

/// A list that is cheap to clone. An index is built when it is first used, or for a long list once it is used often.
#[derive(Clone, Debug, Default)]
pub struct Entries(Arc<Indexed>);

#[derive(Debug, Default)]
struct Indexed {
    list: Vec<Arc<Entry>>,
    /// In the order of [`By::ALL`].
    indexes: [OnceLock<Index>; 4],
    node_requests: OnceLock<NodeRequests>,
    /// How many look-ups found no index since the list was last brought up to date.
    scans: AtomicUsize,
}

impl Clone for Indexed {
    fn clone(&self) -> Self {
        let (list, indexes, node_requests) = (self.list.clone(), self.indexes.clone(), self.node_requests.clone());
        Self { list, indexes, node_requests, scans: AtomicUsize::new(0) }
    }
}

impl Indexed {
    fn apply(&mut self, EntryChange { old, new }: &EntryChange) {
        let Some(either) = new.as_ref().or(old.as_ref()) else { return };
        match (self.list.binary_search_by(|entry| entry.key.cmp(&either.key)), new) {
            (Ok(position), Some(new)) => self.list[position] = new.clone(),
            (Ok(position), None) => drop(self.list.remove(position)),
            (Err(position), Some(new)) => self.list.insert(position, new.clone()),
            (Err(_), None) => {}
        }
        for (by, index) in By::ALL.into_iter().zip(&mut self.indexes) {
            let Some(index) = index.get_mut() else { continue };
            old.iter().flat_map(|old| by.keys(old)).for_each(|key| drop(index.remove(&key)));
            new.iter().for_each(|new| by.insert(index, new));
        }
        if let Some(requests) = self.node_requests.get_mut() {
            old.iter().for_each(|old| requests.count(old, -1));
            new.iter().for_each(|new| requests.count(new, 1));
        }
    }
}

/// Entries by the hash of an indexed value, then by key. Successive versions share all that did not change.
type Index = OrdMap<(u64, Key), Arc<Entry>>;

#[derive(Clone, Copy)]
enum By {
    Owner,
    Node,
    Label,
    Dependency,
}

impl By {
    const ALL: [Self; 4] = [Self::Owner, Self::Node, Self::Label, Self::Dependency];

    /// Where an entry stands in this index.
    fn keys(self, entry: &Entry) -> impl Iterator<Item = (u64, Key)> {
        let hashes: Vec<_> = match self {
            Self::Owner => entry.meta.owner.iter().map(|owner| hash(&owner.kind, &owner.name)).collect(),
            Self::Node => node_of(entry).map(|node| hash("", node)).into_iter().collect(),
            Self::Label => entry.meta.labels.iter().map(|(key, value)| hash(key, value)).collect(),
            // A selector has no name, so those of one namespace stand together.
            Self::Dependency => {
                let place =
                    |it: &Dependency| hash(it.namespace_from(&entry.meta.namespace), it.name().unwrap_or_default());
                entry.dependencies.iter().map(place).collect()
            }
        };
        hashes.into_iter().map(|hash| (hash, entry.key.clone()))
    }

    fn insert(self, index: &mut Index, entry: &Arc<Entry>) {
        index.extend(self.keys(entry).map(|key| (key, entry.clone())));
    }
}

impl Entries {
    /// Brings a list that is in the order of its keys up to date, with the indexes that it has. Its clones stay as they
    /// are, so it is copied first if there are any; otherwise this costs only the changes.
    pub fn apply<'a>(&mut self, changes: impl IntoIterator<Item = &'a EntryChange>) {
        self.0.scans.store(0, Ordering::Relaxed);
        changes.into_iter().for_each(|change| Arc::make_mut(&mut self.0).apply(change));
    }

    /// What the pods among them request of each node.
    pub fn node_requests(&self) -> &NodeRequests {
        self.0.node_requests.get_or_init(|| self.iter().map(Arc::as_ref).collect())
    }

    /// Those whose owner has this kind and name, in any namespace, in the order of their keys.
    pub fn owned_by<'a>(&'a self, kind: &str, name: &str) -> Vec<&'a Entry> {
        let is_owned =
            |entry: &&Entry| entry.meta.owner.as_ref().is_some_and(|owner| owner.kind == kind && *owner.name == *name);
        self.look_up(By::Owner, hash(kind, name), is_owned)
    }

    /// The pods that are bound to a node, in the order of their keys.
    pub fn on_node<'a>(&'a self, node: &str) -> Vec<&'a Entry> {
        self.look_up(By::Node, hash("", node), |pod| node_of(pod) == Some(node))
    }

    /// Those in a namespace that a selector matches. Only a selector with no `key=value` term reads the whole list.
    pub fn matching<'a>(&'a self, namespace: &str, selector: &Selector) -> Vec<&'a Entry> {
        let is_match = |entry: &&Entry| selector.matches(&entry.meta.labels) && *entry.meta.namespace == *namespace;
        match selector.0.iter().find(|term| term.operator == Operator::In && term.values.len() == 1) {
            Some(term) => self.look_up(By::Label, hash(&term.key, &term.values[0]), is_match),
            None => self.iter().map(Arc::as_ref).filter(is_match).collect(),
        }
    }

    /// Those that refer to an object by its name, in the order of their keys.
    pub fn referring_to<'a>(&'a self, kind: &str, namespace: &str, name: &str) -> Vec<&'a Entry> {
        let refers =
            |entry: &&Entry| entry.dependencies.iter().any(|it| it.names(&entry.meta.namespace, kind, namespace, name));
        self.look_up(By::Dependency, hash(namespace, name), refers)
    }

    /// Those whose selector matches an object of this kind in a namespace, in the order of their keys.
    pub fn selecting<'a>(&'a self, kind: &str, namespace: &str, labels: &Labels) -> Vec<&'a Entry> {
        let selects = |entry: &&Entry| {
            *entry.meta.namespace == *namespace && entry.dependencies.iter().any(|it| it.selects(kind, labels))
        };
        self.look_up(By::Dependency, hash(namespace, ""), selects)
    }

    /// Other values can have the same hash, so `is_wanted` checks each entry.
    fn look_up(&self, by: By, hash: u64, is_wanted: impl Fn(&&Entry) -> bool) -> Vec<&Entry> {
        let index = &self.0.indexes[by as usize];
        let is_seldom_asked = || self.0.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_INDEX;
        if index.get().is_none() && self.len() >= LONG && is_seldom_asked() {
            let mut found: Vec<&Entry> = self.iter().map(Arc::as_ref).filter(is_wanted).collect();
            found.sort_by(|one, other| one.key.cmp(&other.key));
            return found;
        }
        let index = index.get_or_init(|| {
            let mut index = Index::new();
            self.iter().for_each(|entry| by.insert(&mut index, entry));
            index
        });
        let alike = index.range((hash, Key::default())..).take_while(|((own, _), _)| *own == hash);
        alike.map(|(_, entry)| &**entry).filter(is_wanted).collect()
    }
}

fn hash(key: &str, value: &str) -> u64 {
    FxBuildHasher.hash_one((key, value))
}

fn node_of(entry: &Entry) -> Option<&str> {
    entry.summary::<Pod>()?.node.as_deref()
}

impl Deref for Entries {
    type Target = [Arc<Entry>];

    fn deref(&self) -> &[Arc<Entry>] {
        &self.0.list
    }
}

impl<'a> IntoIterator for &'a Entries {
    type Item = &'a Arc<Entry>;
    type IntoIter = std::slice::Iter<'a, Arc<Entry>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl FromIterator<Arc<Entry>> for Entries {
    fn from_iter<I: IntoIterator<Item = Arc<Entry>>>(entries: I) -> Self {
        Self(Arc::new(Indexed { list: entries.into_iter().collect(), ..Indexed::default() }))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::kubernetes::{POD, REPLICA_SET};
    use crate::{Object, Row, from_value};

    fn pod(name: usize, [owner, node, app]: [u8; 3]) -> Arc<Entry> {
        let owners = json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": owner.to_string()}]);
        let metadata = json!({"name": name.to_string(), "labels": {"app": app}, "ownerReferences": owners});
        let object = Object::named(POD.into(), json!({"metadata": metadata, "spec": {"nodeName": node.to_string()}}));
        Arc::new(Entry::new(&(&object).into(), from_value::<Pod>(&object.value), true, Row::default(), &[]))
    }

    #[test]
    fn a_long_list_gets_an_index_only_if_one_version_of_it_is_asked_often() {
        let mut entries: Entries = (0..LONG).map(|name| pod(name, [0, u8::from(name % 1000 == 7), 0])).collect();
        let ask = |entries: &Entries, times| {
            for _ in 0..times {
                let names = entries.on_node("1").into_iter().map(|pod| &*pod.meta.name);
                assert!(names.eq(["1007", "2007", "3007", "4007", "7"]));
            }
            entries.0.indexes[By::Node as usize].get().is_some()
        };
        assert!(!ask(&entries, SCANS_BEFORE_INDEX));
        entries.apply([]);
        assert!(!ask(&entries, SCANS_BEFORE_INDEX));
        assert!(ask(&entries, 1));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_index_that_follows_changes_finds_what_a_scan_does(
            writes in prop::collection::vec((0..8_usize, prop::option::of([0..3_u8, 0..3, 0..3])), 1..30),
        ) {
            let (mut entries, mut pods) = (Entries::default(), BTreeMap::new());
            for (name, written) in writes {
                let new = written.map(|fields| (fields, pod(name, fields)));
                let old = match &new {
                    Some(new) => pods.insert(name, new.clone()),
                    None => pods.remove(&name),
                };
                let change = EntryChange { old: old.map(|(_, pod)| pod), new: new.map(|(_, pod)| pod) };
                entries.apply([&change]);
                prop_assert!(entries.iter().map(Arc::as_ptr).eq(pods.values().map(|(_, pod)| Arc::as_ptr(pod))));
                prop_assert_eq!(entries.node_requests(), &entries.iter().map(Arc::as_ref).collect::<NodeRequests>());
                let selector = "app=1".parse().unwrap();
                let found = [entries.owned_by(REPLICA_SET, "1"), entries.on_node("1"), entries.matching("default", &selector)];
                for (field, found) in found.iter().enumerate() {
                    let scanned = pods.values().filter(|(fields, _)| fields[field] == 1).map(|(_, pod)| Arc::as_ptr(pod));
                    prop_assert!(found.iter().map(|pod| std::ptr::from_ref(*pod)).eq(scanned));
                }
            }
        }
    }
}
