//! The pod's requests must fit, and the node with the most left over scores best.

use crate::nodes::framework::{Cycle, MAX_SCORE, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

pub(super) fn filter<'a>(cycle: &Cycle<'a>, _: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    if node.pods >= node.summary.max_pods {
        reasons.push(Reason::TooManyPods(node.summary.max_pods));
    }
    let mut check = |resource, needed, free| {
        if needed > 0 && needed > free {
            reasons.push(Reason::Insufficient { resource, needed, free });
        }
    };
    // Preemption runs this for every pod on every node, so the usual two are not looked up by name.
    let (needed, room, used) = (&cycle.incoming.pod.requests, &node.summary.allocatable, &node.requested);
    check("cpu", needed.cpu, room.cpu - used.cpu);
    check("memory", needed.memory, room.memory - used.memory);
    for &(resource, needed) in &cycle.other_requests {
        check(resource, needed, node.free(resource));
    }
}

pub(super) fn score(cycle: &Cycle, _: &State, node: &Node) -> Option<i64> {
    let (cpu, memory) = cycle.shape.scored_on_arrival;
    let allocatable = &node.summary.allocatable;
    let resources = [
        (allocatable.cpu, node.scored_cpu.saturating_add(cpu)),
        (allocatable.memory, node.scored_memory.saturating_add(memory)),
    ];
    let (mut sum, mut present) = (0, 0);
    for (capacity, requested) in resources.into_iter().filter(|(capacity, _)| *capacity > 0) {
        sum += (i128::from((capacity - requested).max(0)) * i128::from(MAX_SCORE) / i128::from(capacity)) as i64;
        present += 1;
    }
    Some(sum / present.max(1))
}
