//! Prefers the node whose CPU and memory would be most evenly used.

use crate::nodes::framework::{Cycle, MAX_SCORE, State};
use crate::nodes::node::Node;

pub(super) fn score(cycle: &Cycle, _: &State, node: &Node) -> Option<i64> {
    let requests = &cycle.incoming.pod.requests;
    let used = |resource| {
        let capacity = node.summary.allocatable.get(resource);
        let requested = node.requested.get(resource).saturating_add(requests.get(resource));
        (capacity > 0).then(|| (requested as f64 / capacity as f64).min(1.0))
    };
    let deviation = used("cpu").zip(used("memory")).map_or(0.0, |(cpu, memory)| ((cpu - memory) / 2.0).abs());
    (requests.cpu > 0 || requests.memory > 0).then_some(((1.0 - deviation) * MAX_SCORE as f64) as i64)
}
