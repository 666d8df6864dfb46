//! The entries of one kind, with indexes by owner, node, label and what they refer to.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use imbl::OrdMap;
use rustc_hash::FxBuildHasher;

use crate::kubernetes::Pod;
use crate::{Dependency, Entry, Key, Labels, Operator, Selector};

/// One object's change. An added object has no `old`, and a deleted one no `new`.
#[derive(Clone, Debug)]
pub struct EntryChange {
    pub old: Option<Arc<Entry>>,
    pub new: Option<Arc<Entry>>,
}

/// An immutable list that is cheap to clone. Each index is built when it is first used.
#[derive(Clone, Debug, Default)]
pub struct Entries(Arc<Indexed>);

#[derive(Debug, Default)]
struct Indexed {
    list: Box<[Arc<Entry>]>,
    /// In the order of [`By::ALL`].
    indexes: [OnceLock<Index>; 4],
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
    /// The list that `changes` made of this one. The indexes that this one has are updated, not built again.
    pub fn changed<'a>(
        &self,
        list: impl IntoIterator<Item = Arc<Entry>>,
        changes: impl Iterator<Item = &'a EntryChange> + Clone,
    ) -> Self {
        let updated = |by: By| {
            let Some(mut index) = self.0.indexes[by as usize].get().cloned() else { return OnceLock::new() };
            for EntryChange { old, new } in changes.clone() {
                old.iter().flat_map(|old| by.keys(old)).for_each(|key| drop(index.remove(&key)));
                new.iter().for_each(|new| by.insert(&mut index, new));
            }
            index.into()
        };
        Self(Arc::new(Indexed { list: list.into_iter().collect(), indexes: By::ALL.map(updated) }))
    }

    /// Those whose owner has this kind and name, in any namespace, in the order of their keys.
    pub fn owned_by<'a>(&'a self, kind: &str, name: &str) -> Vec<&'a Entry> {
        let is_owned =
            |entry: &&Entry| entry.meta.owner.as_ref().is_some_and(|owner| owner.kind == kind && *owner.name == *name);
        self.look_up(By::Owner, hash(kind, name)).filter(is_owned).collect()
    }

    /// The pods that are bound to a node, in the order of their keys.
    pub fn on_node<'a>(&'a self, node: &str) -> Vec<&'a Entry> {
        self.look_up(By::Node, hash("", node)).filter(|pod| node_of(pod) == Some(node)).collect()
    }

    /// Those in a namespace that a selector matches. Only a selector with no `key=value` term reads the whole list.
    pub fn matching<'a>(&'a self, namespace: &str, selector: &Selector) -> Vec<&'a Entry> {
        let is_match = |entry: &&Entry| *entry.meta.namespace == *namespace && selector.matches(&entry.meta.labels);
        match selector.0.iter().find(|term| term.operator == Operator::In && term.values.len() == 1) {
            Some(term) => self.look_up(By::Label, hash(&term.key, &term.values[0])).filter(is_match).collect(),
            None => self.iter().map(Arc::as_ref).filter(is_match).collect(),
        }
    }

    /// Those that refer to an object by its name, in the order of their keys.
    pub fn referring_to<'a>(&'a self, kind: &str, namespace: &str, name: &str) -> Vec<&'a Entry> {
        let refers =
            |entry: &&Entry| entry.dependencies.iter().any(|it| it.names(&entry.meta.namespace, kind, namespace, name));
        self.look_up(By::Dependency, hash(namespace, name)).filter(refers).collect()
    }

    /// Those whose selector matches an object of this kind in a namespace, in the order of their keys.
    pub fn selecting<'a>(&'a self, kind: &str, namespace: &str, labels: &Labels) -> Vec<&'a Entry> {
        let selects = |entry: &&Entry| {
            *entry.meta.namespace == *namespace && entry.dependencies.iter().any(|it| it.selects(kind, labels))
        };
        self.look_up(By::Dependency, hash(namespace, "")).filter(selects).collect()
    }

    /// Other values can have the same hash, so the caller checks each entry.
    fn look_up(&self, by: By, hash: u64) -> impl Iterator<Item = &Entry> {
        let index = self.0.indexes[by as usize].get_or_init(|| {
            let mut index = Index::new();
            self.iter().for_each(|entry| by.insert(&mut index, entry));
            index
        });
        index.range((hash, Key::default())..).take_while(move |((own, _), _)| *own == hash).map(|(_, entry)| &**entry)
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
        Self(Arc::new(Indexed { list: entries.into_iter().collect(), indexes: Default::default() }))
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

    fn pod(name: u8, [owner, node, app]: [u8; 3]) -> Arc<Entry> {
        let owners = json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": owner.to_string()}]);
        let metadata = json!({"name": name.to_string(), "labels": {"app": app}, "ownerReferences": owners});
        let object = Object::named(POD.into(), json!({"metadata": metadata, "spec": {"nodeName": node.to_string()}}));
        Arc::new(Entry::new(&(&object).into(), from_value::<Pod>(&object.value), true, Row::default(), &[]))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_index_that_follows_changes_finds_what_a_scan_does(
            writes in prop::collection::vec((0..8_u8, prop::option::of([0..3_u8, 0..3, 0..3])), 1..30),
        ) {
            let (mut entries, mut pods) = (Entries::default(), BTreeMap::new());
            for (name, written) in writes {
                let new = written.map(|fields| (fields, pod(name, fields)));
                let old = match &new {
                    Some(new) => pods.insert(name, new.clone()),
                    None => pods.remove(&name),
                };
                let change = EntryChange { old: old.map(|(_, pod)| pod), new: new.map(|(_, pod)| pod) };
                entries = entries.changed(pods.values().map(|(_, pod)| pod.clone()), [change].iter());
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
