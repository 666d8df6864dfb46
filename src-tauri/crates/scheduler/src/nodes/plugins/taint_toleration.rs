//! Taints that the pod does not tolerate keep it away, or count against the node.

use qd_model::kubernetes::{CORDON_TAINT, Effect, PodShape, Taint};

use crate::nodes::framework::{Cycle, Filter, MAX_SCORE, normalised};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

pub(super) fn untolerated<'a>(shape: &PodShape, node: &'a Node) -> impl Iterator<Item = &'a Taint> {
    node.summary.taints.iter().filter(|taint| !shape.tolerates(taint))
}

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let scheduled = cycle.incoming.pod.node.is_none();
    Some(Box::new(move |node, reasons| {
        let excludes =
            |taint: &&Taint| taint.effect == Effect::NoExecute || (scheduled && taint.effect == Effect::NoSchedule);
        let repeats_cordon = |taint: &&Taint| taint.key == CORDON_TAINT && matches!(reasons[..], [Reason::Cordoned]);
        let taints: Vec<_> =
            untolerated(cycle.shape, node).filter(|taint| excludes(taint) && !repeats_cordon(taint)).collect();
        reasons.extend(taints.into_iter().map(Reason::UntoleratedTaint));
    }))
}

pub(super) fn score(cycle: &Cycle, nodes: &[&Node]) -> Option<Vec<i64>> {
    let untolerated_count = |node: &&Node| {
        untolerated(cycle.shape, node).map(|taint| i64::from(taint.effect == Effect::PreferNoSchedule)).sum()
    };
    Some(normalised(nodes.iter().map(untolerated_count)).into_iter().map(|score| MAX_SCORE - score).collect())
}
