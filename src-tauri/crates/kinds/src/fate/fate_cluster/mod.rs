//! fate-operator's FateCluster.

mod plan;
mod rules;

use std::sync::Arc;

use qd_model::fate::{CLUSTER, FATE_CLUSTER, FateCluster, KUBEFATE, NamespacedName};
use qd_model::kubernetes::{
    CLAIM, CONFIG_MAP, DEPLOYMENT, INGRESS, INGRESS_CLASS, NAMESPACE, NODE, SECRET, SERVICE, STATEFUL_SET,
    STORAGE_CLASS, VOLUME,
};
use qd_model::storage::STORAGE_NODE;
use qd_model::{Action, Cell, Column, Entry, Health, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::crds::OperatorResource;
use super::dashboard::{self, WORKLOADS};
use super::federation::{SpecFormat, in_format, party_document, secure};
use super::forms;
use super::party::{Party, PartyDocument, Stack, V1_8};
use super::passwords::new_password;
use crate::kubernetes::KubernetesApi;

pub(super) struct FateClusterKind;

impl Kind for FateClusterKind {
    type Model = FateCluster;
    type Api = KubernetesApi;

    const AREA: Area = Area::Fate;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::Rules;
    const READS: &[&str] = &[
        KUBEFATE,
        CLAIM,
        SECRET,
        CONFIG_MAP,
        CLUSTER,
        FATE_CLUSTER,
        NAMESPACE,
        NODE,
        STORAGE_NODE,
        VOLUME,
        DEPLOYMENT,
        STATEFUL_SET,
        SERVICE,
        INGRESS,
        INGRESS_CLASS,
        STORAGE_CLASS,
    ];
    const ROW_READS: &[&str] = WORKLOADS;
    const PLAN_READS: &[&str] = Self::READS;

    fn columns() -> Vec<Column> {
        dashboard::party::columns()
    }

    fn row(resource: &FateCluster) -> Row {
        dashboard::party::row(&Party::from(resource), &resource.status.status)
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        Some(dashboard::party::joined_rows(entries, snapshot))
    }

    fn actions(_: &FateCluster) -> &'static [Action] {
        &[Action::UpgradeParty]
    }

    fn detail(resource: &FateCluster, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let NamespacedName { namespace, name } = &resource.spec.kubefate;
        let is_missing = snapshot.lacks(KUBEFATE, namespace, name);
        let notice = match &*resource.status.status {
            _ if is_missing => {
                "Its Kubefate does not exist, so nothing is deployed. Deleting this FateCluster now can wipe its \
                 whole namespace."
            }
            "Pending" => "It waits for its Kubefate to be Running, which never happens on Kubernetes 1.22 or later.",
            "Creating" => {
                "A failed install stays Creating and is not tried again. Only KubeFATE's job tells the cause."
            }
            _ => "",
        };
        detail.notice(Health::Warning, notice).summary([("Kubefate", Cell::named(KUBEFATE, namespace, name))]);
        if !resource.spec.cluster_data.is_empty() {
            detail.notice(Health::Neutral, "It has `clusterData`, which the operator stores and never reads.");
        }
        dashboard::party::sections(&Party::from(resource), entry, snapshot, detail);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(&PartyDocument::new(document.clone()), context, report);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(forms::form(document))
    }

    fn blank(namespace: &str) -> Option<String> {
        let format = SpecFormat::Operator { name: "kubefate".to_owned(), namespace: "kube-fate".to_owned() };
        let mut spec = party_document(9999, ("v1.8.0", V1_8), Stack::Eggroll);
        secure(&mut spec, V1_8, &format, &mut new_password);
        // The default namespace is shared, and deleting a FateCluster can wipe the one that it is in.
        if namespace != "default" {
            spec["namespace"] = namespace.into();
        }
        Some(qd_manifest::write(&in_format(spec, V1_8, &format)))
    }

    fn crd() -> Option<Value> {
        Some(FateCluster::crd())
    }

    fn plan(write: &Write<FateCluster>, plan: &mut Plan) {
        plan::plan(write, plan);
    }
}
