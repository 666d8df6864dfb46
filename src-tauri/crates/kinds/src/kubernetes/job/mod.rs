//! Jobs.

mod form;
mod rules;

use std::sync::Arc;

use qd_model::kubeadmiral::HEALTH_READS;
use qd_model::kubernetes::Job;
use qd_model::{Action, Cell, Column, Entry, Health, Report, Row, Snapshot, Stated, TERMINATING};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::rules::{Field, advice};
use super::workload;
use crate::kubernetes::detail::saved_or;
use crate::kubernetes::rules::updates::with_uid;
use crate::kubernetes::{KubernetesApi, propagation};

pub(super) struct JobKind;

impl Kind for JobKind {
    type Model = Job;
    type Api = KubernetesApi;

    const AREA: Area = Area::Workloads;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = workload::READS;
    const ROW_READS: &[&str] = HEALTH_READS;
    const DELETION: Deletion =
        Deletion::losing("Its pods and their logs do not come back, and a job that is created again runs again.");

    fn columns() -> Vec<Column> {
        vec![Column::text("Completions"), Column::text("Status"), Column::number("Failures"), Column::wide("Images")]
    }

    fn row(Job { metadata, spec, status }: &Job) -> Row {
        let failure = status.conditions.holding("Failed");
        let (health, word) = match failure {
            Some(_) => (Health::Failing, "Failed"),
            None if status.conditions.holding("Complete").is_some() => (Health::Neutral, "Complete"),
            None if metadata.is_deleting() => (Health::Working, TERMINATING),
            None if spec.suspend => (Health::Neutral, "Suspended"),
            None => (Health::Working, "Running"),
        };
        Row::new([
            Cell::Ratio(status.succeeded, spec.completions.unwrap_or(1)),
            saved_or(metadata.is_saved_only(status), health, word),
            Cell::Number(status.failed),
            workload::images(&spec.template),
        ])
        .with_problem(failure.map(|failure| failure.message.stated().unwrap_or("The job failed")))
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        propagation::rows::joined(entries, snapshot)
    }

    fn actions(_: &Job) -> &'static [Action] {
        &[Action::Logs, Action::Terminal, Action::ForwardPort]
    }

    fn detail(Job { spec, .. }: &Job, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        workload::sections(spec.selector.as_ref(), &spec.template, entry, snapshot, detail);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        Field::check(&with_uid(document, context), report, |root| {
            rules::check(root);
            advice::pod_spec::<Self::Model>(root, context);
        });
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }
}
