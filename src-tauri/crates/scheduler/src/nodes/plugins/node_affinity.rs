//! The pod's node selector, and its required and preferred node affinity.

use qd_model::kubernetes::{NodeTerm, PodShape, any_term_matches};
use qd_model::{Operator, Requirement};

use crate::nodes::framework::{Alike, Cycle, State, normalised};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

/// True if the node matches the pod's node selector and required node affinity.
pub(in crate::nodes) fn accepts(shape: &PodShape, node: &Node) -> bool {
    shape.node_selector.matches(&node.labels)
        && any_term_matches(shape.required_nodes.as_deref(), node.name, &node.labels)
}

/// The nodes that the required affinity names with `matchFields`, if every term names some. kube-scheduler then filters
/// only those nodes.
pub(in crate::nodes) fn named_nodes(shape: &PodShape) -> Option<Vec<&str>> {
    let mut names = Vec::new();
    for term in shape.required_nodes.as_ref().filter(|terms| !terms.is_empty())? {
        let lists = || term.names.iter().filter(|requirement| requirement.operator == Operator::In);
        let listed = lists().next()?.values.iter().map(|name| &**name);
        names.extend(listed.filter(|name| lists().all(|list| list.holds_for(Some(name)))));
    }
    Some(names)
}

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    let weight = |node: &Node| -> i64 {
        let matching = cycle.shape.preferred_nodes.iter().filter(|(_, term)| term.matches(node.name, &node.labels));
        matching.map(|(weight, _)| weight).sum()
    };
    state.preferred_weights = cycle.cluster.nodes.iter().map(weight).collect();
}

pub(super) fn filter<'a>(cycle: &Cycle<'a>, _: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    let (shape, node) = (cycle.shape, cycle.original(node));
    reasons.extend(shape.node_selector.0.iter().filter_map(|wanted| unmet(wanted, node.labels.get(&wanted.key))));
    if !any_term_matches(shape.required_nodes.as_deref(), node.name, &node.labels) {
        let misses = shape.required_nodes.iter().flatten().map(|term| misses(term, node));
        let nearest = misses.filter(|misses| !misses.is_empty()).min_by_key(Vec::len);
        reasons.extend(nearest.unwrap_or_else(|| vec![Reason::EmptyNodeAffinity]));
    }
}

fn misses<'a>(term: &'a NodeTerm, node: &'a Node) -> Vec<Reason<'a>> {
    let labels = term.labels.0.iter().filter_map(|wanted| unmet(wanted, node.labels.get(&wanted.key)));
    labels.chain(term.names.iter().filter_map(|wanted| unmet(wanted, Some(node.name)))).collect()
}

fn unmet<'a>(wanted: &'a Requirement, found: Option<&'a str>) -> Option<Reason<'a>> {
    (!wanted.holds_for(found)).then_some(Reason::LabelMismatch { wanted, found })
}

pub(super) fn score(cycle: &Cycle, state: &State, nodes: &[Alike]) -> Option<Vec<i64>> {
    (!cycle.shape.preferred_nodes.is_empty()).then(|| normalised(&state.preferred_weights, nodes).collect())
}
