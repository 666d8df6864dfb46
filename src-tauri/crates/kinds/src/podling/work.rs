//! What the rows and detail panes of pods and tasks have in common.

use std::collections::HashMap;
use std::sync::Arc;

use qd_model::podling::{ContainerPort, NODE, Node, POD, Process, TASK, WorkSummary};
use qd_model::{Cell, Entry, Health, Model, Row, Snapshot, Stated};

use super::cells::{status, time};

/// The kinds that the rules of a pod or a task look up.
pub(super) const READS: &[&str] = &[NODE, POD, TASK];

/// The fields that say how a pod or a task is doing.
pub(super) struct Progress<'a> {
    pub status: &'a str,
    pub node_id: &'a str,
    pub scheduling_error: &'a str,
    /// What its worker reported, if anything.
    pub report: [&'a str; 2],
}

impl Progress<'_> {
    /// The status cell, and the row's problem if it has one.
    pub fn status(&self) -> (Cell, Option<String>) {
        // The master tries to place work only once, while it creates it.
        if self.status == "pending" && self.node_id.is_empty() {
            let why = self.scheduling_error.stated().unwrap_or("no node qualified");
            let problem = format!("Unplaced: {why}. Podling never tries again.");
            return (Cell::status(Health::Failing, "unplaced"), Some(problem));
        }
        let report = Cell::joined(self.report).as_text().stated().map(str::to_owned);
        match self.status {
            "scheduled" if report.is_some() => (Cell::status(Health::Warning, "scheduled"), report),
            "failed" => (status("failed"), report),
            word => (status(word), None),
        }
    }
}

/// The entries' rows, with a link to the node in place of its id in `column`. `None` until all nodes are known.
pub(super) fn rows_with_nodes<M: Model<Summary = WorkSummary>>(
    entries: &[Arc<Entry>],
    column: usize,
    snapshot: &Snapshot,
) -> Option<Vec<Row>> {
    let nodes: HashMap<_, _> = snapshot.summaries::<Node>().ok()?.map(|(_, node)| (&*node.node_id, node)).collect();
    let row = |entry: &Arc<Entry>| {
        let mut row = entry.row.clone();
        if let Some(id) = entry.summary::<M>().and_then(|work| work.node_id.stated()) {
            row.cells[column] = match nodes.get(id) {
                Some(node) => Cell::link(node.address(), NODE, id.into()),
                None => Cell::text(format!("{id} (gone)")),
            };
        }
        row
    };
    Some(entries.iter().map(row).collect())
}

pub(super) fn times(started_at: &str, finished_at: &str) -> [(&'static str, Cell); 2] {
    [("Started", time(started_at)), ("Finished", time(finished_at))]
}

/// The ports, and the names of the environment's variables.
pub(super) fn process_facts(process: Process) -> [(&'static str, Cell); 2] {
    let port = |port: &ContainerPort| match port.host_port {
        0 => port.container_port.to_string(),
        on_host => format!("{on_host} → {}", port.container_port),
    };
    [("Ports", Cell::joined(process.ports.iter().map(port))), ("Environment", Cell::joined(process.env.keys()))]
}
