//! Keeps matching pods evenly spread over zones, hosts or any other label.

use std::collections::{HashMap, HashSet};

use qd_model::Selector;
use qd_model::kubernetes::{Effect, HOSTNAME_LABEL, PodShape, Service, Spread, ZONE_LABEL};

use super::{node_affinity, taint_toleration};
use crate::nodes::framework::{Cycle, Filter, MAX_SCORE};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let spreads: Vec<_> = cycle.shape.spreads.iter().filter(|spread| spread.required).collect();
    let tally = |spread: &'a Spread| {
        let counts = per_domain(cycle, spread, &per_node(cycle, spread), |node| has_keys(node, &spreads));
        let enough_domains = counts.len() as i64 >= spread.min_domains;
        let fewest = counts.values().copied().min().filter(|_| enough_domains).unwrap_or(0);
        let itself = spread.selector.as_ref().is_some_and(|selector| selector.matches(&cycle.shape.labels));
        (spread, counts, i64::from(itself) - fewest)
    };
    let tallies: Vec<_> = spreads.iter().copied().map(tally).collect();
    Some(Box::new(move |node, reasons| {
        reasons.extend(tallies.iter().find_map(|(spread, counts, offset)| {
            let Some(domain) = node.labels.get(&spread.topology_key) else {
                return Some(Reason::MissingTopologyLabel(spread));
            };
            let skew = counts.get(domain).unwrap_or(&0) + offset;
            (skew > spread.max_skew).then_some(Reason::MaxSkewExceeded { spread, domain, skew })
        }));
    }))
}

pub(super) fn score(cycle: &Cycle, nodes: &[&Node]) -> Option<Vec<i64>> {
    let stated = &cycle.shape.spreads;
    let defaults = if stated.is_empty() { default_spreads(cycle) } else { Vec::new() };
    let spreads: Vec<_> = stated.iter().chain(&defaults).filter(|spread| !spread.required).collect();
    if spreads.is_empty() {
        return None;
    }
    // The default constraints score every node, even one that has no zone label.
    let takes_part = |node: &Node| stated.is_empty() || has_keys(node, &spreads);
    let mut raw_scores: Vec<Option<f64>> = nodes.iter().map(|node| takes_part(node).then_some(0.0)).collect();
    for spread in &spreads {
        let on_node = per_node(cycle, spread);
        let by_host = *spread.topology_key == *HOSTNAME_LABEL;
        let in_domain = if by_host { HashMap::new() } else { per_domain(cycle, spread, &on_node, takes_part) };
        let ranked = nodes.iter().filter(|node| takes_part(node));
        let domains = match by_host {
            true => ranked.count(),
            false => ranked.map(|node| domain(node, spread)).collect::<HashSet<_>>().len(),
        };
        let weight = (domains as f64 + 2.0).ln();
        for (node, sum) in nodes.iter().zip(&mut raw_scores) {
            if let (Some(sum), Some(domain)) = (sum, node.labels.get(&spread.topology_key)) {
                let pods = if by_host { on_node[node.index] } else { in_domain.get(domain).copied().unwrap_or(0) };
                *sum += pods as f64 * weight + (spread.max_skew - 1) as f64;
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

fn has_keys(node: &Node, spreads: &[&Spread]) -> bool {
    spreads.iter().all(|spread| node.labels.get(&spread.topology_key).is_some())
}

fn domain<'a>(node: &'a Node, spread: &Spread) -> &'a str {
    node.labels.get(&spread.topology_key).unwrap_or_default()
}

/// For each node, the number of pods that match the constraint.
fn per_node(cycle: &Cycle, spread: &Spread) -> Vec<i64> {
    let selector = spread.selector.as_ref().filter(|selector| !selector.is_empty());
    let is_peer = |other: &PodShape| other.namespace == cycle.shape.namespace && !other.terminating;
    cycle.cluster.count_per_node(|other| is_peer(other) && selector.is_some_and(|it| it.matches(&other.labels)))
}

/// Sums `on_node` by topology domain, over the nodes that the constraint's inclusion policies allow.
fn per_domain<'a>(
    cycle: &Cycle<'a>,
    spread: &Spread,
    on_node: &[i64],
    takes_part: impl Fn(&Node) -> bool,
) -> HashMap<&'a str, i64> {
    let mut counts = HashMap::new();
    for node in cycle.cluster.nodes.iter().filter(|node| takes_part(node)) {
        let tainted =
            || taint_toleration::untolerated(cycle.shape, node).any(|it| it.effect != Effect::PreferNoSchedule);
        let left_out = (spread.honours_affinity && !node_affinity::accepts(cycle.shape, node))
            || (spread.honours_taints && tainted());
        if !left_out {
            *counts.entry(domain(node, spread)).or_default() += on_node[node.index];
        }
    }
    counts
}
