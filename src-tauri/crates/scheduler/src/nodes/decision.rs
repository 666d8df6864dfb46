//! One scheduling cycle in full, to explain it: filter every node, score those that remain, take the best.

use super::cluster::Cluster;
use super::filtering::{self, ALL_STAGES, Verdict};
use super::framework::{Alike, Cycle, Score};
use super::incoming_pod::IncomingPod;
use super::node::Node;
use super::plugins::{self, SCORE_PLUGINS};
use super::reason::Reason;

/// The filter results and scores for one pod on every node.
pub(super) struct Decision<'a> {
    pub cycle: Cycle<'a>,
    /// A reason that rules out every node, such as a scheduling gate or a missing claim.
    pub pod_reason: Option<Reason<'a>>,
    /// One verdict per node, in the order of `Cluster::nodes`.
    pub verdicts: Vec<Verdict<'a>>,
    pub feasible: Vec<&'a Node<'a>>,
    /// For each plugin that scored, the weighted score of each feasible node.
    pub scores: Vec<(&'static str, Vec<i64>)>,
}

impl<'a> Decision<'a> {
    pub fn new(cluster: &'a Cluster<'a>, incoming: &'a IncomingPod) -> Self {
        let (cycle, pod_reason) = filtering::begin(cluster, incoming);
        let mut state = plugins::prepare(&cycle);
        let verdicts: Vec<_> =
            cluster.nodes.iter().map(|it| filtering::verdict(&cycle, &mut state, it, ALL_STAGES)).collect();
        let fits = |node: &&Node| pod_reason.is_none() && verdicts[node.index].reasons.is_empty();
        let feasible: Vec<_> = cluster.nodes.iter().filter(fits).collect();

        let score_plugins = if feasible.len() > 1 { SCORE_PLUGINS } else { &[] };
        let each_alone: Vec<_> = feasible.iter().map(|node| Alike { node: node.index, count: 1 }).collect();
        let scores = score_plugins.iter().filter_map(|plugin| {
            let scores: Vec<_> = match plugin.score {
                Score::Absolute(score) => {
                    feasible.iter().map(|node| score(&cycle, &state, node)).collect::<Option<_>>()?
                }
                Score::Relative(score) => score(&cycle, &state, &each_alone)?,
            };
            Some((plugin.name, scores.into_iter().map(|score| score * plugin.weight).collect()))
        });
        Self { scores: scores.collect(), cycle, pod_reason, verdicts, feasible }
    }

    /// The total score of the node at this position in `feasible`.
    pub fn total(&self, position: usize) -> i64 {
        self.scores.iter().map(|(_, scores)| scores[position]).sum()
    }
}
