//! A finished simulation, as the What-if page and the Drain and Scale dialogs show it.

use qd_model::wording::counted;
use qd_model::{Health, Key, Note};
use serde::Serialize;
use specta::Type;

use super::availability::{Harm, WorkloadEffect};
use super::changes::NodeChange;
use super::loads::NodeLoad;
use super::record::{Cause, PodFate, Pods, Record, total};
use super::simulation::Simulation;
use crate::nodes::cluster::Cluster;
use crate::nodes::{earned, notes, to_u32};

const LISTED_PODS: usize = 200;
const LISTED_WORKLOADS: usize = 50;
const LISTED_NODES: usize = 120;

/// One row of a what-if: an existing pod that is affected, or a group of new ones.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PodMove {
    pub namespace: String,
    pub name: String,
    /// `None` for pods that do not exist yet.
    pub key: Option<Key>,
    /// How many pods the row stands for.
    pub pods: u32,
    pub fate: PodFate,
    pub from: Option<String>,
    pub to: Option<String>,
    pub reason: String,
}

/// The answer to a change that asks for a number.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct WhatIfAnswer {
    /// How many more replicas fit, or how many nodes are needed.
    pub number: u32,
    pub health: Health,
    pub headline: String,
    /// Sentences on what decides the number.
    pub details: Vec<String>,
    /// The real change that the answer comes to, if there is one.
    pub change: Option<NodeChange>,
}

/// The effect of a list of changes on pods, workloads and nodes. Long lists are cut; the sentences count everything.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct NodeWhatIf {
    /// What happens to the pods.
    pub headline: String,
    /// What that does to their workloads. Empty if none is harmed.
    pub harm: String,
    pub health: Health,
    pub answers: Vec<WhatIfAnswer>,
    pub workloads: Vec<WorkloadEffect>,
    pub moves: Vec<PodMove>,
    pub nodes: Vec<NodeLoad>,
    pub notes: Vec<Note>,
    pub unlisted_workloads: u32,
    pub unlisted_moves: u32,
    pub unlisted_nodes: u32,
}

impl NodeWhatIf {
    pub(super) fn new(before: &Cluster, mut simulation: Simulation, mut answers: Vec<WhatIfAnswer>) -> Self {
        let mut notes = simulation.take_notes();
        answers.iter_mut().for_each(|answer| answer.health = earned(answer.health, &notes));
        notes.extend(notes::for_other_scheduler(before.snapshot));
        notes.push(notes::not_modelled());
        let mut workloads = simulation.workload_effects();
        let Simulation { cluster, records, scenario, .. } = &simulation;
        let mut records: Vec<_> = records.iter().filter(|record| record.is_effect()).collect();
        records.sort_by_key(|record| {
            (record.fate, record.cause != Cause::Preempted, &record.meta().namespace, &record.meta().name, record.to)
        });
        let health = workloads.iter().map(|workload| workload.health).fold(health(&records), Health::min);
        let mut nodes = NodeLoad::all(before, cluster, &scenario.lost);
        Self {
            headline: headline(&records),
            harm: harm(&workloads),
            health: earned(health, &notes),
            answers,
            moves: records.iter().take(LISTED_PODS).map(|record| row(record, cluster)).collect(),
            unlisted_moves: to_u32(records.len().saturating_sub(LISTED_PODS)),
            unlisted_workloads: cut(&mut workloads, LISTED_WORKLOADS),
            unlisted_nodes: cut(&mut nodes, LISTED_NODES),
            workloads,
            nodes,
            notes,
        }
    }
}

/// Keeps the first `limit` items, and returns how many went.
fn cut<T>(list: &mut Vec<T>, limit: usize) -> u32 {
    to_u32(list.drain(list.len().min(limit)..).count())
}

fn row(record: &Record, cluster: &Cluster) -> PodMove {
    PodMove {
        namespace: record.meta().namespace.to_string(),
        name: record.name(),
        key: record.entry().map(|entry| entry.key.clone()),
        pods: record.count(),
        fate: record.fate,
        from: if let Pods::Stored((_, pod)) = record.pods { pod.node.as_deref().map(str::to_owned) } else { None },
        to: record.to.map(|node| cluster.nodes[node].name.to_owned()),
        reason: record.reason.to_string(),
    }
}

/// `records` are sorted by fate.
fn headline(records: &[&Record]) -> String {
    let parts = records.chunk_by(|a, b| a.fate == b.fate).map(|same| {
        let what = match same[0].fate {
            PodFate::Pending => "would not fit",
            PodFate::Refused => "would be refused",
            PodFate::Lost => "would be lost",
            PodFate::Stuck => "would not be replaced",
            PodFate::Held => "would hold up the drain",
            PodFate::Stranded => "could not restart in place",
            PodFate::Returns => "would start again in place",
            PodFate::Moves => "would move",
            PodFate::Starts => "would start",
            PodFate::Stops => "would stop",
        };
        format!("{} {what}", counted(total(same.iter().copied()), "pod"))
    });
    if records.is_empty() { "No pod would move".to_owned() } else { parts.collect::<Vec<_>>().join(", ") }
}

fn health(records: &[&Record]) -> Health {
    match records.first().map(|record| record.fate) {
        Some(PodFate::Pending | PodFate::Refused | PodFate::Lost | PodFate::Stuck) => Health::Failing,
        Some(PodFate::Held | PodFate::Stranded | PodFate::Returns) => Health::Warning,
        _ if records.iter().any(|record| matches!(record.cause, Cause::Preempted | Cause::Unselected)) => {
            Health::Warning
        }
        _ => Health::Healthy,
    }
}

/// `workloads` are sorted by harm.
fn harm(workloads: &[WorkloadEffect]) -> String {
    let parts = workloads.chunk_by(|a, b| a.harm == b.harm).enumerate().map(|(position, same)| {
        let budget = if same.len() == 1 { "its budget" } else { "their budgets" };
        let what = match same[0].harm {
            Harm::Down => "fall to zero".to_owned(),
            Harm::BelowBudget => format!("stay below {budget}"),
            Harm::DownForAWhile => "be at zero for a while".to_owned(),
            Harm::BelowBudgetForAWhile => format!("be below {budget} for a while"),
            Harm::Short => "run short".to_owned(),
        };
        let who = if position == 0 { counted(same.len(), "workload") } else { same.len().to_string() };
        format!("{who} would {what}")
    });
    let sentence = parts.collect::<Vec<_>>().join(", ");
    if sentence.is_empty() { sentence } else { sentence + "." }
}
