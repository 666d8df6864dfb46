//! The nodes that have room for a pod, kept in order so that each replica costs far less than a pass over all nodes.
//!
//! Some scores depend on the other feasible nodes, so no single order lasts. But nodes that agree in all that those
//! plugins read get the same score from them, and there are few such classes. Within a class, the order is by the
//! remaining scores, which change only for the node that gets a pod.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::filtering::passes;
use super::framework::{Alike, Cycle, Score, Stage, State};
use super::plugins::SCORE_PLUGINS;
use super::tally::Purpose;

/// All that the topology filters and the relative scores read of a node.
type Signature = Rc<[Option<i64>]>;

/// A node's absolute scores, and its index.
type Rank = (Reverse<i64>, usize);

/// The nodes that pass the filters of [`Stage::Node`] and [`Stage::Room`], by class.
pub(super) struct Shortlist {
    classes: FxHashMap<Signature, BTreeSet<Rank>>,
    /// By node.
    places: Vec<Option<(Signature, Rank)>>,
    /// Where a node's signature is put together. Most nodes find theirs among the classes.
    scratch: Vec<Option<i64>>,
}

impl Shortlist {
    /// With no node in it.
    pub fn new(nodes: usize) -> Self {
        Self { classes: FxHashMap::default(), places: vec![None; nodes], scratch: Vec::new() }
    }

    pub fn classes(&self) -> usize {
        self.classes.len()
    }

    /// Takes a new look at a node that passes [`Stage::Node`], after its pods have changed.
    pub fn update(&mut self, cycle: &Cycle, state: &mut State, index: usize) {
        if let Some((signature, rank)) = self.places[index].take()
            && let Some(class) = self.classes.get_mut(&signature)
            && class.remove(&rank)
            && class.is_empty()
        {
            self.classes.remove(&signature);
        }
        let node = &cycle.cluster.nodes[index];
        if !passes(cycle, state, node, &[Stage::Room]) {
            return;
        }
        let scores = SCORE_PLUGINS.iter().filter_map(|plugin| match plugin.score {
            Score::Absolute(score) => Some(score(cycle, state, node)? * plugin.weight),
            Score::Relative(_) => None,
        });
        let rank = (Reverse(scores.sum()), index);
        let tallies = state.tallies.iter().filter(|tally| tally.purpose != Purpose::Room).map(|tally| {
            // The count of a shared domain changes with other nodes, so the domain itself stands for it.
            if tally.domains.are_single_nodes {
                tally.at(index)
            } else {
                tally.domains.of_node[index].map(|it| it as i64)
            }
        });
        let apart = (!node.nominees.is_empty()).then_some(index as i64);
        let fixed = [apart, Some(state.untolerated_taints[index]), Some(state.preferred_weights[index])];
        self.scratch.clear();
        self.scratch.extend(tallies.chain(fixed));
        let known = self.classes.get_key_value(&*self.scratch).map(|(signature, _)| signature.clone());
        let signature = known.unwrap_or_else(|| Signature::from(&*self.scratch));
        self.classes.entry(signature.clone()).or_default().insert(rank);
        self.places[index] = Some((signature, rank));
    }

    /// The classes that pass every filter.
    fn feasible(&self, cycle: &Cycle, state: &mut State) -> impl Iterator<Item = (&BTreeSet<Rank>, Rank)> {
        let classes = self.classes.values().filter_map(|class| Some((class, *class.first()?)));
        classes.filter(move |(_, (_, node))| passes(cycle, state, &cycle.cluster.nodes[*node], &[Stage::Topology]))
    }

    /// Every node that passes all filters, in no order.
    pub fn nodes(&self, cycle: &Cycle, state: &mut State) -> Vec<usize> {
        self.feasible(cycle, state).flat_map(|(class, _)| class).map(|(_, node)| *node).collect()
    }

    /// The node with the highest total, and the first by name among equals.
    pub fn best(&self, cycle: &Cycle, state: &mut State) -> Option<usize> {
        let feasible = self.feasible(cycle, state);
        let (mut totals, alike): (Vec<_>, Vec<_>) =
            feasible.map(|(class, (Reverse(own), node))| (own, Alike { node, count: class.len() })).unzip();
        for plugin in SCORE_PLUGINS.iter().filter(|_| alike.len() > 1) {
            if let Score::Relative(score) = plugin.score {
                let scores = score(cycle, state, &alike).unwrap_or_default();
                totals.iter_mut().zip(scores).for_each(|(total, score)| *total += score * plugin.weight);
            }
        }
        totals.into_iter().zip(alike).map(|(total, it)| (Reverse(total), it.node)).min().map(|(_, node)| node)
    }
}
