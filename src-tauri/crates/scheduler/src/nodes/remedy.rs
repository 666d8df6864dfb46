//! The smallest changes that would let a pending pod run.

use qd_model::kubernetes::Resources;

use super::counted;
use super::decision::Decision;
use super::reason::{Obstacle, resource_name, selected};

const ALTERNATIVES: usize = 3;

/// For each of the nodes that come nearest, all that must change there. No two alternatives are of the same sort.
pub(super) fn smallest(decision: &Decision) -> Vec<String> {
    let obstacles = |node: usize| decision.blocker.iter().chain(&decision.verdicts[node].obstacles);
    let mut nearest: Vec<_> = decision.cycle.cluster.nodes.iter().collect();
    nearest.sort_by_cached_key(|node| obstacles(node.index).map(effort).sum::<i64>());

    let (mut sorts, mut remedies) = (Vec::new(), Vec::new());
    for node in nearest {
        let sort: Vec<_> = obstacles(node.index).map(Obstacle::upstream).collect();
        // An alternative that holds all of an earlier one and more is no use.
        if sorts.iter().any(|earlier: &Vec<_>| earlier.iter().all(|reason| sort.contains(reason))) {
            continue;
        }
        let steps: Vec<_> = obstacles(node.index).map(|obstacle| step(obstacle, node.name)).collect();
        remedies.push(match decision.blocker {
            Some(_) if steps.len() == 1 => format!("To let it run: {}.", steps[0]),
            _ => format!("To run on {}: {}.", node.name, steps.join("; and ")),
        });
        sorts.push(sort);
        if remedies.len() == ALTERNATIVES {
            break;
        }
    }
    remedies
}

/// Trimming a request is less of a change than any other, unless most of it must go.
fn effort(obstacle: &Obstacle) -> i64 {
    match *obstacle {
        Obstacle::Short { needed, free, .. } if free > 0 => 200 - (150.0 * free as f64 / needed as f64) as i64,
        Obstacle::Cordoned => 100,
        Obstacle::Skew { .. } | Obstacle::TooManyPods(_) => 120,
        Obstacle::Taint(taint) if taint.is_condition() => 300,
        Obstacle::Short { .. } | Obstacle::VolumeElsewhere { .. } | Obstacle::VolumeZone { .. } => 400,
        _ => 150,
    }
}

fn step(obstacle: &Obstacle, node: &str) -> String {
    match *obstacle {
        Obstacle::Gate(gate) => format!("remove the scheduling gate {gate}"),
        Obstacle::UnknownNode(_) | Obstacle::OtherNodeNamed(_) => format!("set the node name to {node}"),
        Obstacle::NamesConflict | Obstacle::EmptyNodeAffinity => "mend or remove the required node affinity".to_owned(),
        Obstacle::ClaimMissing(claim) => format!("create the claim {claim}"),
        Obstacle::ClaimDeleted(claim) | Obstacle::VolumeMissing { claim, .. } => {
            format!("create the claim {claim} anew")
        }
        Obstacle::ClaimUnbound(claim) => {
            format!("add a volume for the claim {claim}, or a storage class that makes one")
        }
        Obstacle::Cordoned => format!("uncordon {node}"),
        Obstacle::Taint(taint) if taint.is_condition() => {
            format!("mend what gives {node} the taint {taint}")
        }
        Obstacle::Taint(taint) => format!("tolerate {taint}"),
        Obstacle::Label { wanted, .. } => format!("drop the requirement {wanted}, or label the node to meet it"),
        Obstacle::PortTaken(port) => format!("use another host port than {}", port.port),
        Obstacle::TooManyPods(_) => "move a pod off it".to_owned(),
        Obstacle::Short { resource, needed, free } => {
            let (name, show) = (resource_name(resource), |amount| Resources::show(resource, amount));
            match request_within(resource, free) {
                Some(lower) => format!("lower the {name} request from {} to {lower}", show(needed)),
                None => format!("make room there for {} {name}", show(needed.saturating_sub(free))),
            }
        }
        Obstacle::DiskInUse(disk) => format!("stop the pod that uses the disk {disk}"),
        Obstacle::ClaimInUse(claim) => format!("stop the pod that uses the claim {claim}"),
        Obstacle::TooManyVolumes { needed, free, .. } => {
            format!("detach {} from it", counted(needed.saturating_sub(free), "volume"))
        }
        Obstacle::VolumeElsewhere { volume, .. } | Obstacle::VolumeZone { volume, .. } => {
            format!("replace the volume {volume} with one that it can reach")
        }
        Obstacle::NoVolume { claim, .. } => format!("add a volume there for the claim {claim}"),
        Obstacle::SpreadLabel(spread) => format!("give it the label {}", spread.topology_key),
        Obstacle::Skew { spread, skew, .. } => format!("raise maxSkew over {} to {skew}", spread.topology_key),
        Obstacle::NoCompanion { term, .. } => {
            format!("make the affinity to {} preferred, not required", selected(term))
        }
        Obstacle::Avoids { term, .. } => {
            format!("make the anti-affinity to {} preferred, not required", selected(term))
        }
        Obstacle::Avoided { term, domain } => format!("move the pod that avoids {} out of {domain}", selected(term)),
    }
}

/// The largest round request that fits, as a manifest writes it. Rounding up would give advice that fails.
fn request_within(resource: &str, free: i64) -> Option<String> {
    let (unit, suffix) = match resource {
        "cpu" => return (free > 0).then(|| Resources::show(resource, free)),
        "memory" | "ephemeral-storage" => (1 << 20, "Mi"),
        _ => (1, ""),
    };
    (free >= unit).then(|| format!("{}{suffix}", free / unit))
}
