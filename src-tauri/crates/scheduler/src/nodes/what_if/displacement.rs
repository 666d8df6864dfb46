//! Decides which running pods a changed node gives up, and which it keeps but would not take again.

use qd_model::kubernetes::{DAEMON_SET, Effect, PodShape, PodSummary, Taint};

use super::controllers::is_owned_by;
use super::record::Cause;
use crate::nodes::node::Node;
use crate::nodes::plugins::affinity_accepts;
use crate::nodes::reason::Reason;
use crate::nodes::snapshot::StoredPod;

/// Why the pod must leave a node that has changed from `old` to `new`, if it must.
pub(super) fn why_displaced(old: &Node, new: &Node, (entry, pod): StoredPod) -> Option<Cause> {
    let taints = new_taints(old, new, Effect::NoExecute);
    if let Some(seconds) = taints.filter_map(|taint| evicts_after(&pod.shape, taint)).min() {
        Some(Cause::Tainted(seconds))
    } else if is_owned_by(entry, DAEMON_SET) && stops_matching(old, new, pod) {
        Some(Cause::Unselected)
    } else {
        is_squeezed_out(old, new, pod).then_some(Cause::NodeShrunk)
    }
}

/// After how many seconds a `NoExecute` taint evicts the pod. `None` if the pod tolerates it for good.
pub(super) fn evicts_after(shape: &PodShape, taint: &Taint) -> Option<i64> {
    match shape.tolerations.iter().find(|toleration| toleration.tolerates(taint)) {
        Some(toleration) => toleration.seconds,
        None => Some(0),
    }
}

/// Why the changed node would no longer accept this running pod. Labels and `NoSchedule` taints are checked only at
/// scheduling, so the pod is not evicted.
pub(super) fn why_unwelcome(old: &Node, new: &Node, pod: &PodSummary) -> Option<String> {
    if stops_matching(old, new, pod) {
        return Some("The node would no longer match its node selector or affinity.".to_owned());
    }
    let taint = new_taints(old, new, Effect::NoSchedule).find(|taint| !pod.shape.tolerates(taint))?;
    Some(format!("The node {}.", Reason::UntoleratedTaint(taint)))
}

/// Whether the node differs in anything that scheduling or eviction looks at.
pub(super) fn has_changed(old: &Node, new: &Node) -> bool {
    let (before, after) = (&old.summary, &new.summary);
    old.labels != new.labels
        || (before.unschedulable, &before.taints) != (after.unschedulable, &after.taints)
        || (before.max_pods, &before.allocatable) != (after.max_pods, &after.allocatable)
}

fn new_taints<'n>(old: &'n Node, new: &'n Node, effect: Effect) -> impl Iterator<Item = &'n Taint> {
    new.summary.taints.iter().filter(move |taint| taint.effect == effect && !old.summary.taints.contains(taint))
}

fn stops_matching(old: &Node, new: &Node, pod: &PodSummary) -> bool {
    old.labels != new.labels && affinity_accepts(&pod.shape, old) && !affinity_accepts(&pod.shape, new)
}

/// True if the node has shrunk below what its pods request of something that this one uses.
fn is_squeezed_out(old: &Node, new: &Node, pod: &PodSummary) -> bool {
    let has_shrunk = |resource| new.summary.allocatable.get(resource) < old.summary.allocatable.get(resource);
    pod.requests.iter().any(|(resource, _)| has_shrunk(resource) && new.free(resource) < 0)
        || (new.summary.max_pods < old.summary.max_pods && new.pods > new.summary.max_pods)
}
