//! The smallest changes that would let a pending pod run.

use qd_model::kubernetes::Resources;
use qd_model::wording::counted;

use super::decision::Decision;
use super::reason::{Reason, resource_name, selected};

const ALTERNATIVES: usize = 3;

/// Suggests up to three alternatives, easiest first. Each lists all that must change for the pod to run on one node.
pub(super) fn suggest(decision: &Decision) -> Vec<String> {
    let reasons = |node: usize| decision.pod_reason.iter().chain(&decision.verdicts[node].reasons);
    let mut nearest: Vec<_> = decision.cycle.cluster.nodes.iter().collect();
    nearest.sort_by_cached_key(|node| reasons(node.index).map(effort).sum::<i64>());

    let (mut seen, mut remedies) = (Vec::new(), Vec::new());
    for node in nearest {
        let messages: Vec<_> = reasons(node.index).map(Reason::event_message).collect();
        // Skip a node that has all the kinds of reason of an earlier suggestion, since it is no easier to fix.
        if seen.iter().any(|earlier: &Vec<_>| earlier.iter().all(|message| messages.contains(message))) {
            continue;
        }
        let steps: Vec<_> = reasons(node.index).map(|reason| step(reason, node.name)).collect();
        remedies.push(match decision.pod_reason {
            Some(_) if steps.len() == 1 => format!("To let it run: {}.", steps[0]),
            _ => format!("To run on {}: {}.", node.name, steps.join("; and ")),
        });
        seen.push(messages);
        if remedies.len() == ALTERNATIVES {
            break;
        }
    }
    remedies
}

/// A rough cost of fixing a reason, for sorting suggestions. Lowering a request slightly is cheapest.
pub(super) fn effort(reason: &Reason) -> i64 {
    match *reason {
        Reason::Insufficient { needed, free, .. } if free > 0 => 200 - (150.0 * free as f64 / needed as f64) as i64,
        Reason::Cordoned => 100,
        Reason::MaxSkewExceeded { .. } | Reason::TooManyPods(_) => 120,
        Reason::UntoleratedTaint(taint) if taint.is_condition() => 300,
        Reason::Insufficient { .. } | Reason::VolumeNodeConflict { .. } | Reason::VolumeZoneConflict { .. } => 400,
        _ => 150,
    }
}

/// The advice that fixes one reason on a node.
fn step(reason: &Reason, node: &str) -> String {
    match *reason {
        Reason::SchedulingGate(gate) => format!("remove the scheduling gate {gate}"),
        Reason::UnknownNode(_) | Reason::NodeNameMismatch(_) => format!("set the node name to {node}"),
        Reason::NodeAffinityConflict | Reason::EmptyNodeAffinity => {
            "fix or remove the required node affinity".to_owned()
        }
        Reason::ClaimNotFound(claim) => format!("create the claim {claim}"),
        Reason::ClaimTerminating(claim) | Reason::VolumeNotFound { claim, .. } => {
            format!("create the claim {claim} anew")
        }
        Reason::ClaimUnbound(claim) => {
            format!("add a volume for the claim {claim}, or a storage class that makes one")
        }
        Reason::Cordoned => format!("uncordon {node}"),
        Reason::UntoleratedTaint(taint) if taint.is_condition() => {
            format!("fix what gives {node} the taint {taint}")
        }
        Reason::UntoleratedTaint(taint) => format!("tolerate {taint}"),
        Reason::LabelMismatch { wanted, .. } => format!("drop the requirement {wanted}, or label the node to meet it"),
        Reason::HostPortInUse(port) => format!("use another host port than {}", port.port),
        Reason::TooManyPods(_) => "move a pod off it".to_owned(),
        Reason::Insufficient { resource, needed, free } => {
            let (name, show) = (resource_name(resource), |amount| Resources::show(resource, amount));
            match request_within(resource, free) {
                Some(lower) => format!("lower the {name} request from {} to {lower}", show(needed)),
                None => format!("make room there for {} {name}", show(needed.saturating_sub(free))),
            }
        }
        Reason::DiskInUse(disk) => format!("stop the pod that uses the disk {disk}"),
        Reason::ClaimInUse(claim) => format!("stop the pod that uses the claim {claim}"),
        Reason::TooManyVolumes { needed, free, .. } => {
            format!("detach {} from it", counted(needed.saturating_sub(free), "volume"))
        }
        Reason::VolumeNodeConflict { volume, .. } | Reason::VolumeZoneConflict { volume, .. } => {
            format!("replace the volume {volume} with one that it can reach")
        }
        Reason::NoVolume { claim, .. } => format!("add a volume there for the claim {claim}"),
        Reason::MissingTopologyLabel(spread) => format!("give it the label {}", spread.topology_key),
        Reason::MaxSkewExceeded { spread, skew, .. } => format!("raise maxSkew over {} to {skew}", spread.topology_key),
        Reason::PodAffinity { term, .. } => {
            format!("make the affinity to {} preferred, not required", selected(term))
        }
        Reason::PodAntiAffinity { term, .. } => {
            format!("make the anti-affinity to {} preferred, not required", selected(term))
        }
        Reason::ExistingPodAntiAffinity { term, domain } => {
            format!("move the pod that avoids {} out of {domain}", selected(term))
        }
    }
}

/// The largest request that fits in `free`, written as in a manifest. It rounds down, so that the advice works.
fn request_within(resource: &str, free: i64) -> Option<String> {
    let (unit, suffix) = match resource {
        "cpu" => return (free > 0).then(|| Resources::show(resource, free)),
        "memory" | "ephemeral-storage" => (1 << 20, "Mi"),
        _ => (1, ""),
    };
    (free >= unit).then(|| format!("{}{suffix}", free / unit))
}
