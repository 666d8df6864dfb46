//! FederatedClusters: the members of the fleet.

mod form;
mod joining;
mod leaving;
mod rules;

pub use leaving::draining_member;

use qd_model::kubeadmiral::{
    CLUSTER, CLUSTER_OBJECT, Cluster, ClusterSpec, ClusterStatus, FederatedCluster, FederatedObject, OBJECT, Resource,
    SYSTEM_NAMESPACE,
};
use qd_model::kubernetes::SECRET;
use qd_model::{Cell, Column, Entry, Health, Report, Row, Snapshot, show_bytes, show_cpu};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::schema::crd::schema;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::{Value, json};

use super::cells::{REPLICAS, source_link, yes_or_no};
use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct FederatedClusterKind;

impl Kind for FederatedClusterKind {
    type Model = FederatedCluster;
    type Api = KubernetesApi;
    const AREA: Area = Area::Fleet;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[OBJECT, SECRET];
    const PLAN_READS: &[&str] = &[CLUSTER, OBJECT, CLUSTER_OBJECT, SECRET];

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Status"),
            Column::number("Joined"),
            Column::number("Nodes"),
            Column::text("CPU"),
            Column::text("Memory"),
            Column::text("GPU").optional(),
            Column::wide("Taints"),
            Column::wide("Endpoint").optional(),
        ]
    }

    fn row(model: &FederatedCluster) -> Row {
        let cluster = Cluster::from(model);
        let (health, word) = cluster.health();
        Row::new([
            Cell::status(health, word),
            yes_or_no(cluster.joined),
            Cell::number(cluster.nodes),
            usage(&cluster, Resource::Cpu),
            usage(&cluster, Resource::Memory),
            usage(&cluster, Resource::Gpu),
            Cell::joined(cluster.taints.iter().map(ToString::to_string)),
            Cell::text(&*model.spec.value.api_endpoint),
        ])
        .with_problem(problem(&cluster).filter(|_| health == Health::Failing))
    }

    fn detail(model: &FederatedCluster, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let Some(cluster) = entry.summary::<FederatedCluster>() else { return };
        let hosted = snapshot.seen_summaries::<FederatedObject>().filter_map(|(entry, federated)| {
            let count = federated.current(REPLICAS).remove(&cluster.name)?;
            let count = count.map_or(Cell::text("Whole copy"), Cell::Number);
            Some([source_link(federated, entry), Cell::text(&*entry.meta.namespace), count])
        });
        let katalyst = Resource::KATALYST.map(|resource| (resource.name(), usage(cluster, resource)));
        detail
            .notice(Health::Working, problem(cluster).filter(|_| entry.row.problem.is_none()).unwrap_or_default())
            .summary([("Credentials", Cell::named(SECRET, SYSTEM_NAMESPACE, &model.spec.value.secret_ref.name))])
            .facts("Katalyst resources in use", katalyst)
            .related("Placed here", ["Workload", "Namespace", "Replicas"], hosted);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(_: &str) -> Option<String> {
        Some(form::blank())
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>(
            "spec",
            json!({"spec": schema::<ClusterSpec>(), "status": schema::<ClusterStatus>()}),
        ))
    }

    fn plan(write: &Write<FederatedCluster>, plan: &mut Plan) {
        joining::explain(write, plan);
        leaving::explain(write, plan);
    }
}

fn problem(cluster: &Cluster) -> Option<String> {
    let cause = cluster.unmet_condition.as_ref().map(|unmet| {
        let said = if unmet.message.is_empty() { &unmet.reason } else { &unmet.message };
        let remedy = match &*unmet.reason {
            "ClusterUnjoinable" => format!("once the cluster has no namespace {SYSTEM_NAMESPACE}"),
            "JoinTimeoutExceeded" => "once that is mended".to_owned(),
            _ => return said.clone(),
        };
        format!("{said}. KubeAdmiral does not try again: delete this member, and join it {remedy}.")
    });
    cluster.unreadable.clone().or(cause)
}

fn usage(cluster: &Cluster, resource: Resource) -> Cell {
    let supply = cluster.supply(resource);
    let Some(total) = supply.allocatable else { return Cell::Empty };
    let used = total.saturating_sub(supply.available.unwrap_or(0)).max(0);
    let show = |amount: i64| match resource {
        Resource::Cpu => show_cpu(amount),
        Resource::Memory => show_bytes(amount),
        _ => amount.to_string(),
    };
    Cell::bar(used, total, format!("{} / {}", show(used), show(total)))
}
