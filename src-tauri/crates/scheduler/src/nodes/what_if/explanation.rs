//! Says why a what-if's pod finds no node, or is not created.

use qd_model::kubernetes::Refusal;

use super::scenario::Scenario;
use crate::nodes::decision::Decision;
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;
use crate::nodes::remedy;

/// Said of a pod whose reasons there was no time to work out.
pub(super) const NO_NODE_FITS: &str = "No node fits.";

/// The node that comes nearest to taking the pod, and what it lacks. Lost and cordoned nodes are passed over,
/// since bringing them back is no remedy. Where the scenario adds nodes, one of those is named.
pub(super) fn why_pending(decision: &Decision, scenario: &Scenario) -> String {
    if let Some(reason) = decision.pod_reason {
        return format!("No node takes it: {reason}.");
    }
    let cluster = decision.cycle.cluster;
    let reasons = |node: &Node| &decision.verdicts[node.index].reasons;
    let listed = |node: &Node| reasons(node).iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
    let effort = |node: &&Node| reasons(node).iter().map(remedy::effort).sum::<i64>();

    if let Some(name) = &decision.cycle.incoming.pod.node {
        return format!("Its template names the node {name}, which would not run it.");
    }
    let added = scenario.added.iter().filter_map(|(name, _)| Some(&cluster.nodes[cluster.node_named(name)?]));
    if let Some(node) = added.filter(|node| !reasons(node).is_empty()).min_by_key(effort) {
        return format!("No node fits. On a new one: {}.", listed(node));
    }
    let is_left = |node: &&Node| !scenario.lost.contains(node.name) && !node.summary.unschedulable;
    let left = || cluster.nodes.iter().filter(is_left).filter(|node| !reasons(node).is_empty());
    let Some(nearest) = left().min_by_key(effort) else { return "No node is left.".to_owned() };
    let out_of_reach = |node: &Node| {
        reasons(node).iter().find_map(|reason| match reason {
            Reason::VolumeNodeConflict { volume, .. } | Reason::VolumeZoneConflict { volume, .. } => Some(*volume),
            _ => None,
        })
    };
    match (out_of_reach(nearest), &reasons(nearest)[..]) {
        (Some(volume), _) if left().all(|node| out_of_reach(node).is_some()) => {
            format!("No node that is left can reach its volume {volume}.")
        }
        (_, [Reason::MaxSkewExceeded { .. }]) if !scenario.lost.is_empty() => {
            format!("The lost nodes still count for its topology spread: {} {}.", nearest.name, listed(nearest))
        }
        _ => format!("No node fits. The nearest is {} ({}).", nearest.name, listed(nearest)),
    }
}

/// Admission's refusal of a new pod, as a sentence.
pub(super) fn refused_by(Refusal { rule, detail, .. }: &Refusal) -> String {
    format!("A new pod would be refused by {rule}: {detail}.")
}

/// Two sentences, of which the first may be empty.
pub(super) fn joined(first: &str, second: &str) -> String {
    format!("{first} {second}").trim_start().to_owned()
}
