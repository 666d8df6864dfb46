//! The pods and templates of a snapshot, grouped into endpoints.

use std::borrow::Cow;
use std::sync::Arc;

use qd_model::kubernetes::{
    DEPLOYMENT, JOB, NODE, POD, Pod, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, WORKLOADS,
};
use qd_model::{Entry, Incomplete, Labels, Snapshot};
use rustc_hash::{FxHashMap, FxHashSet};

use super::endpoint::{Endpoint, Origin};

/// The kinds that another workload may make, as a part of itself.
const PARTS: [&str; 3] = [JOB, REPLICA_SET, REPLICATION_CONTROLLER];

/// A StatefulSet that has no pods yet is told apart by at most this many of their numbers.
const MOST_ORDINALS: i64 = 32;

/// The keys of the labels that policies select pods by.
pub(super) type LabelKeys<'a> = FxHashSet<&'a str>;

/// An object's namespace, kind and name.
pub(super) type ObjectName<'a> = (&'a str, &'a str, &'a str);

/// Why some pods or workloads of a namespace may be missing. An empty name stands for all namespaces.
pub(super) fn gap(snapshot: &Snapshot, namespace: &str) -> Option<Incomplete> {
    let list = |kind| if namespace.is_empty() { snapshot.list(kind) } else { snapshot.list_covering(kind, namespace) };
    [POD].iter().chain(&WORKLOADS).find_map(|kind| list(kind).err())
}

/// Every workload and bare pod that has arrived, by namespace and name; see [`gap`]. A workload stands for its pods,
/// or for its template if it has none. It gives several endpoints if its pods differ in their ports or in `keys`.
/// The pods named in `apart` are not grouped with their workload.
#[expect(clippy::disallowed_methods, reason = "callers report `gap`")]
pub(super) fn endpoints<'a>(
    snapshot: &'a Snapshot,
    keys: &LabelKeys,
    apart: &FxHashSet<ObjectName>,
) -> Vec<Endpoint<'a>> {
    let workloads: Vec<&Entry> =
        WORKLOADS.iter().flat_map(|kind| snapshot.seen(kind).so_far()).map(Arc::as_ref).collect();
    let by_name: FxHashMap<_, _> = workloads.iter().map(|entry| (name_of(entry), *entry)).collect();

    // Replicas share a shape, so most pods are placed by one look-up and their labels are never read.
    let mut all: Vec<Endpoint> = Vec::new();
    let mut by_shape = FxHashMap::default();
    for (entry, pod) in snapshot.seen_summaries::<Pod>().so_far().filter(|(_, pod)| !pod.finished) {
        let owner = entry.meta.owner.as_ref().filter(|_| apart.is_empty() || !apart.contains(&name_of(entry)));
        let Some(owner) = owner.filter(|owner| owner.kind != NODE) else {
            all.extend(Endpoint::of(entry));
            continue;
        };
        let position = *by_shape.entry((Arc::as_ptr(&pod.shape), &*owner.name)).or_insert_with(|| {
            let (kind, name) = workload_of(entry, (&owner.kind, &owner.name), &by_name);
            let bare = Endpoint::new(Origin::Object { kind, name }, &entry.meta.namespace);
            all.push(Endpoint { labels: Cow::Borrowed(&entry.meta.labels), network: &pod.shape.network, ..bare });
            all.len() - 1
        });
        all[position].pods.push(pod);
    }

    let running: FxHashSet<_> = all.iter().filter_map(Endpoint::object).collect();
    let is_part = |entry: &Entry| entry.meta.owner.is_some() && PARTS.contains(&&*entry.kind);
    let idle = workloads.into_iter().filter(|entry| !is_part(entry) && !running.contains(&name_of(entry)));
    all.extend(idle.flat_map(|entry| templates(entry, keys)));
    merged(all, keys)
}

pub(super) fn name_of(entry: &Entry) -> ObjectName<'_> {
    (&entry.meta.namespace, &entry.kind, &entry.meta.name)
}

/// The Deployment behind a pod's ReplicaSet or the CronJob behind its Job, or else its own owner.
fn workload_of<'a>(
    pod: &'a Entry,
    (kind, name): (&'a str, &'a str),
    workloads: &FxHashMap<ObjectName, &'a Entry>,
) -> (&'a str, &'a str) {
    let above = match workloads.get(&(&*pod.meta.namespace, kind, name)) {
        _ if !PARTS.contains(&kind) => None,
        Some(owner) => owner.meta.owner.as_ref().map(|above| (&*above.kind, &*above.name)),
        // A dump may leave out ReplicaSets, whose names end in a label of their pods.
        None => (pod.meta.labels.get("pod-template-hash"))
            .and_then(|hash| Some((DEPLOYMENT, name.strip_suffix(hash)?.strip_suffix('-')?))),
    };
    above.unwrap_or((kind, name))
}

/// The pods that a workload would make, with those labels of its controller's that policies select by.
pub(super) fn templates<'a>(entry: &'a Entry, keys: &LabelKeys) -> Vec<Endpoint<'a>> {
    let Some(template) = Endpoint::of(entry) else { return Vec::new() };
    let name = &*entry.meta.name;
    let with = |added: [(&str, &str); 2]| {
        if !added.iter().any(|(key, _)| keys.contains(key)) {
            return None;
        }
        let own = template.labels.iter().filter(|(key, _)| added.iter().all(|(other, _)| other != key));
        Some(Endpoint { labels: Cow::Owned(own.chain(added).collect()), ..template.clone() })
    };
    let labelled: Vec<_> = match &*entry.kind {
        JOB => with([("job-name", name), ("batch.kubernetes.io/job-name", name)]).into_iter().collect(),
        STATEFUL_SET => (0..entry.workload().map_or(1, |set| set.replicas.clamp(1, MOST_ORDINALS)))
            .map_while(|ordinal| {
                let (pod, index) = (format!("{name}-{ordinal}"), ordinal.to_string());
                with([("statefulset.kubernetes.io/pod-name", &pod), ("apps.kubernetes.io/pod-index", &index)])
            })
            .collect(),
        _ => Vec::new(),
    };
    if labelled.is_empty() { vec![template] } else { labelled }
}

/// Those of the labels that policies select by.
pub(super) fn selected_by<'a>(labels: &'a Labels, keys: &LabelKeys) -> impl Iterator<Item = (&'a str, &'a str)> {
    labels.iter().filter(|(key, _)| keys.contains(key))
}

/// Joins the endpoints of a workload that no policy tells apart, and names those that remain by how they differ.
fn merged<'a>(mut all: Vec<Endpoint<'a>>, keys: &LabelKeys) -> Vec<Endpoint<'a>> {
    all.sort_by_key(|endpoint| endpoint.object().map(|(namespace, kind, name)| (namespace, name, kind)));
    let mut merged: Vec<Endpoint> = Vec::new();
    for endpoint in all {
        let siblings = merged.iter_mut().rev().take_while(|other| other.object() == endpoint.object());
        let is_alike = |other: &&mut Endpoint| {
            other.network == endpoint.network
                && selected_by(&other.labels, keys).eq(selected_by(&endpoint.labels, keys))
        };
        match siblings.into_iter().find(is_alike) {
            Some(alike) => alike.pods.extend(endpoint.pods),
            None => merged.push(endpoint),
        }
    }
    merged.iter_mut().for_each(|endpoint| endpoint.has_replicas |= endpoint.pods.len() > 1);
    for variants in merged.chunk_by_mut(|one, other| one.object() == other.object()).filter(|it| it.len() > 1) {
        for position in 0..variants.len() {
            let differs = |(key, value): &(&str, &str)| variants.iter().any(|it| it.labels.get(key) != Some(value));
            let own = selected_by(&variants[position].labels, keys).filter(differs);
            let words = own.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",");
            let is_taken = words.is_empty() || variants[..position].iter().any(|it| it.variant == words);
            variants[position].variant = if is_taken { format!("group {}", position + 1) } else { words };
        }
    }
    merged
}
