//! Prefers the node whose CPU and memory would be most evenly used.

use crate::nodes::framework::{Cycle, MAX_SCORE};
use crate::nodes::node::Node;

pub(super) fn score(cycle: &Cycle, nodes: &[&Node]) -> Option<Vec<i64>> {
    let requests = &cycle.incoming.pod.requests;
    let balance = |node: &&Node| {
        let used = |resource| {
            let capacity = node.summary.allocatable.get(resource);
            let requested = node.requested.get(resource).saturating_add(requests.get(resource));
            (capacity > 0).then(|| (requested as f64 / capacity as f64).min(1.0))
        };
        let deviation = used("cpu").zip(used("memory")).map_or(0.0, |(cpu, memory)| ((cpu - memory) / 2.0).abs());
        ((1.0 - deviation) * MAX_SCORE as f64) as i64
    };
    (requests.cpu > 0 || requests.memory > 0).then(|| nodes.iter().map(balance).collect())
}
