//! Pod affinity and anti-affinity: the terms of the incoming pod, and those of existing pods that match it.

use qd_model::kubernetes::{PodShape, PodTerm};

use crate::nodes::cluster::Cluster;
use crate::nodes::framework::{Alike, Cycle, MAX_SCORE, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;
use crate::nodes::tally::{Purpose, Tally};

/// The score weight of an existing pod's required affinity term: kube-scheduler's `hardPodAffinityWeight`.
const REQUIRED_WEIGHT: i64 = 1;

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    prepare_own_terms(cycle, state);
    prepare_terms_of_others(cycle, state);
}

fn prepare_own_terms(cycle: &Cycle, state: &mut State) {
    let (cluster, shape) = (cycle.cluster, cycle.shape);
    // An existing pod counts for the required affinity only if it matches all the terms.
    let matches_all_terms = |other: &PodShape| {
        let mut required = shape.pod_terms.iter().filter(|term| term.weight.is_none() && !term.repels);
        required.all(|term| selects(cluster, term, shape, other))
    };

    for (position, term) in shape.pod_terms.iter().enumerate() {
        let tally = |purpose| Tally::new(purpose, cluster.domains(&term.topology_key));
        let matches = |other: &PodShape| selects(cluster, term, shape, other);
        if let Some(weight) = term.weight {
            let pods = state.tally(cycle, tally(Purpose::Score), |other| i64::from(matches(other)) * weight);
            state.affinity_weights.push((pods, sign(term)));
        } else if term.repels {
            let pods = state.tally(cycle, tally(Purpose::Topology), matches);
            state.anti_affinity.push((position, pods));
        } else {
            let pods = state.tally(cycle, tally(Purpose::Topology), matches_all_terms);
            state.affinity.push((position, pods));
        }
    }
    state.matches_own_affinity = matches_all_terms(shape);
}

/// The terms of other pods that match the incoming one. Its own replicas are among those pods once they are placed.
fn prepare_terms_of_others(cycle: &Cycle, state: &mut State) {
    let (cluster, shape) = (cycle.cluster, cycle.shape);
    let groups = cluster.groups.iter().enumerate().map(|(group, it)| (Some(group), &*it.pod.shape));
    let mut seen: Vec<&PodTerm> = Vec::new();
    for (group, owner) in groups.chain([(None, shape)]) {
        for (position, term) in owner.pod_terms.iter().enumerate() {
            if !selects(cluster, term, owner, shape) || seen.iter().any(|other| count_together(other, term)) {
                continue;
            }
            seen.push(term);
            let weigh = |other: &PodShape| -> i64 {
                let terms =
                    other.pod_terms.iter().filter(|it| count_together(it, term) && selects(cluster, it, other, shape));
                terms.map(|it| it.weight.unwrap_or(REQUIRED_WEIGHT)).sum()
            };
            let domains = cluster.domains(&term.topology_key);
            if forbids(term) {
                let pods = state.tally(cycle, Tally::new(Purpose::Topology, domains), weigh);
                state.existing_anti_affinity.push((group, position, pods));
            } else {
                let pods = state.tally(cycle, Tally::new(Purpose::Score, domains), weigh);
                state.affinity_weights.push((pods, sign(term)));
            }
        }
    }
}

fn forbids(term: &PodTerm) -> bool {
    term.repels && term.weight.is_none()
}

fn sign(term: &PodTerm) -> i64 {
    if term.repels { -1 } else { 1 }
}

/// Whether two terms share a tally. Those that forbid are kept apart by selector, since a reason names it.
fn count_together(one: &PodTerm, other: &PodTerm) -> bool {
    (one.repels, forbids(one), &one.topology_key) == (other.repels, forbids(other), &other.topology_key)
        && (!forbids(one) || one.selector == other.selector)
}

pub(super) fn filter_affinity<'a>(cycle: &Cycle<'a>, state: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    // The first of a group of pods with affinity to each other may go anywhere, or none could ever start.
    let is_first =
        || state.matches_own_affinity && state.affinity.iter().all(|(_, pods)| state.tallies[*pods].is_empty());
    let mut terms = state.affinity.iter();
    let unmet = terms.find(|(_, pods)| !state.tallies[*pods].at(node.index).is_some_and(|pods| pods > 0 || is_first()));
    reasons.extend(unmet.map(|(position, _)| {
        let term = &cycle.shape.pod_terms[*position];
        Reason::PodAffinity { term, domain: cycle.original(node).labels.get(&term.topology_key) }
    }));
}

pub(super) fn filter_anti_affinity<'a>(cycle: &Cycle<'a>, state: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    reasons.extend(state.anti_affinity.iter().find_map(|&(position, pods)| {
        let pods = state.tallies[pods].at(node.index).filter(|pods| *pods > 0)?;
        let term = &cycle.shape.pod_terms[position];
        Some(Reason::PodAntiAffinity { term, domain: cycle.original(node).labels.get(&term.topology_key)?, pods })
    }));
}

pub(super) fn filter_existing_anti_affinity<'a>(
    cycle: &Cycle<'a>,
    state: &State,
    node: &Node,
    reasons: &mut Vec<Reason<'a>>,
) {
    reasons.extend(state.existing_anti_affinity.iter().find_map(|&(group, position, pods)| {
        state.tallies[pods].at(node.index).filter(|pods| *pods > 0)?;
        let term = &group.map_or(cycle.shape, |group| &cycle.cluster.groups[group].pod.shape).pod_terms[position];
        Some(Reason::ExistingPodAntiAffinity { term, domain: cycle.original(node).labels.get(&term.topology_key)? })
    }));
}

pub(super) fn score(_: &Cycle, state: &State, nodes: &[Alike]) -> Option<Vec<i64>> {
    let weights = || state.affinity_weights.iter().map(|(pods, sign)| (&state.tallies[*pods], sign));
    if weights().all(|(tally, _)| tally.is_empty()) {
        return None;
    }
    let sum = |it: &Alike| weights().filter_map(|(tally, sign)| Some(tally.at(it.node)? * sign)).sum();
    let sums: Vec<i64> = nodes.iter().map(sum).collect();
    let (least, most) = (*sums.iter().min()?, *sums.iter().max()?);
    let range = (most - least).max(1) as f64;
    Some(sums.into_iter().map(|sum| (MAX_SCORE as f64 * ((sum - least) as f64 / range)) as i64).collect())
}

/// True if a term of the pod `owner` matches the pod `other`.
fn selects(cluster: &Cluster, term: &PodTerm, owner: &PodShape, other: &PodShape) -> bool {
    let in_scope = match &term.namespace_selector {
        None if term.namespaces.is_empty() => other.namespace == owner.namespace,
        _ if term.namespaces.contains(&other.namespace) => true,
        None => false,
        Some(selector) => selector.0.iter().all(|it| it.holds_for(cluster.namespace_label(&other.namespace, &it.key))),
    };
    in_scope && term.selector.as_ref().is_some_and(|selector| selector.matches(&other.labels))
}
