//! The fewest nodes of one sort that place the pending pods.

use qd_model::Health;
use qd_model::kubernetes::Resources;
use qd_model::wording::counted;
use rustc_hash::FxHashSet;

use super::record::{Cause, PodFate, Record, total};
use super::report::WhatIfAnswer;
use super::scenario::Scenario;
use super::simulation::Simulation;
use crate::nodes::node::Node;
use crate::nodes::to_u32;

/// As many nodes as Kubernetes supports in one cluster.
const MAX_NEW_NODES: usize = 5000;

/// Names for new nodes, none of which is taken.
pub(super) fn unused_names<'n, 's: 'n>(nodes: impl Iterator<Item = &'n Node<'s>>) -> Vec<String> {
    let taken: FxHashSet<_> = nodes.map(|node| node.name).collect();
    (1..).map(|number| format!("new-{number}")).filter(|name| !taken.contains(&**name)).take(MAX_NEW_NODES).collect()
}

/// Simulates the scenario with more and more nodes like `model`. Returns the simulation with the fewest that leave no
/// more pods waiting than a node for each pod does.
pub(super) fn search<'s>(
    scenario: &Scenario<'s>,
    model: &Node<'s>,
    names: &'s [String],
    simulate: impl Fn(Scenario<'s>) -> Simulation<'s>,
) -> (Simulation<'s>, WhatIfAnswer) {
    let with = |nodes: usize| {
        let mut scenario = scenario.clone();
        scenario.add(names[..nodes].iter().map(String::as_str), model);
        simulate(scenario)
    };
    let without = with(0);
    let waiting = waiting(&without);
    if waiting == 0 {
        let headline = "No pod is pending, so no node is needed".to_owned();
        return (without, WhatIfAnswer { number: 0, health: Health::Healthy, headline, details: vec![], change: None });
    }
    // One node stays empty, so that it shows why the remaining pods do not take it.
    let most = (waiting as usize + 1).min(names.len());
    let ample = with(most);
    let hopeless = self::waiting(&ample);
    let daemons = ample.cluster.node_named(&names[0]).and_then(|node| ample.daemon_loads.get(&node)).cloned();

    let (mut too_few, mut enough, mut best) = (0, most, None);
    if hopeless >= waiting {
        (enough, best) = (0, Some(without));
    }
    // Start from an estimate and take growing steps, since each try is a whole simulation.
    let (mut next, mut step) = (estimate(&ample, model, &daemons), 1);
    while enough > too_few + 1 {
        let nodes = if next > too_few && next < enough { next } else { too_few.midpoint(enough) };
        let simulation = with(nodes);
        if self::waiting(&simulation) <= hopeless {
            (enough, best, next) = (nodes, Some(simulation), nodes.saturating_sub(step));
        } else {
            (too_few, next) = (nodes, nodes + step);
        }
        step *= 2;
    }
    let mut best = best.unwrap_or_else(|| with(most));
    name_the_hopeless(&mut best, &ample);
    let outcome = Outcome { nodes: enough, waiting, hopeless, is_capped: most == names.len() };
    (best, outcome.answer(model.name, daemons))
}

/// How many pods want a node, or hold up a drain for want of one.
fn waiting(simulation: &Simulation) -> u64 {
    total(simulation.records.iter().filter(|record| is_waiting(record)))
}

fn is_waiting(record: &Record) -> bool {
    matches!(record.fate, PodFate::Pending | PodFate::Held) && record.cause != Cause::NewNode
}

/// How many nodes it takes to hold what the ample simulation put on new ones, if nothing were wasted.
fn estimate(ample: &Simulation, model: &Node, daemons: &Option<(i64, Resources)>) -> usize {
    let (own_pods, own) = daemons.clone().unwrap_or_default();
    let added = || ample.scenario.added.iter().filter_map(|(name, _)| ample.cluster.node_named(name));
    let share = |used: &dyn Fn(&Node) -> i64, own: i64, capacity: i64| {
        let used: i128 = added().map(|node| i128::from((used(&ample.cluster.nodes[node]) - own).max(0))).sum();
        (used as f64 / capacity.saturating_sub(own).max(1) as f64).ceil() as usize
    };
    let resources = model.summary.allocatable.iter();
    let resources = resources.map(|(name, capacity)| share(&|node| node.requested.get(name), own.get(name), capacity));
    resources.chain([share(&|node| node.pods, own_pods, model.summary.max_pods)]).max().unwrap_or(0).max(1)
}

/// Lists the pods that stay pending, each with what keeps it off an empty new node.
fn name_the_hopeless<'s>(best: &mut Simulation<'s>, ample: &Simulation<'s>) {
    let is_pending = |record: &Record| is_waiting(record) && record.fate == PodFate::Pending;
    let hopeless = ample.records.iter().filter(|record| is_pending(record));
    best.records.retain(|record| !is_pending(record));
    best.records.extend(hopeless.map(|record| Record { cause: Cause::Hopeless, ..record.clone() }));
}

struct Outcome {
    nodes: usize,
    waiting: u64,
    hopeless: u64,
    /// Whether more pods wait than there may be new nodes, so that the hopeless ones may just be too many.
    is_capped: bool,
}

impl Outcome {
    fn answer(self, like: &str, daemons: Option<(i64, Resources)>) -> WhatIfAnswer {
        let Self { nodes, waiting, hopeless, is_capped } = self;
        let (sort, pods) = (format!("{} like {like}", counted(nodes, "node")), counted(waiting, "pending pod"));
        let (health, headline) = match (nodes, hopeless) {
            (0, _) => (Health::Failing, format!("No number of nodes like {like} would place the {pods}")),
            (_, 0) if waiting == 1 => (Health::Healthy, format!("{sort} would place the pending pod")),
            (_, 0) => (Health::Healthy, format!("{sort} would place all {pods}")),
            _ => (Health::Warning, format!("{sort} would place {} of {pods}", waiting - hopeless)),
        };
        let rest = (nodes > 0 && hopeless > 0).then(|| match is_capped {
            true => format!("Even {MAX_NEW_NODES} such nodes would leave {}.", counted(hopeless, "pod")),
            false => format!("No number of them would help the other {}, listed below.", counted(hopeless, "pod")),
        });
        let daemons = daemons.filter(|(pods, _)| *pods > 0).map(|(pods, requests)| {
            let (cpu, memory) = (Resources::show("cpu", requests.cpu), Resources::show("memory", requests.memory));
            format!("Each gives {cpu} CPU and {memory} of memory to {}.", counted(pods, "daemon pod"))
        });
        let details = rest.into_iter().chain(daemons).collect();
        WhatIfAnswer { number: to_u32(nodes), health, headline, details, change: None }
    }
}
