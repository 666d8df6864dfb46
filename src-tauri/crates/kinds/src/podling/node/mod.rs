//! Nodes. A prune, which concerns the whole master, is planned as an action on this kind.

mod form;
mod plan;
mod rules;

use std::ops::Range;
use std::sync::Arc;

use qd_model::podling::{Amounts, Load, NODE, Node, POD, Pod, Registration, SERVICE, TASK, Task, loads};
use qd_model::{Action, Cell, Column, Entry, Health, Report, Row, Snapshot, show_bytes, show_cpu};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::schema::crd::schema;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::cells::{status, time};

/// The cells that add up a node's pods and tasks.
const LOAD_CELLS: Range<usize> = 2..6;

pub(super) struct NodeKind;

impl Kind for NodeKind {
    type Model = Node;
    type Api = ();
    const AREA: Area = Area::Cluster;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[NODE, POD, TASK];
    const ROW_READS: &[&str] = &[POD, TASK];
    const PLAN_READS: &[&str] = &[NODE, POD, TASK, SERVICE];

    fn columns() -> Vec<Column> {
        let shown = [
            Column::text("Status"),
            Column::number("Port"),
            Column::text("CPU"),
            Column::text("Memory"),
            Column::number("Pods"),
            Column::number("Tasks"),
        ];
        shown.into_iter().chain([Column::text("Heartbeat"), Column::wide("ID").optional()]).collect()
    }

    fn row(node: &Node) -> Row {
        row(node, &Load::default())
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        let Ok(loads) = loads(snapshot) else {
            let unloaded = |entry: &Arc<Entry>| {
                let mut row = entry.row.clone();
                row.cells[LOAD_CELLS].fill(Cell::Empty);
                row
            };
            return Some(entries.iter().map(unloaded).collect());
        };
        let loaded = |entry: &Entry| Some(row(entry.summary::<Node>()?, loads.get(&*entry.key)?));
        Some(entries.iter().map(|entry| loaded(entry).unwrap_or_else(|| entry.row.clone())).collect())
    }

    fn actions(_: &Node) -> &'static [Action] {
        &[Action::Deregister]
    }

    fn detail(node: &Node, _: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let work = snapshot.seen_summaries::<Pod>().chain(snapshot.seen_summaries::<Task>());
        let here = work.filter(|(_, work)| work.node_id == node.node_id).map(|(entry, work)| {
            let name = Cell::link(&*entry.meta.name, entry.kind.clone(), entry.key.clone());
            [name, Cell::text(entry.kind.name()), status(&work.status)]
        });
        detail.related("Work", ["Name", "Kind", "Status"], here);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(_: &str) -> Option<String> {
        Some("hostname: \"\"\nport: 8081\ncpu: \"2\"\nmemory: 2Gi\n".to_owned())
    }

    fn schema() -> Option<Value> {
        Some(schema::<Registration>())
    }

    fn plan(write: &Write<Node>, plan: &mut Plan) {
        plan::plan(write, plan);
    }
}

fn row(node: &Node, load: &Load) -> Row {
    let ([cpu, memory], all) = (usage(node, load.requested), node.resources.allocatable);
    let overcommitted = load.requested.cpu > all.cpu.max(0) || load.requested.memory > all.memory.max(0);
    let problem = node.obstacle(None).or_else(|| overcommitted.then(|| "Its pods request more than it has".to_owned()));
    let [port, pods, tasks] = [node.port, load.pods, load.tasks].map(Cell::Number);
    let (heartbeat, id) = (time(&node.last_heartbeat), Cell::text(&*node.node_id));
    let row = Row::new([status(&node.status), port, cpu, memory, pods, tasks, heartbeat, id]);
    let health = if problem.is_some() { row.health.min(Health::Warning) } else { row.health };
    Row { health, ..row }.with_problem(problem)
}

fn usage(node: &Node, used: Amounts) -> [Cell; 2] {
    let all = node.resources.allocatable;
    [
        Cell::bar(used.cpu, all.cpu, format!("{} / {}", show_cpu(used.cpu), show_cpu(all.cpu))),
        Cell::bar(used.memory, all.memory, format!("{} / {}", show_bytes(used.memory), show_bytes(all.memory))),
    ]
}
