//! Pods.

mod form;
mod rules;

use std::sync::Arc;

use qd_model::podling::request::{Update, UpdatePodStatus};
use qd_model::podling::{Amounts, Container, NODE, POD_IP, Pod};
use qd_model::{Action, Cell, Column, Entry, NoteLevel, Report, Row, Snapshot, show_bytes, show_cpu};
use qd_spec::detail::{Card, Detail};
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::schema::crd::schema;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::cells::{pairs, status};
use super::forms;
use super::plan::{explain_status_update, refuse_fixed_fields, warn_of_time_limit};
use super::work::{self, Progress};

const NODE_COLUMN: usize = 3;

pub(super) struct PodKind;

impl Kind for PodKind {
    type Model = Pod;
    type Api = ();
    const AREA: Area = Area::Workloads;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = work::READS;
    const ROW_READS: &[&str] = &[NODE];

    fn columns() -> Vec<Column> {
        let shown = [
            Column::text("Status"),
            Column::number("Ready"),
            Column::number("Restarts"),
            Column::text("Node"),
            Column::text("IP"),
        ];
        shown.into_iter().chain([Column::text("Requests"), Column::wide("ID").optional()]).collect()
    }

    fn row(pod: &Pod) -> Row {
        let Pod { status, node_id, scheduling_error, containers, .. } = pod;
        let (status, problem) =
            Progress { status, node_id, scheduling_error, report: [&pod.reason, &pod.message] }.status();
        let running = containers.iter().filter(|container| container.status == "running");
        let ready =
            running.filter(|container| container.readiness_probe.is_none() || container.health_status == "healthy");
        Row::new([
            status,
            Cell::Ratio(ready.count() as i64, containers.len() as i64),
            Cell::Number(containers.iter().fold(0, |sum, container| sum.saturating_add(container.restart_count))),
            Cell::text(&**node_id),
            Cell::joined(pod.annotations.get(POD_IP)),
            amounts(pod.requests()),
            Cell::text(&*pod.pod_id),
        ])
        .with_problem(problem)
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        work::rows_with_nodes::<Pod>(entries, NODE_COLUMN, snapshot)
    }

    fn actions(_: &Pod) -> &'static [Action] {
        &[Action::SetStatus]
    }

    fn detail(pod: &Pod, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail
            .summary(work::times(&pod.started_at, &pod.finished_at))
            .summary([("Reason", Cell::text(&*pod.reason)), ("Message", Cell::text(&*pod.message))])
            .cards("Containers", pod.containers.iter().map(card))
            .chips("Annotations", pairs(&pod.annotations));
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(form::form(document))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::blank(namespace, "containers:\n  - name: main\n    image: \"\"\n"))
    }

    fn schema() -> Option<Value> {
        Some(schema::<Pod>())
    }

    fn plan(write: &Write<Pod>, plan: &mut Plan) {
        match (write.before, write.after) {
            (None, Some(_)) => warn_of_time_limit(plan),
            (Some(before), Some(after)) => {
                refuse_fixed_fields(write, UpdatePodStatus::can_change, plan);
                let removed = before.annotations.keys().filter(|key| !after.annotations.contains_key(*key));
                explain_status_update(removed.map(String::as_str), plan);
            }
            (Some(_), None) => {
                let text = "If the pod's worker is down, this takes up to 30 seconds and its containers stay.";
                plan.note(NoteLevel::Info, text);
            }
            (None, None) => {}
        }
    }
}

fn card(container: &Container) -> Card {
    let [ports, environment] = work::process_facts(container.process());
    let facts = [
        ("Image", Cell::text(&*container.image)),
        ports,
        environment,
        ("Requests", amounts(container.resources.requests)),
        ("Limits", amounts(container.resources.limits)),
        ("Health", Cell::text(&*container.health_status)),
        ("Exit code", Cell::number(container.exit_code)),
        ("Error", Cell::text(&*container.error)),
    ];
    Card::new(&container.name, status(&container.status), facts)
}

fn amounts(Amounts { cpu, memory }: Amounts) -> Cell {
    let stated = [(cpu != 0).then(|| format!("{} CPU", show_cpu(cpu))), (memory != 0).then(|| show_bytes(memory))];
    Cell::joined(stated.into_iter().flatten())
}
