//! What plugins are given and what they return, after kube-scheduler's scheduling framework.

use qd_model::kubernetes::PodShape;

use super::claims::Claim;
use super::cluster::Cluster;
use super::incoming_pod::IncomingPod;
use super::node::Node;
use super::reason::Reason;
use super::tally::{Tallies, Tally, TallyId};

/// The input to every plugin while one pod is being scheduled.
pub(super) struct Cycle<'a> {
    pub cluster: &'a Cluster<'a>,
    pub incoming: &'a IncomingPod,
    pub shape: &'a PodShape,
    pub claims: Vec<Claim<'a>>,
    /// What the pod requests besides CPU and memory.
    pub other_requests: Vec<(&'a str, i64)>,
}

impl<'a> Cycle<'a> {
    /// The cluster's own version of a node that may be a copy in a dry run. Reasons borrow from it.
    pub fn original(&self, node: &Node) -> &'a Node<'a> {
        &self.cluster.nodes[node.index]
    }
}

/// What the plugins work out once for a pod, like kube-scheduler's `CycleState`. It borrows nothing and its tallies
/// can follow the cluster, so it serves for all the replicas of a workload. Each `usize` is a position in the pod's
/// own list of such things.
#[derive(Default)]
pub(super) struct State {
    pub tallies: Tallies,
    pub priority: i64,
    pub may_preempt: bool,
    pub tolerates_cordon: bool,
    /// The users of each of the pod's host ports.
    pub ports: Vec<TallyId>,
    /// The users of each of its disks.
    pub disks: Vec<TallyId>,
    /// The users of each of its claims that allow a single pod.
    pub exclusive_claims: Vec<(usize, TallyId)>,
    /// By node: the position of its CSINode. Empty for a pod that attaches no volume.
    pub attach_limits: Vec<Option<usize>>,
    /// For each required constraint, its matching pods, and whether the pod is one itself.
    pub required_spreads: Vec<(usize, TallyId, bool)>,
    /// For each preferred or default constraint, its matching pods, its `maxSkew`, and whether it is by host name.
    pub preferred_spreads: Vec<(TallyId, i64, bool)>,
    pub affinity: Vec<(usize, TallyId)>,
    pub matches_own_affinity: bool,
    pub anti_affinity: Vec<(usize, TallyId)>,
    /// For each term by which other pods keep this one away: a group that has it (`None` for the pod's own replicas),
    /// its position there, and the pods that have it.
    pub existing_anti_affinity: Vec<(Option<usize>, usize, TallyId)>,
    /// The weights that draw the pod to a domain (1) or push it away (-1).
    pub affinity_weights: Vec<(TallyId, i64)>,
    /// By node: the `PreferNoSchedule` taints that the pod does not tolerate.
    pub untolerated_taints: Vec<i64>,
    /// By node: the weight of the preferred node affinity terms that it matches.
    pub preferred_weights: Vec<i64>,
    /// By node.
    pub image_scores: Vec<i64>,
}

impl State {
    /// Starts a tally of the pods that `weigh` gives a weight.
    pub fn tally<W: Into<i64>>(&mut self, cycle: &Cycle, tally: Tally, weigh: impl Fn(&PodShape) -> W) -> TallyId {
        self.tallies.add(cycle.cluster, cycle.shape, tally, |shape| weigh(shape).into())
    }
}

/// What a filter's answer depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// The node alone, whatever runs on it.
    Node,
    /// The pods on the node.
    Room,
    /// The pods in the node's topology domains, and in the others.
    Topology,
}

/// Checks one node, and appends any reasons why the pod cannot run on it.
pub(super) type Filter = for<'a> fn(&Cycle<'a>, &State, &Node, &mut Vec<Reason<'a>>);

/// Feasible nodes that every [`Score::Relative`] plugin sees as the same.
#[derive(Clone, Copy)]
pub(super) struct Alike {
    /// Any one of them.
    pub node: usize,
    pub count: usize,
}

/// Scores nodes from 0 to [`MAX_SCORE`]. `None` skips the plugin for this pod.
pub(super) enum Score {
    /// From the node alone.
    Absolute(fn(&Cycle, &State, &Node) -> Option<i64>),
    /// Against the other feasible nodes.
    Relative(fn(&Cycle, &State, &[Alike]) -> Option<Vec<i64>>),
}

/// A plugin that ranks the nodes that passed the filters.
pub(super) struct ScorePlugin {
    pub name: &'static str,
    pub weight: i64,
    pub score: Score,
}

pub(super) const MAX_SCORE: i64 = 100;

/// Scales the nodes' raw scores so that the highest is 100.
pub(super) fn normalised(raw: &[i64], nodes: &[Alike]) -> impl Iterator<Item = i64> {
    let highest = nodes.iter().map(|it| raw[it.node]).max().unwrap_or(0).max(1);
    nodes.iter().map(move |it| MAX_SCORE * raw[it.node] / highest)
}
