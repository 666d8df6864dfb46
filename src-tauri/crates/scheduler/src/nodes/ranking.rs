//! Presents a scheduling decision: every node, best first, with its scores or the reasons it was refused.

use std::collections::HashMap;

use serde::Serialize;
use specta::Type;

use super::decision::Decision;
use super::{plugins, remedy, to_u32};

/// How well a node suits a pod, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum NodeFit {
    /// Tied for the highest total.
    Best,
    Fits,
    Refused,
}

/// One node's row in a [`NodeRanking`].
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct NodeVerdict {
    pub name: String,
    pub zone: String,
    pub fit: NodeFit,
    /// Weighted scores, in the order of `NodeRanking::plugins`. Empty for a refused node.
    pub scores: Vec<u32>,
    pub total: u32,
    pub reasons: Vec<String>,
}

/// All nodes ranked for one pod, best first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct NodeRanking {
    /// Which pod this is about: `Pod 4 of 6`.
    pub subject: String,
    pub node_count: u32,
    pub fitting_count: u32,
    /// The names of the plugins that scored. Empty if fewer than two nodes fit.
    pub plugins: Vec<String>,
    pub nodes: Vec<NodeVerdict>,
    /// Where no node fits: the scheduler's own message, without its part on preemption.
    pub summary: Option<String>,
    /// Where no node fits: changes that would let the pod run, smallest first.
    pub remedies: Vec<String>,
}

impl NodeRanking {
    pub(super) fn new(subject: String, decision: &Decision) -> Self {
        let all = &decision.cycle.cluster.nodes;
        let mut nodes: Vec<_> = all
            .iter()
            .zip(&decision.verdicts)
            .map(|(node, verdict)| NodeVerdict {
                name: node.name.to_owned(),
                zone: node.zone().to_owned(),
                fit: NodeFit::Refused,
                scores: Vec::new(),
                total: 0,
                reasons: (decision.pod_reason.iter().chain(&verdict.reasons).map(ToString::to_string))
                    .chain(verdict.is_reserved.then(|| "room is held for a pending pod that comes first".to_owned()))
                    .collect(),
            })
            .collect();
        let highest = (0..decision.feasible.len()).map(|position| decision.total(position)).max();
        for (position, node) in decision.feasible.iter().enumerate() {
            let (verdict, total) = (&mut nodes[node.index], decision.total(position));
            verdict.fit = if Some(total) == highest { NodeFit::Best } else { NodeFit::Fits };
            verdict.scores = decision.scores.iter().map(|(_, scores)| to_u32(scores[position])).collect();
            verdict.total = to_u32(total);
        }
        nodes.sort_by_key(|node| (node.fit, u32::MAX - node.total, node.reasons.len()));
        let is_stuck = decision.feasible.is_empty();
        Self {
            subject,
            node_count: to_u32(all.len()),
            fitting_count: to_u32(decision.feasible.len()),
            plugins: decision.scores.iter().map(|(name, _)| (*name).to_owned()).collect(),
            nodes,
            summary: is_stuck.then(|| summary(decision)),
            remedies: if is_stuck { remedy::suggest(decision) } else { Vec::new() },
        }
    }

    /// The names of the nodes that fit at least this well, sorted.
    pub fn names(&self, fit: NodeFit) -> Vec<&str> {
        let mut names: Vec<_> = self.nodes.iter().filter(|node| node.fit <= fit).map(|node| &*node.name).collect();
        names.sort_unstable();
        names
    }

    /// Keeps at most `limit` nodes that fit and `limit` that do not.
    pub(super) fn shorten(&mut self, limit: usize) {
        let fitting = self.nodes.partition_point(|node| node.fit != NodeFit::Refused);
        self.nodes.truncate(fitting + limit);
        self.nodes.drain(limit.min(fitting)..fitting);
    }
}

/// The message of kube-scheduler's FailedScheduling event: `0/3 nodes are available: ...`.
pub(super) fn summary(decision: &Decision) -> String {
    let nodes = &decision.cycle.cluster.nodes;
    if nodes.is_empty() {
        return "no nodes available to schedule pods".to_owned();
    }
    let named = plugins::named_nodes(decision.cycle.shape);
    let mut tally = HashMap::<_, usize>::new();
    for (node, verdict) in nodes.iter().zip(&decision.verdicts) {
        let mut reasons: Vec<_> = match &named {
            Some(named) if !named.contains(&node.name) => {
                vec!["node(s) didn't satisfy plugin(s) [NodeAffinity]".into()]
            }
            _ => verdict.reasons[..verdict.reported].iter().map(|reason| reason.event_message()).collect(),
        };
        reasons.sort();
        reasons.dedup();
        reasons.into_iter().for_each(|reason| *tally.entry(reason).or_default() += 1);
    }
    let mut reasons: Vec<_> = tally.into_iter().map(|(reason, nodes)| format!("{nodes} {reason}")).collect();
    reasons.sort();
    let reasons =
        decision.pod_reason.map_or_else(|| reasons.join(", ").into(), |pod_reason| pod_reason.event_message());
    format!("0/{} nodes are available: {reasons}.", nodes.len())
}
