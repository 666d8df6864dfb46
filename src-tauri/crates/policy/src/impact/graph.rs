//! A snapshot with quick look-ups by namespace, name and owner, less what goes with a change's deletes.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use qd_model::kubernetes::{
    CONFIG_MAP, POD, PRIORITY_CLASS, REPLICA_SET, REPLICATION_CONTROLLER, SERVICE_ACCOUNT, WORKLOADS,
};
use qd_model::{Entry, Incomplete, Snapshot};
use rustc_hash::{FxHashMap, FxHashSet};

/// Owner references can form a loop.
const MOST_OWNERS: usize = 8;
const SCANS_BEFORE_INDEX: usize = 4;

/// A kind, a namespace and a name.
pub(super) type Name<'a> = (&'a str, &'a str, &'a str);

pub(super) fn name_of(entry: &Entry) -> Name<'_> {
    (&entry.kind, &entry.meta.namespace, &entry.meta.name)
}

/// Whether it is a revision that another workload keeps, with no pods, to roll back to.
pub(super) fn is_old_revision(entry: &Entry) -> bool {
    let is_idle = entry.workload().is_some_and(|workload| workload.replicas == 0);
    [REPLICA_SET, REPLICATION_CONTROLLER].contains(&&*entry.kind) && entry.meta.owner.is_some() && is_idle
}

/// Whether every cluster has this object, and makes it again if it is deleted.
pub(super) fn is_built_in(kind: &str, name: &str) -> bool {
    matches!(
        (kind, name),
        (SERVICE_ACCOUNT, "default")
            | (CONFIG_MAP, "kube-root-ca.crt")
            | (PRIORITY_CLASS, "system-node-critical" | "system-cluster-critical")
    )
}

/// The objects of one kind in one namespace.
#[derive(Default)]
pub(super) struct Shelf<'a> {
    pub entries: Vec<&'a Entry>,
    by_name: OnceCell<FxHashMap<&'a str, &'a Entry>>,
    /// By the labels of the pods that each is or makes.
    by_label: OnceCell<FxHashMap<(&'a str, &'a str), Vec<&'a Entry>>>,
    scans: Cell<usize>,
}

impl<'a> Shelf<'a> {
    /// Some entries, among them all whose pods have every one of these labels.
    pub fn with_labels<'l>(&self, labels: impl Iterator<Item = (&'l str, &'l str)>) -> Vec<&'a Entry> {
        // One change asks a few times, and the overview once for each Service. Only the second repays an index.
        if self.scans.replace(self.scans.get() + 1) < SCANS_BEFORE_INDEX {
            return self.entries.clone();
        }
        let index: &FxHashMap<(&str, &str), Vec<&'a Entry>> = self.by_label.get_or_init(|| {
            let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for entry in self.entries.iter().copied() {
                let labels = entry.workload().map_or(&entry.meta.labels, |workload| &workload.pod_labels);
                labels.iter().for_each(|label| index.entry(label).or_default().push(entry));
            }
            index
        });
        let holders = labels.map(|(key, value)| index.get(&(key, value)).map_or(&[][..], Vec::as_slice));
        holders.min_by_key(|entries| entries.len()).unwrap_or(&self.entries).to_vec()
    }
}

/// The objects of one kind, by namespace.
type Shelves<'a> = FxHashMap<&'a str, Rc<Shelf<'a>>>;

/// Who refers to whom, on one side of a change.
pub(super) struct Graph<'a> {
    pub snapshot: &'a Snapshot,
    /// Whether it is a running cluster. A folder may hold only a part of one.
    pub live: bool,
    pub ended_namespaces: FxHashSet<&'a str>,
    /// The objects whose dependents go.
    pub ended_owners: FxHashSet<Name<'a>>,
    /// The namespaces whose pods have been asked about.
    pub pods_read: RefCell<FxHashSet<Box<str>>>,
    /// By kind. A kind is sorted onto its shelves when it is first asked about.
    shelves: RefCell<FxHashMap<Box<str>, Shelves<'a>>>,
}

impl<'a> Graph<'a> {
    pub fn new(snapshot: &'a Snapshot, live: bool) -> Self {
        let (ended_namespaces, ended_owners, pods_read, shelves) = Default::default();
        Self { snapshot, live, ended_namespaces, ended_owners, pods_read, shelves }
    }

    /// Every object of a kind in a namespace, with those that [go](Self::goes).
    pub fn list(&self, kind: &str, namespace: &str) -> Result<Rc<Shelf<'a>>, Incomplete> {
        self.snapshot.list_covering(kind, namespace)?;
        Ok(self.seen(kind, namespace).unwrap_or_default())
    }

    fn seen(&self, kind: &str, namespace: &str) -> Option<Rc<Shelf<'a>>> {
        if kind == POD && !self.pods_read.borrow().contains(namespace) {
            self.pods_read.borrow_mut().insert(namespace.into());
        }
        let mut shelves = self.shelves.borrow_mut();
        if !shelves.contains_key(kind) {
            let mut sorted: FxHashMap<&str, Shelf> = FxHashMap::default();
            #[expect(clippy::disallowed_methods, reason = "`list` and `find` check that the namespace is whole")]
            let entries = self.snapshot.seen(kind).so_far();
            for run in entries.chunk_by(|one, next| one.meta.namespace == next.meta.namespace) {
                sorted.entry(&run[0].meta.namespace).or_default().entries.extend(run.iter().map(|entry| &**entry));
            }
            shelves.insert(kind.into(), sorted.into_iter().map(|(name, shelf)| (name, Rc::new(shelf))).collect());
        }
        shelves.get(kind)?.get(namespace).cloned()
    }

    fn seen_named(&self, (kind, namespace, name): Name) -> Option<&'a Entry> {
        let shelf = self.seen(kind, namespace)?;
        let by_name = shelf.by_name.get_or_init(|| shelf.entries.iter().map(|it| (&*it.meta.name, *it)).collect());
        by_name.get(name).copied()
    }

    /// `Ok(None)` means that the object does not exist, or that it goes.
    pub fn find(&self, name: Name) -> Result<Option<&'a Entry>, Incomplete> {
        match self.seen_named(name) {
            Some(entry) => Ok(Some(entry).filter(|entry| !self.goes(entry))),
            None => self.snapshot.list_covering(name.0, name.1).map(|_| None),
        }
    }

    /// The object, then the workloads that own it in turn, as far as they are here.
    fn lineage<'e>(&self, entry: &'e Entry) -> impl Iterator<Item = &'e Entry>
    where
        'a: 'e,
    {
        let owner = |entry: &&'e Entry| -> Option<&'e Entry> {
            let owner = entry.meta.owner.as_ref().filter(|owner| WORKLOADS.contains(&&*owner.kind))?;
            self.seen_named((&owner.kind, &entry.meta.namespace, &owner.name))
        };
        std::iter::successors(Some(entry), owner).take(MOST_OWNERS)
    }

    /// The topmost workload that owns an object, or else the object.
    pub fn head<'e>(&self, entry: &'e Entry) -> &'e Entry
    where
        'a: 'e,
    {
        self.lineage(entry).last().unwrap_or(entry)
    }

    /// Whether the object is deleted with its namespace or with an owner.
    pub fn goes(&self, entry: &Entry) -> bool {
        let loses_owner = |Entry { meta, .. }: &Entry| {
            meta.owner.as_ref().is_some_and(|it| self.ended_owners.contains(&(&*it.kind, &*meta.namespace, &*it.name)))
        };
        self.ended_namespaces.contains(&*entry.meta.namespace)
            || !self.ended_owners.is_empty() && self.lineage(entry).any(loses_owner)
    }

    /// Whether the absence of a kind's object from a namespace shows that the cluster lacks it too. In a folder that
    /// takes a dump: both `referrer` and others of the kind were saved from a cluster.
    pub fn would_hold(&self, referrer: &Entry, kind: &str, namespace: &str) -> bool {
        let is_dumped = |entry: &Entry| !entry.meta.uid.is_empty();
        let holds_others = || self.seen(kind, namespace).is_some_and(|it| it.entries.iter().any(|it| is_dumped(it)));
        self.live || is_dumped(referrer) && holds_others()
    }
}
