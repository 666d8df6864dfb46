//! Tasks.

mod form;
mod rules;

use std::sync::Arc;

use qd_model::podling::request::{Update, UpdateTaskStatus};
use qd_model::podling::{NODE, Task};
use qd_model::{Action, Cell, Column, Entry, NoteLevel, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::schema::crd::schema;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::plan::{explain_status_update, refuse_fixed_fields, warn_of_time_limit};
use super::work::{self, Progress};

const NODE_COLUMN: usize = 2;

pub(super) struct TaskKind;

impl Kind for TaskKind {
    type Model = Task;
    type Api = ();
    const AREA: Area = Area::Workloads;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = work::READS;
    const ROW_READS: &[&str] = &[NODE];

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Status"),
            Column::wide("Image"),
            Column::text("Node"),
            Column::text("Health"),
            Column::wide("ID").optional(),
        ]
    }

    fn row(task: &Task) -> Row {
        let Task { status, node_id, scheduling_error, .. } = task;
        let (status, problem) = Progress { status, node_id, scheduling_error, report: [&task.error, ""] }.status();
        let [image, node, health, id] = [&*task.image, node_id, &task.health_status, &task.task_id].map(Cell::text);
        Row::new([status, image, node, health, id]).with_problem(problem)
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        work::rows_with_nodes::<Task>(entries, NODE_COLUMN, snapshot)
    }

    fn actions(_: &Task) -> &'static [Action] {
        &[Action::SetStatus]
    }

    fn detail(task: &Task, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail
            .summary(work::times(&task.started_at, &task.finished_at))
            .summary(work::process_facts(task.process()))
            .summary([("Container", Cell::text(&*task.container_id))]);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(form::form(document))
    }

    fn blank(_: &str) -> Option<String> {
        Some("name: \"\"\nimage: \"\"\n".to_owned())
    }

    fn schema() -> Option<Value> {
        Some(schema::<Task>())
    }

    fn plan(write: &Write<Task>, plan: &mut Plan) {
        match (write.before, write.after) {
            (None, Some(_)) => {
                warn_of_time_limit(plan);
                plan.note(
                    NoteLevel::Info,
                    "A task cannot be stopped or deleted. Once it has finished, Prune removes it.",
                );
            }
            (Some(before), Some(after)) => {
                refuse_fixed_fields(write, UpdateTaskStatus::can_change, plan);
                explain_update(before, after, plan);
            }
            (Some(_), None) => {
                plan.note(
                    NoteLevel::Refusal,
                    "Podling cannot delete one task. Once it has finished, Prune removes it.",
                );
            }
            (None, None) => {}
        }
    }
}

fn explain_update(before: &Task, after: &Task, plan: &mut Plan) {
    let fields =
        [("healthStatus", &before.health_status, &after.health_status), ("error", &before.error, &after.error)];
    let removed = fields.into_iter().filter(|(_, before, after)| !before.is_empty() && after.is_empty());
    explain_status_update(removed.map(|(field, ..)| field), plan);
    if before.error != after.error && !matches!(&*after.status, "completed" | "failed") {
        plan.note(NoteLevel::Warning, "An error is stored only with the status completed or failed.");
    }
}
