//! What plugins are given and what they return, after kube-scheduler's scheduling framework.

use qd_model::kubernetes::PodShape;

use super::claims::Claim;
use super::cluster::Cluster;
use super::incoming_pod::IncomingPod;
use super::node::Node;
use super::reason::Reason;

/// What every plugin reads.
pub(super) struct Cycle<'a> {
    pub cluster: &'a Cluster<'a>,
    pub incoming: &'a IncomingPod,
    pub shape: &'a PodShape,
    pub claims: Vec<Claim<'a>>,
}

/// Adds what keeps the pod from a node.
pub(super) type Filter<'c, 'a> = Box<dyn Fn(&'a Node<'a>, &mut Vec<Reason<'a>>) + 'c>;

/// Looks at the whole cluster once. `None` where the plugin has nothing to check for this pod.
pub(super) type PreFilter = for<'c, 'a> fn(&'c Cycle<'a>) -> Option<Filter<'c, 'a>>;

pub(super) struct ScorePlugin {
    pub name: &'static str,
    pub weight: i64,
    /// From 0 to 100 for each of the nodes. `None` where the plugin sits this pod out.
    pub score: fn(&Cycle, &[&Node]) -> Option<Vec<i64>>,
}

pub(super) const MAX_SCORE: i64 = 100;

/// Scales the scores so that the highest is 100.
pub(super) fn normalised(scores: impl Iterator<Item = i64>) -> Vec<i64> {
    let scores: Vec<_> = scores.collect();
    let highest = scores.iter().copied().max().unwrap_or(0).max(1);
    scores.into_iter().map(|score| MAX_SCORE * score / highest).collect()
}
