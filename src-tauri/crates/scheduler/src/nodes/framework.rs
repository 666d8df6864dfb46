//! What plugins are given and what they return, after kube-scheduler's scheduling framework.

use qd_model::kubernetes::PodShape;

use super::claims::Claim;
use super::cluster::Cluster;
use super::incoming_pod::IncomingPod;
use super::node::Node;
use super::reason::Reason;

/// The input to every plugin while one pod is being scheduled.
pub(super) struct Cycle<'a> {
    pub cluster: &'a Cluster<'a>,
    pub incoming: &'a IncomingPod,
    pub shape: &'a PodShape,
    pub claims: Vec<Claim<'a>>,
}

/// Checks one node, and appends any reasons why the pod cannot run on it.
pub(super) type Filter<'c, 'a> = Box<dyn Fn(&'a Node<'a>, &mut Vec<Reason<'a>>) + 'c>;

/// Does a plugin's cluster-wide work once per pod, and returns its per-node filter. `None` skips the plugin.
pub(super) type PreFilter = for<'c, 'a> fn(&'c Cycle<'a>) -> Option<Filter<'c, 'a>>;

/// A plugin that ranks the nodes that passed the filters.
pub(super) struct ScorePlugin {
    pub name: &'static str,
    pub weight: i64,
    /// Scores each node from 0 to [`MAX_SCORE`]. `None` skips the plugin for this pod.
    pub score: fn(&Cycle, &[&Node]) -> Option<Vec<i64>>,
}

pub(super) const MAX_SCORE: i64 = 100;

/// Scales the scores so that the highest is 100.
pub(super) fn normalised(scores: impl Iterator<Item = i64>) -> Vec<i64> {
    let scores: Vec<_> = scores.collect();
    let highest = scores.iter().copied().max().unwrap_or(0).max(1);
    scores.into_iter().map(|score| MAX_SCORE * score / highest).collect()
}
