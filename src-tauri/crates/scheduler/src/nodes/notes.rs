//! What a preview could not read, and what it does not model.

use qd_spec::kubernetes::{CLAIM, CSI_NODE, LIMIT_RANGE, NAMESPACE, NODE, POD, SERVICE, STORAGE_CLASS, VOLUME};
use qd_spec::{Availability, Json, Quantity, Snapshot, registry};
use serde::Serialize;
use serde_json::Value;
use specta::Type;

use super::claims::Backing;
use super::cycle::Decision;

/// Beyond this many nodes that fit, the real scheduler scores a sample.
const SCORED_IN_FULL: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PlacementNote {
    /// Whether it is likely to change the outcome.
    pub warning: bool,
    pub text: String,
}

impl PlacementNote {
    pub(crate) fn warning(text: impl Into<String>) -> Self {
        Self { warning: true, text: text.into() }
    }

    pub(crate) fn remark(text: impl Into<String>) -> Self {
        Self { warning: false, text: text.into() }
    }

    pub(super) fn general() -> Self {
        Self::remark(
            "Not modelled: preemption, admission webhooks, resource quotas, and any scheduler setting other than the default.",
        )
    }
}

pub(super) fn is_unreadable(snapshot: &Snapshot, kind: &str) -> bool {
    matches!(snapshot.availability(kind), Availability::Forbidden | Availability::Failed | Availability::Loading)
}

fn gap(snapshot: &Snapshot, kind: &str, consequence: &str) -> Option<PlacementNote> {
    let things = registry::definition(kind).title.to_lowercase();
    let cause = match snapshot.availability(kind) {
        Availability::Complete | Availability::Absent => return None,
        Availability::Stale => return Some(PlacementNote::remark(format!("The {things} are as last seen."))),
        Availability::Forbidden => format!("You may not list {things}"),
        Availability::Partial => format!("You may list {things} in some namespaces only"),
        Availability::Loading => format!("The {things} are still loading"),
        Availability::Failed => format!("The {things} could not be read"),
    };
    Some(PlacementNote::warning(format!("{cause}, so {consequence}.")))
}

pub(super) fn on_nodes_and_pods(snapshot: &Snapshot) -> Vec<PlacementNote> {
    if is_unreadable(snapshot, NODE) {
        return gap(snapshot, NODE, "there is nothing to place pods on").into_iter().collect();
    }
    let pods = gap(snapshot, POD, "nodes may have less room than shown");
    gap(snapshot, NODE, "some may be missing").into_iter().chain(pods).collect()
}

/// All that bears on one pod. `spec` is its spec as written.
pub(super) fn on_pod(decision: &Decision, spec: &Value) -> Vec<PlacementNote> {
    let (cluster, shape) = (decision.cycle.cluster, decision.cycle.shape);
    let snapshot = cluster.snapshot;
    let mut notes = Vec::new();
    if !shape.claims.is_empty() {
        let unreadable = [CLAIM, VOLUME, STORAGE_CLASS].into_iter().find(|kind| is_unreadable(snapshot, kind));
        notes.extend(unreadable.and_then(|kind| gap(snapshot, kind, "its volumes are not checked")));
        notes.extend(gap(snapshot, CSI_NODE, "limits on attached volumes are not checked"));
    }
    if shape.pod_terms.iter().any(|term| term.namespace_selector.is_some()) {
        notes.extend(gap(snapshot, NAMESPACE, "namespace selectors may match less than they will"));
    }
    if is_unreadable(snapshot, SERVICE) {
        notes.extend(gap(snapshot, SERVICE, "the default spread may differ"));
    }
    if let Some(name) = &shape.scheduler {
        notes.push(PlacementNote::warning(format!(
            "The scheduler {name} places this pod. The preview shows what the default scheduler would do."
        )));
    }
    if let Some(name) = &decision.cycle.candidate.pod.node {
        notes.push(PlacementNote::remark(format!("It names the node {name}, so only that node's own checks apply.")));
    }
    if let Some(class) = spec.stated("runtimeClassName").filter(|_| !spec.has("overhead")) {
        notes.push(PlacementNote::warning(format!(
            "The runtime class {class} may add overhead, a node selector and tolerations, which are not modelled."
        )));
    }
    if !spec.list("resourceClaims").is_empty() {
        notes.push(PlacementNote::warning("Its resource claims (dynamic resource allocation) are not modelled."));
    }
    let states =
        |container: &Value, resource| ["requests", "limits"].iter().any(|it| container["resources"][it].has(resource));
    let leaves_out = spec.list("containers").iter().any(|it| !states(it, "cpu") || !states(it, "memory"));
    let range = snapshot.entries(LIMIT_RANGE).iter().find(|range| range.meta.namespace == shape.namespace);
    if let Some(range) = range.filter(|_| leaves_out) {
        notes.push(PlacementNote::warning(format!(
            "The limit range {} may fill in the requests that a container leaves out. They are not counted.",
            range.meta.name
        )));
    }
    notes.extend(decision.cycle.claims.iter().filter_map(|claim| match claim.backing {
        Backing::Promised(_) => Some(PlacementNote::warning(format!(
            "The claim {} gets its volume before the pod is placed, which may tie the pod to a zone.",
            claim.name
        ))),
        Backing::Awaiting(_, class) if class.provisioner.is_some() => Some(PlacementNote::remark(format!(
            "Whether the storage has room for the claim {} is not modelled.",
            claim.name
        ))),
        _ => None,
    }));
    if decision.feasible.len() > SCORED_IN_FULL {
        notes.push(PlacementNote::remark(
            "With this many nodes the real scheduler scores only a sample, and may pick another that fits.",
        ));
    }
    notes
}

/// The first amount in a pod's spec that is no quantity. Counting it as zero would show room that is not there.
pub(super) fn on_unreadable_amount(spec: &Value) -> Option<PlacementNote> {
    let holders = spec.list("containers").iter().chain(spec.list("initContainers")).chain([spec]);
    let lists =
        holders.flat_map(|holder| ["resources.requests", "resources.limits", "overhead"].map(|list| holder.at(list)));
    let mut amounts = lists.flat_map(|list| list.entries("")).filter(|(_, amount)| !amount.is_null());
    amounts.find_map(|(name, amount)| {
        Some(PlacementNote::warning(format!("{name}: {}.", Quantity::from_json(amount).err()?)))
    })
}

/// For a pod that fits nowhere.
pub(super) fn on_preemption(decision: &Decision, spec: &Value) -> Option<PlacementNote> {
    let mut placed = decision.cycle.cluster.groups.iter().filter(|group| !group.nodes.is_empty());
    let outranks = match spec.has("priorityClassName") && !spec.has("priority") {
        true => placed.next().is_some(),
        false => placed.any(|group| group.shape.priority < decision.cycle.shape.priority),
    };
    (outranks && spec.text("preemptionPolicy") != "Never" && decision.blocker.is_none()).then(|| {
        PlacementNote::warning("It may outrank running pods and evict some to make room. Preemption is not modelled.")
    })
}
