//! Taints that the pod does not tolerate keep it away, or count against the node.

use qd_model::kubernetes::{CORDON_TAINT, Effect, PodShape, Taint};

use crate::nodes::framework::{Alike, Cycle, MAX_SCORE, State, normalised};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

pub(super) fn untolerated<'a>(shape: &PodShape, node: &'a Node) -> impl Iterator<Item = &'a Taint> {
    node.summary.taints.iter().filter(|taint| !shape.tolerates(taint))
}

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    let count = |node| untolerated(cycle.shape, node).filter(|taint| taint.effect == Effect::PreferNoSchedule).count();
    state.untolerated_taints = cycle.cluster.nodes.iter().map(|node| count(node) as i64).collect();
}

pub(super) fn filter<'a>(cycle: &Cycle<'a>, _: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    let (scheduled, is_cordoned) = (cycle.incoming.pod.node.is_none(), matches!(reasons[..], [Reason::Cordoned]));
    let excludes = |taint: &&Taint| {
        (taint.effect == Effect::NoExecute || (scheduled && taint.effect == Effect::NoSchedule))
            && !(is_cordoned && taint.key == CORDON_TAINT)
    };
    reasons.extend(untolerated(cycle.shape, cycle.original(node)).filter(excludes).map(Reason::UntoleratedTaint));
}

pub(super) fn score(_: &Cycle, state: &State, nodes: &[Alike]) -> Option<Vec<i64>> {
    Some(normalised(&state.untolerated_taints, nodes).map(|score| MAX_SCORE - score).collect())
}
