//! Pod affinity and anti-affinity: the terms of the incoming pod, and those of existing pods that match it.

use std::collections::HashMap;

use qd_model::kubernetes::{PodShape, PodTerm};

use crate::nodes::cluster::Cluster;
use crate::nodes::framework::{Cycle, Filter, MAX_SCORE};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

/// The score weight of an existing pod's required affinity term: kube-scheduler's `hardPodAffinityWeight`.
const REQUIRED_WEIGHT: i64 = 1;

fn required(shape: &PodShape, repels: bool) -> impl Iterator<Item = &PodTerm> {
    shape.pod_terms.iter().filter(move |term| term.weight.is_none() && term.repels == repels)
}

pub(super) fn filter_affinity<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let (cluster, shape) = (cycle.cluster, cycle.shape);
    // An existing pod counts only if it matches all the required affinity terms.
    let matches_all_terms = |other: &PodShape| required(shape, false).all(|term| selects(cluster, term, shape, other));
    let terms: Vec<_> =
        required(shape, false).map(|term| (term, per_domain(cluster, term, matches_all_terms))).collect();
    // The first of a group of pods with affinity to each other may go anywhere, or none could ever start.
    let is_first_of_its_kind = terms.iter().all(|(_, counts)| counts.is_empty()) && matches_all_terms(shape);
    Some(Box::new(move |node, reasons| {
        reasons.extend(terms.iter().find_map(|(term, counts)| {
            let domain = node.labels.get(&term.topology_key);
            let satisfied = domain.is_some_and(|domain| is_first_of_its_kind || counts.contains_key(domain));
            (!satisfied).then_some(Reason::PodAffinity { term, domain })
        }));
    }))
}

pub(super) fn filter_anti_affinity<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let (cluster, shape) = (cycle.cluster, cycle.shape);
    let with_counts = |term| (term, per_domain(cluster, term, |other| selects(cluster, term, shape, other)));
    let terms: Vec<_> = required(shape, true).map(with_counts).collect();
    Some(Box::new(move |node, reasons| {
        reasons.extend(terms.iter().find_map(|(term, counts)| {
            let domain = node.labels.get(&term.topology_key)?;
            Some(Reason::PodAntiAffinity { term, domain, pods: *counts.get(domain)? })
        }));
    }))
}

pub(super) fn filter_existing_anti_affinity<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let mut forbidden: Vec<(&str, HashMap<&str, &PodTerm>)> = Vec::new();
    for (term, domain) in existing_terms_matching(cycle, |term| term.repels && term.weight.is_none()) {
        by_key(&mut forbidden, &term.topology_key).insert(domain, term);
    }
    Some(Box::new(move |node, reasons| {
        reasons.extend(forbidden.iter().find_map(|(key, terms)| {
            let domain = node.labels.get(key)?;
            Some(Reason::ExistingPodAntiAffinity { term: terms.get(domain)?, domain })
        }));
    }))
}

pub(super) fn score(cycle: &Cycle, nodes: &[&Node]) -> Option<Vec<i64>> {
    let (cluster, shape) = (cycle.cluster, cycle.shape);
    let signed_weight = |term: &PodTerm| term.weight.unwrap_or(REQUIRED_WEIGHT) * if term.repels { -1 } else { 1 };
    let mut weights: Vec<(&str, HashMap<&str, i64>)> = Vec::new();
    for term in shape.pod_terms.iter().filter(|term| term.weight.is_some()) {
        for (domain, pods) in per_domain(cluster, term, |other| selects(cluster, term, shape, other)) {
            *by_key(&mut weights, &term.topology_key).entry(domain).or_default() += pods * signed_weight(term);
        }
    }
    for (term, domain) in existing_terms_matching(cycle, |term| term.weight.is_some() || !term.repels) {
        *by_key(&mut weights, &term.topology_key).entry(domain).or_default() += signed_weight(term);
    }
    if weights.is_empty() {
        return None;
    }
    let sum = |node: &&Node| weights.iter().filter_map(|(key, weights)| weights.get(node.labels.get(key)?)).sum();
    let sums: Vec<i64> = nodes.iter().map(sum).collect();
    let (least, most) = (*sums.iter().min()?, *sums.iter().max()?);
    let range = (most - least).max(1) as f64;
    Some(sums.into_iter().map(|sum| (MAX_SCORE as f64 * ((sum - least) as f64 / range)) as i64).collect())
}

/// True if a term of the pod `owner` matches the pod `other`.
fn selects(cluster: &Cluster, term: &PodTerm, owner: &PodShape, other: &PodShape) -> bool {
    let in_scope = || match &term.namespace_selector {
        None if term.namespaces.is_empty() => other.namespace == owner.namespace,
        _ if term.namespaces.contains(&other.namespace) => true,
        None => false,
        Some(selector) => selector.0.iter().all(|it| it.holds_for(cluster.namespace_label(&other.namespace, &it.key))),
    };
    term.selector.as_ref().is_some_and(|selector| selector.matches(&other.labels)) && in_scope()
}

/// The number of `wanted` pods in each of the term's topology domains. Domains with none are left out.
fn per_domain<'a>(cluster: &'a Cluster, term: &PodTerm, wanted: impl Fn(&PodShape) -> bool) -> HashMap<&'a str, i64> {
    let mut counts = HashMap::new();
    for (node, pods) in cluster.nodes.iter().zip(cluster.count_per_node(wanted)).filter(|(_, pods)| *pods > 0) {
        if let Some(domain) = node.labels.get(&term.topology_key) {
            *counts.entry(domain).or_default() += pods;
        }
    }
    counts
}

/// The `wanted` terms of existing pods that match the incoming pod, each with the existing pod's topology domain.
fn existing_terms_matching<'a>(
    cycle: &Cycle<'a>,
    wanted: fn(&PodTerm) -> bool,
) -> impl Iterator<Item = (&'a PodTerm, &'a str)> {
    let (cluster, shape) = (cycle.cluster, cycle.shape);
    cluster.groups.iter().flat_map(move |group| {
        let terms = group.shape.pod_terms.iter();
        terms.filter(move |term| wanted(term) && selects(cluster, term, &group.shape, shape)).flat_map(move |term| {
            group
                .nodes
                .iter()
                .filter_map(move |node| Some((term, cluster.nodes[*node].labels.get(&term.topology_key)?)))
        })
    })
}

/// Gets or inserts the entry for a topology key. A cluster has few keys, so a list is fast enough and keeps their
/// order.
fn by_key<'l, 'a, T: Default>(list: &'l mut Vec<(&'a str, T)>, key: &'a str) -> &'l mut T {
    match list.iter().position(|(own, _)| *own == key) {
        Some(position) => &mut list[position].1,
        None => &mut list.push_mut((key, T::default())).1,
    }
}
