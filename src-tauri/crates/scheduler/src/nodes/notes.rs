//! Notes on the limits of a preview: data that it could not read, and features that it does not model.

use qd_manifest::Json;
use qd_model::kubernetes::{
    CLAIM, CSI_NODE, LIMIT_RANGE, NAMESPACE, NODE, POD, PodSpec, ResourceRequirements, SERVICE, STORAGE_CLASS, VOLUME,
};
use qd_model::{Availability, Object, Pairs, Quantity, Snapshot, Stated, catalog, misshapen_field};
use serde::Serialize;
use specta::Type;

use super::claims::ClaimState;
use super::decision::Decision;
use super::snapshot::is_unreadable;

/// Once it has found this many feasible nodes, kube-scheduler may stop looking and score only those.
const MIN_FEASIBLE_NODES_TO_FIND: usize = 100;

/// A caveat that is shown with a preview.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PlacementNote {
    /// True if the real outcome is likely to differ because of it.
    pub warning: bool,
    pub text: String,
}

impl PlacementNote {
    pub(crate) fn warning(text: impl Into<String>) -> Self {
        Self { warning: true, text: text.into() }
    }

    pub(crate) fn info(text: impl Into<String>) -> Self {
        Self { warning: false, text: text.into() }
    }

    /// The note on what no preview takes into account.
    pub(super) fn not_modelled() -> Self {
        Self::info(
            "Not modelled: preemption, admission webhooks, resource quotas, and any scheduler setting other than the default.",
        )
    }
}

/// A note that a kind's list is incomplete or stale, and what follows from that. `None` if it is neither.
fn missing_data(snapshot: &Snapshot, kind: &str, consequence: &str) -> Option<PlacementNote> {
    let things = catalog::find(kind).map_or(kind, |known| known.title).to_lowercase();
    let cause = match snapshot.availability(kind) {
        Availability::Complete | Availability::Absent => return None,
        Availability::Stale => return Some(PlacementNote::info(format!("The {things} are as last seen."))),
        Availability::Forbidden => format!("You may not list {things}"),
        Availability::Partial => format!("You may list {things} in some namespaces only"),
        Availability::Loading => format!("The {things} are still loading"),
        Availability::Failed => format!("The {things} could not be read"),
    };
    Some(PlacementNote::warning(format!("{cause}, so {consequence}.")))
}

/// Notes on nodes or pods that are missing from the snapshot.
pub(super) fn for_cluster(snapshot: &Snapshot) -> Vec<PlacementNote> {
    if is_unreadable(snapshot, NODE) {
        return missing_data(snapshot, NODE, "there is nothing to place pods on").into_iter().collect();
    }
    let pods = missing_data(snapshot, POD, "nodes may have less room than shown");
    missing_data(snapshot, NODE, "some may be missing").into_iter().chain(pods).collect()
}

/// Notes on one pod's placement. `spec` is the pod's spec as written in its manifest.
pub(super) fn for_pod(decision: &Decision, spec: &PodSpec) -> Vec<PlacementNote> {
    let (cluster, shape) = (decision.cycle.cluster, decision.cycle.shape);
    let snapshot = cluster.snapshot;
    let mut notes = Vec::new();
    if !shape.claims.is_empty() {
        let unreadable = [CLAIM, VOLUME, STORAGE_CLASS].into_iter().find(|kind| is_unreadable(snapshot, kind));
        notes.extend(unreadable.and_then(|kind| missing_data(snapshot, kind, "its volumes are not checked")));
        notes.extend(missing_data(snapshot, CSI_NODE, "limits on attached volumes are not checked"));
    }
    if shape.pod_terms.iter().any(|term| term.namespace_selector.is_some()) {
        notes.extend(missing_data(snapshot, NAMESPACE, "namespace selectors may match less than they will"));
    }
    if is_unreadable(snapshot, SERVICE) {
        notes.extend(missing_data(snapshot, SERVICE, "the default spread may differ"));
    }
    if let Some(name) = &shape.scheduler {
        notes.push(PlacementNote::warning(format!(
            "The scheduler {name} places this pod. The preview shows what the default scheduler would do."
        )));
    }
    if let Some(name) = &decision.cycle.incoming.pod.node {
        notes.push(PlacementNote::info(format!("It names the node {name}, so only that node's own checks apply.")));
    }
    if let Some(class) = spec.runtime_class_name.stated().filter(|_| spec.overhead.is_none()) {
        notes.push(PlacementNote::warning(format!(
            "The runtime class {class} may add overhead, a node selector and tolerations, which are not modelled."
        )));
    }
    if !spec.resource_claims.is_empty() {
        notes.push(PlacementNote::warning("Its resource claims (dynamic resource allocation) are not modelled."));
    }
    let states = |stated: &ResourceRequirements, name| stated.requests.get(name).or(stated.limits.get(name)).is_some();
    let leaves_out = spec.containers.iter().any(|it| !states(&it.resources, "cpu") || !states(&it.resources, "memory"));
    let range = snapshot.entries(LIMIT_RANGE).iter().find(|range| range.meta.namespace == shape.namespace);
    if let Some(range) = range.filter(|_| leaves_out) {
        notes.push(PlacementNote::warning(format!(
            "The limit range {} may fill in the requests that a container leaves out. They are not counted.",
            range.meta.name
        )));
    }
    notes.extend(decision.cycle.claims.iter().filter_map(|claim| match claim.state {
        ClaimState::Immediate(_) => Some(PlacementNote::warning(format!(
            "The claim {} gets its volume before the pod is placed, which may tie the pod to a zone.",
            claim.name
        ))),
        ClaimState::WaitForFirstConsumer(_, class) if class.provisioner.is_some() => Some(PlacementNote::info(
            format!("Whether the storage has room for the claim {} is not modelled.", claim.name),
        )),
        _ => None,
    }));
    if decision.feasible.len() > MIN_FEASIBLE_NODES_TO_FIND {
        notes.push(PlacementNote::info(
            "With this many nodes the real scheduler scores only a sample, and may pick another that fits.",
        ));
    }
    notes
}

/// A warning about the first resource amount that is not a valid quantity. Treating it as zero would make the pod seem
/// to fit.
pub(super) fn for_invalid_quantity(spec: &PodSpec) -> Option<PlacementNote> {
    let containers = spec.containers.iter().chain(&spec.init_containers).map(|container| &container.resources);
    let lists =
        containers.chain(&spec.resources).flat_map(|stated| [&stated.requests, &stated.limits]).chain(&spec.overhead);
    let mut amounts = lists.flat_map(Pairs::iter).filter(|(_, amount)| !amount.is_null());
    amounts.find_map(|(name, amount)| {
        Some(PlacementNote::warning(format!("{name}: {}.", amount.trim().parse::<Quantity>().err()?)))
    })
}

/// A warning about a field of the pod's spec that has the wrong type. Its model lacks that field, and so might fit.
pub(super) fn for_misshapen_field(object: &Object) -> Option<PlacementNote> {
    let spec = catalog::pod_spec_path(&object.kind)?;
    let field = misshapen_field::<PodSpec>(Some(object.value.at(&spec)).filter(|spec| spec.is_object())?)?;
    Some(PlacementNote::warning(format!("{spec}.{field} holds a value of the wrong type.")))
}

/// For an unschedulable pod, a warning if it might preempt pods of lower priority.
pub(super) fn for_preemption(decision: &Decision, spec: &PodSpec) -> Option<PlacementNote> {
    let mut placed = decision.cycle.cluster.groups.iter().filter(|group| !group.nodes.is_empty());
    let outranks = match !spec.priority_class_name.is_empty() && spec.priority.is_none() {
        true => placed.next().is_some(),
        false => placed.any(|group| group.shape.priority < decision.cycle.shape.priority),
    };
    (outranks && spec.preemption_policy != "Never" && decision.pod_reason.is_none()).then(|| {
        PlacementNote::warning("It may outrank running pods and evict some to make room. Preemption is not modelled.")
    })
}
