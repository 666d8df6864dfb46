//! StorageNodes.

mod form;
mod plan;
mod rules;

use std::sync::Arc;

use qd_model::kubernetes::{CLAIM, POD, VOLUME};
use qd_model::storage::{Driver, Member, NodeSpec, NodeStatus, STORAGE_CLUSTER, StorageNode, export_path};
use qd_model::{Action, Cell, Column, Entry, Key, Model, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::schema::crd::{definition, schema};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::{Value, json};

use super::cells;
use super::health::{READS, Views, cluster_of};
use super::recorded::{self, RecordedStatus};
use crate::kubernetes::KubernetesApi;

pub(super) struct StorageNodeKind;

impl Kind for StorageNodeKind {
    type Model = StorageNode;
    type Api = KubernetesApi;
    const AREA: Area = Area::Storage;
    const CHECKED_BY: CheckedBy = CheckedBy::Rules;
    const READS: &[&str] = READS;
    const ROW_READS: &[&str] = READS;
    const PLAN_READS: &[&str] = READS;

    fn columns() -> Vec<Column> {
        let texts = ["Type", "Status", "Cluster", "Host", "Zone"].map(Column::text);
        texts.into_iter().chain([Column::wide("Media")]).collect()
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        let views = Views::new(snapshot);
        let row = |entry: &Entry| {
            let node = entry.summary::<StorageNode>()?;
            let view = views.node((entry, node));
            let row = Row::new([
                cells::driver(node.spec.driver),
                Cell::status(view.health, view.status),
                Cell::named(STORAGE_CLUSTER, &entry.meta.namespace, cluster_of((entry, node)).unwrap_or_default()),
                cells::host(&view.host, snapshot),
                Cell::text(view.zone),
                Cell::joined(view.media),
            ]);
            Some(row.with_problem(view.problem))
        };
        Some(entries.iter().map(|entry| row(entry).unwrap_or_default()).collect())
    }

    fn actions(node: &StorageNode) -> &'static [Action] {
        if node.spec.driver == Some(Driver::Nfs) { &[Action::ClaimVolume] } else { &[] }
    }

    fn detail(node: &StorageNode, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let Some(summary) = entry.summary::<StorageNode>() else { return };
        let (view, spec) = (Views::new(snapshot).node((entry, summary)), Member::of_node(node, snapshot).spec);
        let gluster = spec.glusterfs.clone().unwrap_or_default();
        let link = |kind: &str, key: Option<&Key>| key.map_or(Cell::Empty, |key| Cell::link(&**key, kind, key.clone()));
        detail.notice(view.health, view.problem.unwrap_or_default());
        detail.facts(
            "Storage",
            [
                ("Pod", link(POD, view.pod.as_ref())),
                ("Image", cells::image(spec.image.as_deref(), spec.driver)),
                ("Addresses", Cell::joined(spec.ips())),
                ("Heketi cluster id", cells::text(gluster.cluster.as_deref())),
                ("Heketi node id", cells::text(gluster.node.as_deref())),
            ],
        );
        let exports = spec.directories.iter().enumerate().filter(|_| spec.driver == Some(Driver::Nfs));
        let exports = exports
            .map(|(position, directory)| [Cell::text(&**directory), Cell::text(export_path(position, directory))]);
        detail.table("Exports", ["On the host", "Exported as"], exports);
        if let Some(share) = view.share {
            let claims = share.claims.iter().map(|claim| ("Claim", link(CLAIM, Some(claim))));
            let facts = [("Volume", link(VOLUME, Some(&share.volume))), ("Size", Cell::text(share.caption))];
            detail.facts("Volume", facts.into_iter().chain(claims));
        }
        if let Some(status) = &node.status {
            let own = [
                ("Added", cells::yes_no(status.added)),
                ("Pod", Cell::text(&*status.pod_name)),
                ("Host", Cell::text(&*status.node_name)),
            ];
            detail.facts(recorded::TITLE, RecordedStatus::from(status).facts().into_iter().chain(own));
        }
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, &crd(), context, report);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(form::form(document))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }

    fn crd() -> Option<Value> {
        Some(crd())
    }

    fn plan(write: &Write<StorageNode>, plan: &mut Plan) {
        plan::plan(write, plan);
    }
}

pub(super) fn crd() -> Value {
    definition(&StorageNode::TYPE.info(), json!({"spec": schema::<NodeSpec>(), "status": schema::<NodeStatus>()}))
}
