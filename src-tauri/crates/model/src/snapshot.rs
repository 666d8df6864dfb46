//! The compact form of an object, and the immutable view of a connection that rules and previews read.

use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use specta::Type;

use crate::kubeadmiral::Workload;
use crate::{Action, Json, Key, KindId, KindInfo, Labels, Object, Row, registry};

#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    pub kind: KindId,
    pub name: Box<str>,
    pub uid: Box<str>,
}

/// What every object has, whatever its system.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    pub name: Box<str>,
    /// Empty for a cluster-wide object.
    pub namespace: Box<str>,
    pub uid: Box<str>,
    pub labels: Labels,
    /// The controller, or else the first owner.
    pub owner: Option<Owner>,
    /// Seconds since 1970.
    pub created: Option<i64>,
    pub deleting: bool,
}

impl Meta {
    pub fn kubernetes(object: &Value) -> Self {
        let metadata = object.at("metadata");
        let owners = metadata.list("ownerReferences");
        let owner = owners.iter().find(|owner| owner.flag("controller")).or(owners.first()).and_then(|owner| {
            Some(Owner {
                kind: KindId::stated_by(owner)?,
                name: owner.text("name").into(),
                uid: owner.text("uid").into(),
            })
        });
        Self {
            name: metadata.text("name").into(),
            namespace: metadata.text("namespace").into(),
            uid: metadata.text("uid").into(),
            labels: Labels::from_json(metadata.at("labels")),
            owner,
            created: metadata.time("creationTimestamp"),
            deleting: metadata.has("deletionTimestamp"),
        }
    }
}

/// A kind's own typed model of an object: just what rules, previews and dashboards need.
pub type Summary = Box<dyn Any + Send + Sync>;

/// All that the store keeps of one object.
#[derive(Debug)]
pub struct Entry {
    pub key: Key,
    pub meta: Meta,
    pub row: Row,
    pub actions: &'static [Action],
    /// For an object of any kind that names a propagation policy.
    pub federated: Option<Box<Workload>>,
    summary: Option<Summary>,
}

impl Entry {
    /// `served` brings a custom kind's scope and printer columns.
    pub fn new(object: &Object, served: Option<&KindInfo>) -> Self {
        let definition = registry::definition(&object.kind);
        let mut meta = (definition.meta)(&object.value);
        let namespaced = served.map_or(definition.info.namespaced, |info| info.namespaced);
        if !namespaced {
            meta.namespace = Box::default();
        } else if meta.namespace.is_empty() {
            meta.namespace = "default".into();
        }
        let row = definition.row_of(&object.value, served);
        Self {
            key: object.key.clone(),
            federated: Workload::if_federated(&object.kind, &meta.labels, &object.value),
            meta,
            row,
            actions: (definition.actions)(&object.value),
            summary: definition.summary.map(|summarise| summarise(&object.value)),
        }
    }

    pub fn summary<T: Any>(&self) -> Option<&T> {
        self.summary.as_ref()?.downcast_ref()
    }

    /// Its namespace and name, for display and for matching by name. In a folder its own key also names its file.
    pub fn named_key(&self) -> Key {
        Key::named(&self.meta.namespace, &self.meta.name)
    }

    pub fn is_named(&self, namespace: &str, name: &str) -> bool {
        *self.meta.name == *name && *self.meta.namespace == *namespace
    }
}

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

pub type Entries = Arc<[Arc<Entry>]>;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    kinds: HashMap<KindId, (Availability, Entries)>,
}

impl Snapshot {
    /// These objects and no others: each kind among them is complete.
    pub fn of(objects: &[Object]) -> Self {
        Self::default().with(objects)
    }

    pub fn insert(&mut self, kind: KindId, availability: Availability, entries: Entries) {
        self.kinds.insert(kind, (availability, entries));
    }

    pub fn availability(&self, kind: &str) -> Availability {
        self.kinds.get(kind).map_or(Availability::Absent, |(availability, _)| *availability)
    }

    pub fn is_complete(&self, kind: &str) -> bool {
        self.availability(kind) == Availability::Complete
    }

    /// Whether sums over the kind mean something: it is complete, or was when last seen.
    pub fn holds_all(&self, kind: &str) -> bool {
        matches!(self.availability(kind), Availability::Complete | Availability::Stale)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &KindId> {
        self.kinds.keys()
    }

    /// From a connection, in the order of their keys; added objects follow in the order given.
    pub fn entries(&self, kind: &str) -> &[Arc<Entry>] {
        self.kinds.get(kind).map_or(&[], |(_, entries)| entries)
    }

    pub fn summaries<'a, T: Any>(&'a self, kind: &str) -> impl Iterator<Item = (&'a Entry, &'a T)> + use<'a, T> {
        self.entries(kind).iter().filter_map(|entry| Some((&**entry, entry.summary()?)))
    }

    /// The entry with this key, or else the first that a link by namespace and name means by it.
    pub fn get(&self, kind: &str, key: &Key) -> Option<&Arc<Entry>> {
        let (namespace, name) = key.split_once('/').unwrap_or(("", key));
        let entries = self.entries(kind);
        let by_name = || entries.iter().find(|entry| entry.is_named(namespace, name));
        entries.iter().find(|entry| entry.key == *key).or_else(by_name)
    }

    pub fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<&Entry> {
        self.entries(kind).iter().map(Arc::as_ref).find(|entry| entry.is_named(namespace, name))
    }

    /// As it would be with these objects added, each in place of any with its namespace and name.
    pub fn with(&self, objects: &[Object]) -> Self {
        let mut added: HashMap<&KindId, Vec<Arc<Entry>>> = HashMap::new();
        for object in objects {
            added.entry(&object.kind).or_default().push(Arc::new(Entry::new(object, None)));
        }
        let mut changed = self.clone();
        for (kind, added) in added {
            let replaced: HashSet<_> = added.iter().map(|entry| (&entry.meta.namespace, &entry.meta.name)).collect();
            let kept =
                self.entries(kind).iter().filter(|old| !replaced.contains(&(&old.meta.namespace, &old.meta.name)));
            let availability = self.kinds.get(kind).map_or(Availability::Complete, |(availability, _)| *availability);
            changed.insert(kind.clone(), availability, kept.chain(&added).cloned().collect());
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
