//! Keeps matching pods evenly spread over zones, hosts or any other label.

use std::sync::Arc;

use qd_model::Selector;
use qd_model::kubernetes::{Effect, HOSTNAME_LABEL, PodShape, Service, Spread, ZONE_LABEL};

use super::{node_affinity, taint_toleration};
use crate::nodes::domains::Domains;
use crate::nodes::framework::{Alike, Cycle, MAX_SCORE, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;
use crate::nodes::tally::{Purpose, Tally};

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    let (cluster, stated) = (cycle.cluster, &cycle.shape.spreads);
    let defaults = if stated.is_empty() { default_spreads(cycle) } else { Vec::new() };
    for (position, spread) in stated.iter().chain(&defaults).enumerate() {
        let domains = cluster.domains(&spread.topology_key);
        let is_peer = |other: &PodShape| is_peer(cycle, spread, other);
        if spread.required {
            let pods = state.tally(cycle, Tally::new(Purpose::Topology, domains).within(scope(cycle, spread)), is_peer);
            let itself = spread.selector.as_ref().is_some_and(|selector| selector.matches(&cycle.shape.labels));
            state.required_spreads.push((position, pods, itself));
        } else {
            let tally = if *spread.topology_key == *HOSTNAME_LABEL {
                // Upstream scores by the node's own pods here, even where several nodes have one host name.
                let hosts = domains.of_node.iter().enumerate().map(|(node, domain)| domain.map(|_| node));
                Tally::new(
                    Purpose::Score,
                    if domains.are_single_nodes { domains.clone() } else { Arc::new(Domains::of(hosts)) },
                )
            } else {
                Tally::new(Purpose::Score, domains).within(scope(cycle, spread))
            };
            let pods = state.tally(cycle, tally, is_peer);
            state.preferred_spreads.push((pods, spread.max_skew, *spread.topology_key == *HOSTNAME_LABEL));
        }
    }
}

pub(super) fn filter<'a>(cycle: &Cycle<'a>, state: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    reasons.extend(state.required_spreads.iter().find_map(|&(position, pods, itself)| {
        let (spread, tally) = (&cycle.shape.spreads[position], &state.tallies[pods]);
        let Some(pods) = tally.at(node.index) else { return Some(Reason::MissingTopologyLabel(spread)) };
        let skew =
            Some(pods + i64::from(itself) - tally.fewest(spread.min_domains)).filter(|it| *it > spread.max_skew)?;
        Some(Reason::MaxSkewExceeded { spread, domain: cycle.original(node).labels.get(&spread.topology_key)?, skew })
    }));
}

pub(super) fn score(cycle: &Cycle, state: &State, nodes: &[Alike]) -> Option<Vec<i64>> {
    if state.preferred_spreads.is_empty() {
        return None;
    }
    // The default constraints score every node, even one that has no zone label.
    let takes_part = |it: &Alike| {
        cycle.shape.spreads.is_empty()
            || state.preferred_spreads.iter().all(|(pods, ..)| state.tallies[*pods].at(it.node).is_some())
    };
    let mut raw_scores: Vec<Option<f64>> = nodes.iter().map(|it| takes_part(it).then_some(0.0)).collect();
    for &(pods, max_skew, by_host) in &state.preferred_spreads {
        let (tally, ranked) = (&state.tallies[pods], nodes.iter().filter(|it| takes_part(it)));
        let domains = if by_host { ranked.map(|it| it.count).sum() } else { count_domains(&tally.domains, ranked) };
        let weight = (domains as f64 + 2.0).ln();
        for (it, sum) in nodes.iter().zip(&mut raw_scores) {
            if let (Some(sum), Some(pods)) = (sum, tally.at(it.node)) {
                *sum += pods as f64 * weight + (max_skew - 1) as f64;
            }
        }
    }
    let raw_scores: Vec<_> = raw_scores.into_iter().map(|sum| sum.map(|sum| sum.round() as i64)).collect();
    let least = raw_scores.iter().flatten().copied().min().unwrap_or(0);
    let most = raw_scores.iter().flatten().copied().max().unwrap_or(0);
    let scaled = |own: i64| if most == 0 { MAX_SCORE } else { MAX_SCORE * (most + least - own) / most };
    Some(raw_scores.into_iter().map(|own| own.map_or(0, scaled)).collect())
}

/// The default constraints, for a pod that has none. They spread it among the pods of its Services and its controller.
fn default_spreads(cycle: &Cycle) -> Vec<Spread> {
    let services = cycle.cluster.snapshot.summaries_in::<Service>(&cycle.shape.namespace).into_iter().flatten();
    let serving = services.filter_map(|(_, it)| it.selector.as_ref()).filter(|it| it.matches(&cycle.shape.labels));
    let selector =
        Selector(serving.chain(&cycle.incoming.controller_selector).flat_map(|it| it.0.iter().cloned()).collect());
    let spread = |(key, max_skew): (&str, i64)| Spread {
        topology_key: key.into(),
        max_skew,
        required: false,
        selector: Some(selector.clone()),
        min_domains: 1,
        honours_affinity: true,
        honours_taints: false,
    };
    if selector.is_empty() { Vec::new() } else { [(HOSTNAME_LABEL, 3), (ZONE_LABEL, 5)].map(spread).into() }
}

/// How many domains the nodes are in. Those without the label count as one.
fn count_domains<'n>(domains: &Domains, nodes: impl Iterator<Item = &'n Alike>) -> usize {
    let size = |it: &Alike| if domains.are_single_nodes && domains.of_node[it.node].is_some() { it.count } else { 1 };
    let mut found: Vec<_> = nodes.map(|it| (domains.of_node[it.node], size(it))).collect();
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|(_, count)| count).sum()
}

/// Whether the constraint counts the pod `other`.
fn is_peer(cycle: &Cycle, spread: &Spread, other: &PodShape) -> bool {
    let selects = |selector: &Selector| !selector.is_empty() && selector.matches(&other.labels);
    other.namespace == cycle.shape.namespace && !other.terminating && spread.selector.as_ref().is_some_and(selects)
}

/// For each node, whether its pods count: the constraint's inclusion policies allow it, and it has the labels of all
/// the pod's constraints of that sort.
fn scope(cycle: &Cycle, spread: &Spread) -> Vec<bool> {
    let alike = cycle.shape.spreads.iter().filter(|other| other.required == spread.required);
    let labelled: Vec<_> = alike.map(|other| cycle.cluster.domains(&other.topology_key)).collect();
    let is_inside = |node: &Node| {
        let mut taints = taint_toleration::untolerated(cycle.shape, node);
        labelled.iter().all(|domains| domains.of_node[node.index].is_some())
            && (!spread.honours_affinity || node_affinity::accepts(cycle.shape, node))
            && (!spread.honours_taints || taints.all(|taint| taint.effect == Effect::PreferNoSchedule))
    };
    cycle.cluster.nodes.iter().map(is_inside).collect()
}
