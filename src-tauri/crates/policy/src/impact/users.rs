//! Who refers to an object, with pods gathered under their workloads.

use std::collections::BTreeMap;

use qd_model::kubernetes::{
    AUTOSCALER, CLAIM, CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CONFIG_MAP, DEPLOYMENT, GATEWAY, GATEWAY_CLASS, INGRESS,
    INGRESS_CLASS, NODE, POD, POD_KINDS, PRIORITY_CLASS, Pod, REPLICA_SET, REPLICATION_CONTROLLER, ROLE, ROLE_BINDING,
    ROUTES, RUNTIME_CLASS, SECRET, SERVICE, SERVICE_ACCOUNT, STATEFUL_SET, STORAGE_CLASS, VOLUME,
};
use qd_model::wording::counted;
use qd_model::{Cell, Dependency, Entry, Incomplete, Key, catalog};

use super::graph::{Graph, Name, is_old_revision, name_of};
use super::wording::manner;
use crate::Read;

/// The lists in which objects that name one of this kind can be. An empty namespace stands for all.
pub(super) fn referrers(kind: &str, namespace: &str) -> Vec<Read> {
    // Those of the second group may refer across namespaces.
    let (near, far): (&[&[&str]], &[&str]) = match kind {
        SECRET => (&[&POD_KINDS, &[SERVICE_ACCOUNT, INGRESS]], &[GATEWAY]),
        CONFIG_MAP | CLAIM | PRIORITY_CLASS | RUNTIME_CLASS => (&[&POD_KINDS], &[]),
        SERVICE_ACCOUNT => (&[&POD_KINDS], &[ROLE_BINDING, CLUSTER_ROLE_BINDING]),
        STORAGE_CLASS => (&[&POD_KINDS, &[CLAIM, VOLUME]], &[]),
        VOLUME => (&[], &[CLAIM]),
        SERVICE => (&[&[INGRESS, STATEFUL_SET]], &ROUTES),
        INGRESS_CLASS => (&[], &[INGRESS]),
        GATEWAY => (&[], &ROUTES),
        GATEWAY_CLASS => (&[], &[GATEWAY]),
        ROLE => (&[&[ROLE_BINDING]], &[]),
        CLUSTER_ROLE => (&[], &[ROLE_BINDING, CLUSTER_ROLE_BINDING]),
        DEPLOYMENT | STATEFUL_SET | REPLICA_SET | REPLICATION_CONTROLLER => (&[&[AUTOSCALER]], &[]),
        _ if catalog::find(kind).is_none() && !namespace.is_empty() => (&[&[AUTOSCALER]], &[]),
        _ => (&[], &[]),
    };
    let near = near.iter().copied().flatten().map(|kind| read(kind, namespace));
    near.chain(far.iter().map(|kind| Read::all(kind))).collect()
}

/// An empty namespace stands for all.
pub(super) fn read(kind: &str, namespace: &str) -> Read {
    if namespace.is_empty() { Read::all(kind) } else { Read::within(kind, namespace) }
}

/// A workload with its pods, or any other object that refers to something.
pub(super) struct User<'a> {
    pub head: &'a Entry,
    /// How many of its pods refer to it.
    pub pods: usize,
    pub uses: Vec<&'a Dependency>,
}

impl User<'_> {
    /// That of the head, or of the controller of another kind that runs a pod.
    pub fn name(&self) -> Name<'_> {
        group_name(self.head)
    }

    /// Its kind, a link, and the manner of its use with its pods. The link shows a namespace other than `near`.
    pub fn row(&self, near: &str) -> [Cell; 3] {
        let (kind, namespace, name) = self.name();
        let is_head = self.name() == name_of(self.head);
        let key = if is_head { self.head.key.clone() } else { Key::named(namespace, name) };
        let shown = Key::named(if namespace == near { "" } else { namespace }, name);
        let pods =
            if self.pods == 0 || kind == POD { String::new() } else { format!(", in {}", counted(self.pods, "pod")) };
        let link = Cell::link(&*shown, kind, key);
        [Cell::text(kind.split('.').next().unwrap_or(kind)), link, Cell::text(manner(&self.uses) + &pods)]
    }
}

fn group_name(head: &Entry) -> Name<'_> {
    match &head.meta.owner {
        Some(owner) if head.kind == POD && owner.kind != NODE => (&owner.kind, &head.meta.namespace, &owner.name),
        _ => name_of(head),
    }
}

/// Those found, and the lists in which there may be more.
#[derive(Default)]
pub(super) struct Users<'a> {
    pub found: Vec<User<'a>>,
    pub gaps: Vec<Incomplete>,
}

impl<'a> Users<'a> {
    /// Those that name the object, by a dependency that `counts`.
    pub fn of(graph: &Graph<'a>, (kind, namespace, name): Name, counts: impl Fn(&Dependency) -> bool) -> Self {
        let (mut entries, mut gaps) = (Vec::new(), Vec::new());
        for read in referrers(kind, namespace) {
            let list = graph.snapshot.seen_covering(&read.kind, &read.namespace.unwrap_or_default());
            entries.extend(list.referring_to(kind, namespace, name).reporting(|gap| gaps.push(gap)));
        }
        let is_use =
            |entry: &Entry, it: &Dependency| it.names(&entry.meta.namespace, kind, namespace, name) && counts(it);
        Self { found: gathered(graph, entries, is_use), gaps }
    }
}

/// The entries under their workloads, less those that have ended or that go.
pub(super) fn gathered<'a>(
    graph: &Graph<'a>,
    entries: impl IntoIterator<Item = &'a Entry>,
    is_use: impl Fn(&Entry, &Dependency) -> bool,
) -> Vec<User<'a>> {
    let mut users: BTreeMap<Name, User> = BTreeMap::new();
    for entry in entries {
        let mut uses = entry.dependencies.iter().filter(|it| is_use(entry, it)).peekable();
        let Some(first) = uses.peek().filter(|_| !graph.goes(entry)) else { continue };
        let head = graph.head(entry);
        let is_current = match (entry.summary::<Pod>(), entry.workload()) {
            // A claim is protected for as long as a pod on a node names it, even one that has ended.
            (Some(pod), _) => !(pod.finished || entry.meta.deleting) || first.kind == CLAIM && pod.node.is_some(),
            (_, Some(workload)) => std::ptr::eq(head, entry) && !workload.has_ended && !is_old_revision(entry),
            _ => true,
        };
        if is_current {
            let user = users.entry(group_name(head)).or_insert_with(|| User { head, pods: 0, uses: Vec::new() });
            user.pods += usize::from(entry.kind == POD);
            for dependency in uses {
                if !user.uses.contains(&dependency) {
                    user.uses.push(dependency);
                }
            }
        }
    }
    // Pods come after the workloads, which say more.
    let mut users: Vec<_> = users.into_values().collect();
    users.sort_by_key(|user| user.name().0 == POD);
    users
}
