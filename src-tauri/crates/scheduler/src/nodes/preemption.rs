//! kube-scheduler's DefaultPreemption: the pods to evict from each node, and the node on which that does least harm.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::mem;

use rustc_hash::FxHashMap;

use super::cluster::Cluster;
use super::filtering::{self, ALL_STAGES, passes};
use super::framework::{Cycle, Stage, State};
use super::node::Node;
use super::resident::Resident;
use super::tally::Purpose;
use super::trial::Trial;

/// kube-scheduler stops looking once it has this many candidates, or a tenth of the nodes if that is more.
const MIN_CANDIDATES: usize = 100;

/// What evicting a node's victims costs. The fields are upstream's tie-breaks, in order, and less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Harm {
    budget_violations: usize,
    highest_priority: i64,
    /// Each priority is first raised by 2³¹, so that another victim never lowers the sum.
    priority_sum: i128,
    victims: usize,
    /// Of the longest-running victim with the highest priority.
    started: Reverse<u32>,
}

/// A node on which the pod fits once the victims are gone.
#[derive(Clone)]
struct Candidate {
    harm: Harm,
    /// Positions among the node's residents, the most important first.
    victims: Vec<usize>,
    /// True if a pod that is spared is as important as a victim.
    has_equals: bool,
}

/// Why the real scheduler may evict other pods than the preview.
#[derive(Clone, Copy, Default)]
pub(super) struct Chance {
    /// It draws lots between nodes or pods that are equal in every respect that it weighs.
    pub tied: bool,
    /// It looks at only some of the candidate nodes, from a random start.
    pub sampled: bool,
}

/// The node to make room on.
pub(super) struct Choice {
    pub node: usize,
    /// Positions among the node's residents, the most important first.
    pub victims: Vec<usize>,
    pub chance: Chance,
}

/// The dry runs for one pod, which hold for its next replica on every node that has not changed.
pub(super) struct Candidates {
    by_node: Vec<Option<Candidate>>,
    ranked: BTreeSet<(Harm, usize)>,
    /// The nodes whose dry run is out of date.
    stale: Vec<usize>,
    /// The nodes with a possible victim that a topology filter counts. Their dry run depends on other nodes too.
    entangled: BTreeSet<usize>,
    /// By budget: the nodes whose dry run relied on its having room.
    relying: FxHashMap<usize, Vec<usize>>,
    /// How much of `Disruptions::tightened` has been taken into account.
    budgets_seen: usize,
    potential_nodes: usize,
}

impl Candidates {
    /// `nodes` are those that pass the filters of [`Stage::Node`], which no eviction can satisfy.
    pub fn new(cluster: &Cluster, priority: i64, mut nodes: Vec<usize>) -> Self {
        if cluster.groups.iter().all(|group| group.priority >= priority) {
            nodes.clear();
        }
        Self {
            by_node: vec![None; cluster.nodes.len()],
            ranked: BTreeSet::new(),
            potential_nodes: nodes.len(),
            stale: nodes,
            entangled: BTreeSet::new(),
            relying: FxHashMap::default(),
            budgets_seen: cluster.disruptions.tightened.len(),
        }
    }

    /// Notes that the pods of a node have changed.
    pub fn forget(&mut self, node: usize) {
        self.stale.push(node);
    }

    /// The least harmful candidate, and the first by name among equals. Adds the pods that it looks at to `effort`.
    pub fn choose(&mut self, cycle: &Cycle, state: &mut State, effort: &mut usize) -> Option<Choice> {
        let cluster = cycle.cluster;
        let mut stale = mem::take(&mut self.stale);
        stale.extend(mem::take(&mut self.entangled));
        for budget in &cluster.disruptions.tightened[self.budgets_seen..] {
            stale.extend(self.relying.remove(budget).unwrap_or_default());
        }
        self.budgets_seen = cluster.disruptions.tightened.len();
        stale.sort_unstable();
        stale.dedup();
        for node in stale {
            *effort += 1 + cluster.nodes[node].residents.len();
            self.update(cycle, state, &cluster.nodes[node]);
        }

        let mut possible = self.ranked.iter().filter(|(_, node)| {
            *effort += 1;
            self.entangled.contains(node) || passes(cycle, state, &cluster.nodes[*node], &[Stage::Topology])
        });
        let &(harm, node) = possible.next()?;
        let Candidate { victims, has_equals, .. } = self.by_node[node].clone()?;
        let chance = Chance {
            tied: has_equals || possible.next().is_some_and(|(other, _)| *other == harm),
            // It keeps looking for as long as every candidate violates a budget.
            sampled: harm.budget_violations == 0 && self.ranked.len() > MIN_CANDIDATES.max(self.potential_nodes / 10),
        };
        Some(Choice { node, victims, chance })
    }

    fn update(&mut self, cycle: &Cycle, state: &mut State, node: &Node) {
        if let Some(old) = self.by_node[node.index].take() {
            self.ranked.remove(&(old.harm, node.index));
        }
        let cluster = cycle.cluster;
        let mut is_entangled = false;
        for group in node.residents.iter().map(|it| it.group).filter(|it| cluster.groups[*it].priority < state.priority)
        {
            is_entangled |= state.tallies.affects(group, Purpose::Topology);
            for budget in cluster.budgets_of(group).iter().filter(|budget| cluster.disruptions.left(**budget) > 0) {
                self.relying.entry(*budget).or_default().push(node.index);
            }
        }
        let candidate = if is_entangled {
            self.entangled.insert(node.index);
            with_all_filters(cycle, state, node)
        } else {
            dry_run(cycle, state, node, &[Stage::Room])
        };
        self.ranked.extend(candidate.as_ref().map(|it| (it.harm, node.index)));
        self.by_node[node.index] = candidate;
    }
}

/// The victims on the one node that a pod may go to.
pub(super) fn on_node(cycle: &Cycle, state: &mut State, node: &Node) -> Option<Choice> {
    let Candidate { victims, has_equals, .. } = with_all_filters(cycle, state, node)?;
    Some(Choice { node: node.index, victims, chance: Chance { tied: has_equals, sampled: false } })
}

fn with_all_filters(cycle: &Cycle, state: &mut State, node: &Node) -> Option<Candidate> {
    let is_resolvable = filtering::verdict(cycle, state, node, ALL_STAGES).is_resolvable(node);
    is_resolvable.then(|| dry_run(cycle, state, node, ALL_STAGES))?
}

/// Takes every pod of lower priority off a copy of the node, and then puts back each that still leaves room: first
/// those whose eviction would violate a budget, and the more important before the less.
fn dry_run(cycle: &Cycle, state: &mut State, node: &Node, stages: &[Stage]) -> Option<Candidate> {
    let groups = &cycle.cluster.groups;
    let importance = |resident: &Resident| (Reverse(groups[resident.group].priority), resident.started);
    let residents = node.residents.iter().enumerate().filter(|(_, it)| groups[it.group].priority < state.priority);
    let mut lower = Vec::with_capacity(node.residents.len());
    lower.extend(residents.map(|(position, it)| (importance(it), position, it.group)));
    if lower.is_empty() {
        return None;
    }
    let mut trial = Trial::new(cycle, state, node, stages);
    lower.iter().rev().for_each(|&(_, position, _)| trial.take(state, position));
    if !trial.passes(state) {
        lower.iter().for_each(|&(_, position, _)| trial.restore_tallies(state, position));
        return None;
    }

    lower.sort_unstable();
    let violates = violations(cycle.cluster, lower.iter().map(|(.., group)| *group));
    let (mut victims, mut budget_violations) = (Vec::new(), 0);
    for round in [true, false] {
        for (&pod @ (_, position, _), _) in lower.iter().zip(&violates).filter(|(_, it)| **it == round) {
            if !trial.put_back(state, position) {
                budget_violations += usize::from(round);
                victims.push(pod);
            }
        }
    }
    victims.iter().for_each(|&(_, position, _)| trial.restore_tallies(state, position));

    victims.sort_unstable();
    let &((Reverse(highest_priority), started), ..) = victims.first()?;
    let priority_sum = victims.iter().map(|((Reverse(priority), _), ..)| i128::from(*priority) + (1 << 31)).sum();
    let is_victim = |pod| victims.binary_search(pod).is_ok();
    Some(Candidate {
        harm: Harm {
            budget_violations,
            highest_priority,
            priority_sum,
            victims: victims.len(),
            started: Reverse(started),
        },
        has_equals: lower.windows(2).any(|pair| pair[0].0 == pair[1].0 && is_victim(&pair[0]) != is_victim(&pair[1])),
        victims: victims.iter().map(|(_, position, _)| *position).collect(),
    })
}

/// For each pod, whether evicting it and all those before it would violate one of its budgets.
fn violations(cluster: &Cluster, groups: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut used: Vec<usize> = Vec::new();
    let violates = |group| {
        let budgets = cluster.budgets_of(group);
        used.extend(budgets);
        budgets.iter().any(|it| used.iter().filter(|other| *other == it).count() as i64 > cluster.disruptions.left(*it))
    };
    groups.map(violates).collect()
}
