//! One scheduling cycle: filter the nodes, score those that remain, take the best.

use super::cluster::{Binding, Cluster};
use super::framework::Cycle;
use super::incoming_pod::IncomingPod;
use super::node::Node;
use super::plugins::{self, KUBELET_FILTERS, SCHEDULER_FILTERS, SCORE_PLUGINS};
use super::reason::Reason;

/// The result of filtering one node.
#[derive(Default)]
pub(super) struct Verdict<'a> {
    /// The reasons from all filters, in plugin order. Empty if the node passed.
    pub reasons: Vec<Reason<'a>>,
    /// How many of the reasons come from the first filter that failed. kube-scheduler reports only those.
    pub reported: usize,
}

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
        let shape = &*incoming.pod.shape;
        let (claims, claim_reason) = match cluster.storage.claims_of(incoming) {
            Ok(claims) => (claims, None),
            Err(reason) => (Vec::new(), Some(reason)),
        };
        let cycle = Cycle { cluster, incoming, shape, claims };
        let (filters, pod_reason) = match incoming.pod.node.as_deref() {
            Some(name) => (KUBELET_FILTERS, cluster.node_named(name).is_none().then_some(Reason::UnknownNode(name))),
            None => {
                let gate = shape.gates.first().map(|gate| Reason::SchedulingGate(gate));
                let conflict = plugins::named_nodes(shape).filter(Vec::is_empty).map(|_| Reason::NodeAffinityConflict);
                (SCHEDULER_FILTERS, gate.or(conflict).or(claim_reason))
            }
        };

        let mut verdicts: Vec<Verdict> = cluster.nodes.iter().map(|_| Verdict::default()).collect();
        for filter in filters.iter().filter_map(|pre_filter| pre_filter(&cycle)) {
            for (node, verdict) in cluster.nodes.iter().zip(&mut verdicts) {
                filter(node, &mut verdict.reasons);
                if verdict.reported == 0 {
                    verdict.reported = verdict.reasons.len();
                }
            }
        }
        let fits = |node: &&Node| pod_reason.is_none() && verdicts[node.index].reasons.is_empty();
        let feasible: Vec<_> = cluster.nodes.iter().filter(fits).collect();

        let score_plugins = if feasible.len() > 1 { SCORE_PLUGINS } else { &[] };
        let scores = score_plugins.iter().filter_map(|plugin| {
            let scores = (plugin.score)(&cycle, &feasible)?;
            Some((plugin.name, scores.into_iter().map(|score| score * plugin.weight).collect()))
        });
        Self { scores: scores.collect(), cycle, pod_reason, verdicts, feasible }
    }

    /// The total score of the node at this position in `feasible`.
    pub fn total(&self, position: usize) -> i64 {
        self.scores.iter().map(|(_, scores)| scores[position]).sum()
    }

    /// Binds to the node with the highest score. kube-scheduler breaks ties at random; this takes the first by name.
    pub fn binding(&self) -> Option<Binding> {
        let best = (0..self.feasible.len()).min_by_key(|position| -self.total(*position))?;
        Some(self.binding_to(self.feasible[best]))
    }

    pub fn binding_to(&self, node: &Node) -> Binding {
        Binding { node: node.index, reservations: plugins::reservations(&self.cycle, node) }
    }
}
