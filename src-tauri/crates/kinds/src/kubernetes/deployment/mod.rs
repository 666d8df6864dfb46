//! Deployments.

mod form;
mod rules;

use std::sync::Arc;

use qd_model::kubeadmiral::HEALTH_READS;
use qd_model::kubernetes::{AUTOSCALER, Deployment};
use qd_model::{Action, Cell, Column, Entry, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::autoscaler;
use super::rules::{Field, advice};
use super::workload::{self, Replicas};
use crate::kubernetes::{KubernetesApi, propagation};

pub(super) struct DeploymentKind;

impl Kind for DeploymentKind {
    type Model = Deployment;
    type Api = KubernetesApi;

    const AREA: Area = Area::Workloads;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = workload::READS;
    const ROW_READS: &[&str] = HEALTH_READS;
    const PLAN_READS: &[&str] = &[AUTOSCALER];
    const DELETION: Deletion = workload::DELETION;

    fn columns() -> Vec<Column> {
        Replicas::columns()
    }

    fn row(Deployment { metadata, spec, status }: &Deployment) -> Row {
        Replicas { paused: spec.paused, ..Replicas::new(metadata, status, &spec.template, spec.replicas) }.row()
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        propagation::rows::joined(entries, snapshot)
    }

    fn actions(deployment: &Deployment) -> &'static [Action] {
        use Action::*;
        if deployment.spec.paused {
            &[Scale, Restart, RollBack, ResumeRollout, Logs, Terminal, ForwardPort, PublishWithService, SetResources]
        } else {
            &[Scale, Restart, RollBack, PauseRollout, Logs, Terminal, ForwardPort, PublishWithService, SetResources]
        }
    }

    fn detail(Deployment { spec, .. }: &Deployment, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        workload::sections(spec.selector.as_ref(), &spec.template, entry, snapshot, detail);
        detail.summary([("Strategy", Cell::text(&*spec.strategy.name))]);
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

    fn plan(write: &Write<Deployment>, plan: &mut Plan) {
        autoscaler::warn_of_scaling(write, |deployment| deployment.spec.replicas, plan);
    }
}

#[cfg(test)]
mod tests {
    use qd_model::from_value;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_deployment_is_available_only_when_its_latest_spec_has_rolled_out() {
        let word = |observed: i64, existing: i64, updated: i64, ready: i64| {
            let status = json!({"observedGeneration": observed, "replicas": existing, "updatedReplicas": updated, "readyReplicas": ready});
            let set = json!({"metadata": {"generation": 2}, "spec": {"replicas": 3}, "status": status});
            DeploymentKind::row(&from_value(&set)).status().unwrap().to_owned()
        };
        assert_eq!(
            [
                word(2, 3, 3, 3),
                word(1, 3, 3, 3),
                word(2, 4, 3, 3),
                word(2, 3, 1, 3),
                word(2, 3, 3, 2),
                word(2, 3, 3, 0)
            ],
            ["Available", "Progressing", "Progressing", "Progressing", "Degraded", "Unavailable"]
        );
    }
}
