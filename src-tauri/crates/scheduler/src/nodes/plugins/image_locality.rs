//! Prefers nodes that already have the pod's images. An image that few nodes have counts for less, so that pods do not
//! pile up on those nodes.

use crate::nodes::framework::{Cycle, MAX_SCORE, State};
use crate::nodes::node::Node;

/// Images that total fewer bytes than this score 0.
const MIN_THRESHOLD: i64 = 23 << 20;
/// Images that total this many bytes per container get the highest score.
const MAX_CONTAINER_THRESHOLD: i64 = 1000 << 20;

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    let all = &cycle.cluster.nodes;
    let mut held = vec![0_i64; all.len()];
    for image in &cycle.shape.images {
        let tagged = image.rfind(':') > image.rfind('/');
        let name = if tagged { image.to_string() } else { format!("{image}:latest") };
        let sizes: Vec<_> = all.iter().map(|node| node.summary.image_size(&name)).collect();
        let Some(size) = sizes.iter().flatten().next() else { continue };
        let worth = (*size as f64 * (sizes.iter().flatten().count() as f64 / all.len() as f64)) as i64;
        for (sum, _) in held.iter_mut().zip(&sizes).filter(|(_, size)| size.is_some()) {
            *sum = sum.saturating_add(worth);
        }
    }
    let range = MAX_CONTAINER_THRESHOLD * cycle.shape.images.len().max(1) as i64 - MIN_THRESHOLD;
    state.image_scores =
        held.into_iter().map(|sum| MAX_SCORE * (sum - MIN_THRESHOLD).clamp(0, range) / range).collect();
}

pub(super) fn score(_: &Cycle, state: &State, node: &Node) -> Option<i64> {
    Some(state.image_scores[node.index])
}
