//! fate-operator's Kubefate.

mod form;
pub mod install;
pub mod installed;
mod rules;

use qd_model::fate::operator::{EnvVar, EnvVarSource};
use qd_model::fate::{FATE_CLUSTER, FateCluster, Kubefate, is_secret_name};
use qd_model::kubernetes::{DEPLOYMENT, INGRESS, NODE, SERVICE, SERVICE_ACCOUNT};
use qd_model::{Cell, Column, Entry, Health, NoteLevel, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::crds::OperatorResource;
use super::dashboard;
use crate::kubernetes::KubernetesApi;

const NEVER_STARTS: &str = "The operator has given it no status. On Kubernetes 1.22 or later it never does: it stops \
                            at an Ingress version that no longer exists. Edit it and choose Install as plain objects.";

pub(super) struct KubefateKind;

impl Kind for KubefateKind {
    type Model = Kubefate;
    type Api = KubernetesApi;

    const AREA: Area = Area::Fate;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::Rules;
    const READS: &[&str] = &[FATE_CLUSTER, NODE, DEPLOYMENT];
    const PLAN_READS: &[&str] = Self::READS;

    fn columns() -> Vec<Column> {
        vec![Column::text("Status"), Column::wide("Address"), Column::wide("Image")]
    }

    fn row(Kubefate { spec, status, .. }: &Kubefate) -> Row {
        let word = status.status.stated();
        let state = word.map_or(Cell::status(Health::Warning, "No status"), dashboard::status);
        let address = spec.ingress_domain.stated().map(|host| Cell::Url(format!("http://{host}").into()));
        Row::new([state, address.unwrap_or_default(), Cell::text(&*spec.image)])
            .with_problem(word.is_none().then_some(NEVER_STARTS))
    }

    fn detail(Kubefate { spec, status, .. }: &Kubefate, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let (own_namespace, name) = (&*entry.meta.namespace, &*entry.meta.name);
        let namespace = status.namespace.stated().unwrap_or(own_namespace);
        detail.summary([
            ("Service account", Cell::named(SERVICE_ACCOUNT, own_namespace, &spec.service_account_name)),
            ("Database volume", Cell::joined(spec.volume_source.keys())),
            ("Runs in", Cell::text(&*status.namespace)),
        ]);
        let made = [
            ("KubeFATE deployment", DEPLOYMENT, &status.kubefate_deploy),
            ("KubeFATE service", SERVICE, &status.kubefate_service),
            ("Database deployment", DEPLOYMENT, &status.mariadb_deploy),
            ("Database service", SERVICE, &status.mariadb_service),
            ("Ingress", INGRESS, &status.ingress),
        ];
        detail
            .facts("Made by the operator", made.map(|(label, kind, name)| (label, Cell::named(kind, namespace, name))));

        let names = ["kubefate", "mariadb"].map(|part| format!("kubefate-{part}-{name}"));
        let workloads = snapshot.seen_covering(DEPLOYMENT, namespace);
        let workloads = workloads.filter(|it| names.iter().any(|name| it.is_named(namespace, name))).map(|it| {
            [
                Cell::link(&*it.meta.name, DEPLOYMENT, it.key.clone()),
                Cell::status(it.row.health, it.row.status().unwrap_or_default()),
            ]
        });
        detail.related("Workloads", ["Deployment", "Status"], workloads);

        let clusters =
            snapshot.seen_summaries::<FateCluster>().filter(|(_, cluster)| cluster.is_deployed_by(own_namespace, name));
        let clusters = clusters.map(|(it, cluster)| {
            [Cell::link(&*it.named_key(), FATE_CLUSTER, it.key.clone()), dashboard::status(&cluster.status)]
        });
        detail.related("Clusters", ["FateCluster", "Status"], clusters);

        let settings = spec.config.iter().map(|setting| [Cell::text(&*setting.name), Cell::text(shown_value(setting))]);
        detail.table("Settings", ["Name", "Value"], settings);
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
        Some(Kubefate::crd())
    }

    fn plan(write: &Write<Kubefate>, plan: &mut Plan) {
        let Some(Kubefate { metadata, .. }) = write.before.filter(|_| write.is_delete() && write.live) else { return };
        let clusters = write
            .snapshot
            .seen_summaries::<FateCluster>()
            .filter(|(_, it)| it.is_deployed_by(&metadata.namespace, &metadata.name));
        let rows = clusters.map(|(entry, _)| [Cell::text(&*entry.named_key())]).collect();
        let rows: Vec<_> = plan.seen("Which FateClusters depend on it", rows);
        if !rows.is_empty() {
            let text =
                "Without this Kubefate, deleting one of these FateClusters can wipe its namespace. Delete them first.";
            plan.note(NoteLevel::Danger, text).rows(rows);
        }
    }
}

/// A setting's value or its source. Passwords are hidden.
fn shown_value(setting: &EnvVar) -> String {
    match &setting.value_from {
        EnvVarSource { secret_key_ref: Some(source), .. } | EnvVarSource { config_map_key_ref: Some(source), .. } => {
            format!("From {}, key {}", source.name, source.key)
        }
        EnvVarSource { field_ref: Some(_), .. } => "From fieldRef".to_owned(),
        EnvVarSource { resource_field_ref: Some(_), .. } => "From resourceFieldRef".to_owned(),
        _ if is_secret_name(&setting.name) => "(hidden)".to_owned(),
        _ => setting.value.to_string(),
    }
}
