//! Runs a what-if from its list of changes to its report.

use qd_model::kubernetes::{Admission, NODE, POD};
use qd_model::{Incomplete, Object, Snapshot};

use super::changes::{ChangeError, NodeChange};
use super::report::NodeWhatIf;
use super::scenario::{ChangedWorkload, Scenario};
use super::simulation::Simulation;
use super::{enough_nodes, headroom};
use crate::nodes::cluster::Cluster;
use crate::nodes::node::Node;
use crate::nodes::workload::Workload;

/// Why a what-if has no outcome.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum WhatIfError {
    #[error(transparent)]
    Change(#[from] ChangeError),
    /// No total and no absence can be stated without every node and every pod.
    #[error(transparent)]
    Incomplete(#[from] Incomplete),
    #[error("There are no nodes to place pods on")]
    NoNodes,
}

/// Simulates `changes` on a snapshot. `workloads` must hold the full object of each workload that a change names.
/// `admission` is copied for each simulation, since counting the nodes that are needed takes several.
pub fn what_if(
    snapshot: &Snapshot,
    changes: &[NodeChange],
    workloads: &[Object],
    admission: &(impl Admission + Clone),
) -> Result<NodeWhatIf, WhatIfError> {
    if snapshot.list(NODE)?.is_empty() {
        return Err(WhatIfError::NoNodes);
    }
    snapshot.list(POD)?;
    let mut counts = changes.iter().filter_map(|change| match change {
        NodeChange::AddEnough { like } => Some(like),
        _ => None,
    });
    let like = counts.next();
    if counts.next().is_some() {
        return Err(ChangeError::SecondNodeCount.into());
    }
    let (before, nodes) = (Cluster::new(snapshot), Node::all_of(snapshot));
    let changed = ChangedWorkload::all(changes, workloads)?;
    let names;
    let mut scenario = Scenario::new(&nodes, changes)?;
    let chosen = |wanted: fn(&ChangedWorkload) -> bool| {
        changed.iter().filter(move |it| wanted(it)).filter_map(|it| Workload::new(snapshot, &it.object))
    };
    scenario.workloads = chosen(|workload| workload.is_edited).collect();

    let simulate = |scenario| Simulation::run(&before, scenario, Box::new(admission.clone()), !changes.is_empty());
    let mut answers = Vec::new();
    let mut simulation = match like {
        None => simulate(scenario),
        Some(like) => {
            let model = scenario.model(like, &nodes)?;
            names = enough_nodes::unused_names(nodes.iter().chain(&scenario.nodes));
            let (simulation, answer) = enough_nodes::search(&scenario, &model, &names, simulate);
            answers.push(answer);
            simulation
        }
    };
    answers.extend(chosen(|workload| workload.fills).map(|workload| headroom::fill(&mut simulation, workload)));
    simulation.notes.extend(changed.iter().flat_map(|workload| workload.notes.iter().cloned()));
    Ok(NodeWhatIf::new(&before, simulation, answers))
}
