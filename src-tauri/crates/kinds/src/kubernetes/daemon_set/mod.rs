//! DaemonSets.

mod form;
mod rules;

use std::sync::Arc;

use qd_model::kubeadmiral::HEALTH_READS;
use qd_model::kubernetes::{DaemonSet, ReplicaStatus};
use qd_model::{Action, Cell, Column, Entry, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::rules::{Field, advice};
use super::workload::{self, Replicas};
use crate::kubernetes::{KubernetesApi, propagation};

pub(super) struct DaemonSetKind;

impl Kind for DaemonSetKind {
    type Model = DaemonSet;
    type Api = KubernetesApi;

    const AREA: Area = Area::Workloads;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = workload::READS;
    const ROW_READS: &[&str] = HEALTH_READS;
    const DELETION: Deletion = workload::DELETION;

    fn columns() -> Vec<Column> {
        Replicas::columns()
    }

    fn row(DaemonSet { metadata, spec, status }: &DaemonSet) -> Row {
        let counts = ReplicaStatus {
            observed_generation: status.observed_generation,
            replicas: status.current_number_scheduled,
            ready_replicas: status.number_ready,
            updated_replicas: status.updated_number_scheduled,
            conditions: status.conditions.clone(),
        };
        let replicas = Replicas::new(metadata, &counts, &spec.template, Some(status.desired_number_scheduled));
        Replicas { manual: spec.update_strategy.is_manual(), ..replicas }.row()
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        propagation::rows::joined(entries, snapshot)
    }

    fn actions(_: &DaemonSet) -> &'static [Action] {
        use Action::*;
        &[Restart, RollBack, Logs, Terminal, ForwardPort, PublishWithService, SetResources]
    }

    fn detail(DaemonSet { spec, .. }: &DaemonSet, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        workload::sections(spec.selector.as_ref(), &spec.template, entry, snapshot, detail);
        detail.summary([("Strategy", Cell::text(&*spec.update_strategy.name))]);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        Field::check(document, report, |root| {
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
