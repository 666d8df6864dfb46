//! Pods.

mod form;
mod health;
mod plan;
mod printed;
mod rules;

use qd_model::kubernetes::{CLAIM, CONFIG_MAP, NODE, POD_METRICS, Pod, SECRET, SERVICE, SERVICE_ACCOUNT};
use qd_model::{Action, AmountColumn, Cell, Column, Entry, Health, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::rules::{Field, advice};
use super::{containers, usage};
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::{saved_or, service_table};
use crate::kubernetes::rules::updates::with_uid;
use printed::PrintedStatus;

pub(super) struct PodKind;

impl Kind for PodKind {
    type Model = Pod;
    type Api = KubernetesApi;

    const AREA: Area = Area::Workloads;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[SERVICE, CONFIG_MAP, SECRET, CLAIM];
    const AMOUNT_READS: &[&str] = &[POD_METRICS];
    const DELETION: Deletion = Deletion {
        replaced_by_controller: true,
        ..Deletion::losing("The pod's identity, IP address, logs and local files do not come back.")
    };

    fn columns() -> Vec<Column> {
        vec![
            Column::number("Ready"),
            Column::text("Status"),
            Column::number("Restarts"),
            Column::text("Node"),
            Column::text("IP").optional(),
            Column::text("Resize").rare(),
        ]
    }

    fn row(pod: &Pod) -> Row {
        let printed = PrintedStatus::new(pod);
        let health = health::health(&pod.status, &printed);
        let problem = (health <= Health::Warning).then(|| health::problem(&pod.status, &printed.word));
        let (resize, resize_problem) = health::resize(&pod.status).unzip();
        let cells = [
            Cell::Ratio(printed.ready, printed.containers),
            saved_or(pod.metadata.is_saved_only(&pod.status), health, printed.word),
            Cell::Number(printed.restarts),
            Cell::named(NODE, "", &pod.spec.node_name),
            Cell::text(&*pod.status.pod_ip),
        ];
        // Few pods have a resize, and the store keeps no cell for those that have none.
        Row::new(cells.into_iter().chain(resize).collect::<Box<_>>()).with_problem(problem.or(resize_problem))
    }

    fn amount_columns(snapshot: &Snapshot) -> Vec<AmountColumn> {
        usage::pod_columns(snapshot)
    }

    fn actions(pod: &Pod) -> &'static [Action] {
        use Action::{Debug, ExplainPending, ForceDelete, ForwardPort, Logs, PublishWithService, Resize, Terminal};
        if pod.metadata.is_deleting() {
            &[Logs, Terminal, ForwardPort, ForceDelete]
        } else if pod.status.phase == "Running" {
            &[Logs, Terminal, ForwardPort, PublishWithService, Resize, Debug]
        } else if pod.status.phase == "Pending" && pod.spec.node_name.is_empty() {
            &[Logs, Terminal, ForwardPort, PublishWithService, ExplainPending]
        } else {
            &[Logs, Terminal, ForwardPort, PublishWithService]
        }
    }

    fn detail(pod: &Pod, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let namespace = &*entry.meta.namespace;
        detail.summary([
            ("QoS class", Cell::text(&*pod.status.qos_class)),
            ("Restart policy", Cell::text(&*pod.spec.restart_policy)),
            ("Priority class", Cell::text(&*pod.spec.priority_class_name)),
            ("Service account", Cell::named(SERVICE_ACCOUNT, namespace, &pod.spec.service_account_name)),
        ]);
        containers::sections(pod, namespace, detail);
        service_table(detail, snapshot, namespace, &entry.meta.labels);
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

    fn plan(write: &Write<Pod>, plan: &mut Plan) {
        plan::explain(write, plan);
    }
}

#[cfg(test)]
mod tests {
    use qd_model::from_value;
    use serde_json::json;

    use super::*;

    fn judged(status: Value) -> (Health, Option<String>) {
        let row = PodKind::row(&from_value(&json!({"spec": {"containers": [{"name": "app"}]}, "status": status})));
        (row.health, row.problem.map(Into::into))
    }

    #[test]
    fn a_crashing_pod_names_its_last_exit() {
        let container = json!({
            "name": "app",
            "state": {"waiting": {"reason": "CrashLoopBackOff", "message": "back-off 5m0s"}},
            "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}},
        });
        assert_eq!(
            judged(json!({"phase": "Running", "containerStatuses": [container]})),
            (Health::Failing, Some("Container app: OOMKilled, exit code 137".into()))
        );
    }

    #[test]
    fn pending_is_a_problem_only_once_the_scheduler_says_so() {
        assert_eq!(judged(json!({"phase": "Pending"})), (Health::Working, None));
        let refused = json!([{"type": "PodScheduled", "status": "False", "message": "0/3 nodes are available"}]);
        assert_eq!(
            judged(json!({"phase": "Pending", "conditions": refused})),
            (Health::Warning, Some("0/3 nodes are available".into()))
        );
    }

    #[test]
    fn a_bare_manifest_is_saved_and_a_misshapen_one_still_has_a_row() {
        assert_eq!(
            PodKind::row(&from_value(&json!({"spec": {"containers": 7}, "status": []}))).status(),
            Some("Saved")
        );
    }
}
