//! Notes on the limits of a preview: data that it could not read, and features that it does not model.

use qd_manifest::Json;
use qd_model::kubernetes::version::Minor;
use qd_model::kubernetes::{CSI_NODE, NAMESPACE, Node, POD, PodSpec, Priority, Refusal, SERVICE};
use qd_model::storage::PROVISIONER;
use qd_model::wording::counted;
use qd_model::{Note, NoteLevel, Object, Pairs, Quantity, Snapshot, catalog, misshapen_field};

use super::claims::ClaimState;
use super::cluster::Cluster;
use super::decision::Decision;
use super::incoming_pod::IncomingPod;
use super::snapshot::{missing_nodes, missing_storage};

/// Once it has found this many feasible nodes, kube-scheduler may stop looking and score only those.
const MIN_FEASIBLE_NODES_TO_FIND: usize = 100;

/// Something breaks, stops or is put at risk.
pub(super) fn warning(text: impl Into<String>) -> Note {
    Note::new(NoteLevel::Warning, text)
}

/// Something that bears on the answer and that the preview could not check.
pub(super) fn unchecked(text: impl Into<String>) -> Note {
    Note::new(NoteLevel::Unchecked, text)
}

/// Worth knowing, but no reason to doubt the answer.
pub(super) fn info(text: impl Into<String>) -> Note {
    Note::new(NoteLevel::Info, text)
}

/// The note on what no preview takes into account.
pub(super) fn not_modelled() -> Note {
    info(
        "Not modelled: admission webhooks and policies, node autoscaling, and any scheduler setting other than the default.",
    )
}

/// Says that the cluster's scheduler is of another release than the one modelled. A scheduler is upgraded with its API
/// server. Saved files name neither, so there the newest kubelet stands in.
pub(super) fn for_other_scheduler(snapshot: &Snapshot) -> Option<Note> {
    let of_nodes = || {
        let newest = snapshot.summaries::<Node>().ok()?.filter_map(|(_, node)| node.kubelet_minor).max()?;
        Some(("The newest node here runs", Minor(newest.try_into().ok()?)))
    };
    let (who, release) = snapshot.server_version.map(|own| ("This cluster runs", own)).or_else(of_nodes)?;
    let modelled = Minor::MODELLED;
    let text = format!(
        "{who} Kubernetes {release}, and the preview models the scheduler of {modelled}. The real one may place pods differently."
    );
    (release != modelled).then(|| info(text))
}

/// Notes on nodes or pods that are missing from the snapshot.
pub(super) fn for_cluster(snapshot: &Snapshot) -> Vec<Note> {
    let nodes = missing_nodes(snapshot).map(|cause| Note::unchecked("Where pods would run", &cause));
    let pods = || Some(Note::unchecked("How full the nodes are", &snapshot.list(POD).err()?));
    nodes.or_else(pods).into_iter().collect()
}

/// For a pod that stays pending although it outranks others: why it evicts none of them.
pub(super) fn for_no_eviction(cluster: &Cluster, pod: &IncomingPod) -> Option<Note> {
    let priority = cluster.priority_of(&pod.pod.shape);
    let mut residents = cluster.nodes.iter().flat_map(|node| &node.residents).filter(|_| pod.pod.node.is_none());
    residents.find(|resident| cluster.groups[resident.group].priority < priority.value)?;
    Some(info(match priority.never_preempts {
        true => "It outranks other pods but evicts none, since its preemption policy is Never.",
        false => "Evicting pods of lower priority would not let it run on any node.",
    }))
}

/// Says that the preview did not come to the rest of a workload's pods.
pub(super) fn for_untried(placed: usize, untried: i64) -> Note {
    unchecked(format!(
        "The preview stops after {}; {} may not fit.",
        counted(placed, "pod"),
        counted(untried, "more pod")
    ))
}

/// Says that the pods of a workload may stay, but that no new one could be created.
pub(super) fn for_later_refusal(Refusal { rule, detail, .. }: &Refusal) -> Note {
    warning(format!("A new pod would be refused by {rule}: {detail}."))
}

/// Says that a rolling update gets on only by stopping old pods first, for want of quota or else of room.
pub(super) fn for_no_surge(refusal: Option<&Refusal>, unavailable: i64) -> Note {
    let cause = refusal.map_or_else(
        || "no new pod fits beside the old ones".to_owned(),
        |Refusal { rule, detail, .. }| format!("{rule} allows no extra pod ({detail})"),
    );
    warning(format!(
        "No room to surge: {cause}, so the rollout runs up to {} short while it lasts.",
        counted(unavailable, "pod")
    ))
}

/// Notes on one pod's placement.
pub(super) fn for_pod(decision: &Decision, spec: &PodSpec) -> Vec<Note> {
    let (cluster, shape) = (decision.cycle.cluster, decision.cycle.shape);
    let snapshot = cluster.snapshot;
    let mut notes = Vec::new();
    if cluster.nodes.is_empty() {
        return notes;
    }
    let missing = |what, kind| Some(Note::unchecked(what, &snapshot.list(kind).err()?));
    if !shape.claims.is_empty() {
        let storage = missing_storage(snapshot, &shape.namespace);
        notes.extend(storage.map(|cause| Note::unchecked("Where its volumes can be mounted", &cause)));
        notes.extend(missing("How many volumes a node can attach", CSI_NODE));
    }
    if shape.pod_terms.iter().any(|term| term.namespace_selector.is_some()) {
        notes.extend(missing("What its namespace selectors match", NAMESPACE));
    }
    if let Err(cause) = snapshot.list_covering(SERVICE, &shape.namespace) {
        notes.push(info(format!("The scheduler may prefer another of the nodes that fit, since {cause}.")));
    }
    if let Some(name) = &shape.scheduler {
        notes.push(unchecked(format!(
            "The scheduler {name} places this pod. The preview shows what the default scheduler would do."
        )));
    }
    if let Some(name) = &decision.cycle.incoming.pod.node {
        notes.push(info(format!("It names the node {name}, so only that node's own checks apply.")));
    }
    let is_critical = || cluster.priority_of(shape).value >= Priority::CRITICAL;
    if decision.feasible.is_empty() && decision.cycle.incoming.pod.node.is_some() && is_critical() {
        notes.push(unchecked("A kubelet may evict other pods for a system-critical one, which is not modelled."));
    }
    if !spec.resource_claims.is_empty() {
        notes.push(unchecked("Its resource claims (dynamic resource allocation) are not modelled."));
    }
    notes.extend(decision.cycle.claims.iter().filter_map(|claim| match claim.state {
        ClaimState::Immediate(class) if class.provisioner.as_deref() == Some(PROVISIONER) => {
            Some(info(format!("The volume of the claim {} is made in the same change.", claim.name)))
        }
        ClaimState::Immediate(_) => Some(unchecked(format!(
            "The claim {} gets its volume before the pod is placed, which may tie the pod to a zone.",
            claim.name
        ))),
        ClaimState::WaitForFirstConsumer(_, class) if class.provisioner.is_some() => {
            Some(info(format!("Whether the storage has room for the claim {} is not modelled.", claim.name)))
        }
        _ => None,
    }));
    if decision.feasible.len() > MIN_FEASIBLE_NODES_TO_FIND {
        notes.push(info(
            "With this many nodes the real scheduler scores only a sample, and may pick another that fits.",
        ));
    }
    notes
}

/// A note on the first resource amount that is not a valid quantity. Treating it as zero would make the pod seem
/// to fit.
pub(super) fn for_invalid_quantity(spec: &PodSpec) -> Option<Note> {
    let containers = spec.containers.iter().chain(&spec.init_containers).map(|container| &container.resources);
    let lists =
        containers.chain(&spec.resources).flat_map(|stated| [&stated.requests, &stated.limits]).chain(&spec.overhead);
    let mut amounts = lists.flat_map(Pairs::iter).filter(|(_, amount)| !amount.is_null());
    amounts.find_map(|(name, amount)| Some(unchecked(format!("{name}: {}.", amount.trim().parse::<Quantity>().err()?))))
}

/// A note on a field of the pod's spec that has the wrong type. Its model lacks that field, and so might fit.
pub(super) fn for_misshapen_field(object: &Object) -> Option<Note> {
    let spec = catalog::pod_spec_path(&object.kind)?;
    let field = misshapen_field::<PodSpec>(Some(object.value.at(&spec)).filter(|spec| spec.is_object())?)?;
    Some(unchecked(format!("{spec}.{field} holds a value of the wrong type.")))
}
