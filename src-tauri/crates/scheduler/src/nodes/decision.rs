//! One scheduling cycle: filter the nodes, score those that remain, take the best.

use super::cluster::{Binding, Cluster};
use super::framework::Cycle;
use super::incoming_pod::Candidate;
use super::node::Node;
use super::plugins::{self, KUBELET_FILTERS, SCHEDULER_FILTERS, SCORERS};
use super::reason::Obstacle;

#[derive(Default)]
pub(super) struct Verdict<'a> {
    /// From every filter, in their order.
    pub obstacles: Vec<Obstacle<'a>>,
    /// How many come from the first filter that objects, where the real scheduler stops.
    pub reported: usize,
}

pub(super) struct Decision<'a> {
    pub cycle: Cycle<'a>,
    /// What keeps the pod from every node alike.
    pub blocker: Option<Obstacle<'a>>,
    /// One for each node.
    pub verdicts: Vec<Verdict<'a>>,
    pub feasible: Vec<&'a Node<'a>>,
    /// For each plugin that scored, the weighted score of each feasible node.
    pub scores: Vec<(&'static str, Vec<i64>)>,
}

impl<'a> Decision<'a> {
    pub fn new(cluster: &'a Cluster<'a>, candidate: &'a Candidate) -> Self {
        let shape = &*candidate.pod.shape;
        let (claims, claim_obstacle) = match cluster.storage.claims_of(candidate) {
            Ok(claims) => (claims, None),
            Err(obstacle) => (Vec::new(), Some(obstacle)),
        };
        let cycle = Cycle { cluster, candidate, shape, claims };
        let (filters, blocker) = match candidate.pod.node.as_deref() {
            Some(name) => (KUBELET_FILTERS, cluster.node_named(name).is_none().then_some(Obstacle::UnknownNode(name))),
            None => {
                let gate = shape.gates.first().map(|gate| Obstacle::Gate(gate));
                let conflict = plugins::named_nodes(shape).filter(Vec::is_empty).map(|_| Obstacle::NamesConflict);
                (SCHEDULER_FILTERS, gate.or(conflict).or(claim_obstacle))
            }
        };

        let mut verdicts: Vec<Verdict> = cluster.nodes.iter().map(|_| Verdict::default()).collect();
        for filter in filters.iter().filter_map(|prepare| prepare(&cycle)) {
            for (node, verdict) in cluster.nodes.iter().zip(&mut verdicts) {
                filter(node, &mut verdict.obstacles);
                if verdict.reported == 0 {
                    verdict.reported = verdict.obstacles.len();
                }
            }
        }
        let fits = |node: &&Node| blocker.is_none() && verdicts[node.index].obstacles.is_empty();
        let feasible: Vec<_> = cluster.nodes.iter().filter(fits).collect();

        let scorers = if feasible.len() > 1 { SCORERS } else { &[] };
        let scores = scorers.iter().filter_map(|scorer| {
            let scores = (scorer.score)(&cycle, &feasible)?;
            Some((scorer.name, scores.into_iter().map(|score| score * scorer.weight).collect()))
        });
        Self { scores: scores.collect(), cycle, blocker, verdicts, feasible }
    }

    /// Of the feasible node at this position.
    pub fn total(&self, position: usize) -> i64 {
        self.scores.iter().map(|(_, scores)| scores[position]).sum()
    }

    /// The real scheduler draws lots among the best; this takes the first by name.
    pub fn binding(&self) -> Option<Binding> {
        let best = (0..self.feasible.len()).min_by_key(|position| -self.total(*position))?;
        Some(self.binding_to(self.feasible[best]))
    }

    pub fn binding_to(&self, node: &Node) -> Binding {
        Binding { node: node.index, reservations: plugins::reservations(&self.cycle, node) }
    }
}
