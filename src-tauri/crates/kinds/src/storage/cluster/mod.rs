//! StorageClusters.

mod form;
mod picker;
pub(super) mod plan;
mod rules;

use std::sync::Arc;

use qd_model::storage::{ClusterSpec, ClusterStatus, NodeStatus, STORAGE_NODE, StorageCluster};
use qd_model::{Cell, Column, Entry, Health, Model, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::schema::crd::{definition, schema};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::{Value, json};

use super::cells;
use super::health::{READS, Views};
use super::plan::left_undone;
use super::recorded::{self, RecordedStatus};
use crate::kubernetes::KubernetesApi;

pub(super) struct StorageClusterKind;

impl Kind for StorageClusterKind {
    type Model = StorageCluster;
    type Api = KubernetesApi;
    const AREA: Area = Area::Storage;
    const CHECKED_BY: CheckedBy = CheckedBy::Rules;
    const READS: &[&str] = READS;
    const ROW_READS: &[&str] = READS;
    const PLAN_READS: &[&str] = READS;

    fn columns() -> Vec<Column> {
        vec![Column::text("Type"), Column::text("Status"), Column::number("Nodes"), Column::number("Zones")]
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        let views = Views::new(snapshot);
        let row = |entry: &Entry| {
            let cluster = entry.summary::<StorageCluster>()?;
            let view = views.cluster(entry, cluster);
            let nodes = Cell::Number(cluster.nodes as i64);
            let zones =
                views.nodes_of(entry).last_whole().map_or(Cell::Empty, |_| Cell::Number(view.zones.len() as i64));
            Some(Row::new([cells::driver(cluster.driver), Cell::status(view.health, view.status), nodes, zones]))
        };
        Some(entries.iter().map(|entry| row(entry).unwrap_or_default()).collect())
    }

    fn detail(
        StorageCluster { spec, status, .. }: &StorageCluster,
        entry: &Entry,
        snapshot: &Snapshot,
        detail: &mut Detail,
    ) {
        let gluster = spec.glusterfs.clone().unwrap_or_default();
        detail.notice(Health::Neutral, spec.driver.and_then(left_undone).unwrap_or_default());
        detail.facts(
            "Storage",
            [
                ("Image", cells::image(spec.image.as_deref(), spec.driver)),
                ("Heketi image", Cell::text(gluster.heketi_image)),
                ("Heketi cluster id", Cell::text(gluster.cluster)),
            ],
        );
        let nodes = Views::new(snapshot).nodes_of(entry).collect::<Vec<_>>().map(|node| {
            let name = Cell::link(node.name, STORAGE_NODE, node.key);
            [name, Cell::status(node.health, node.status), cells::host(&node.host, snapshot), Cell::text(node.zone)]
        });
        detail.related("Nodes", ["Name", "Status", "Host", "Zone"], nodes);
        if let Some(status) = status {
            detail.facts(recorded::TITLE, RecordedStatus::from(status).facts());
            let line = |it: &NodeStatus| [&*it.node_name, &it.pod_name, &recorded::in_brief(it)].map(Cell::text);
            detail.table("Recorded nodes", ["Host", "Pod", "Status"], status.node_statuses.iter().map(line));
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

    fn plan(write: &Write<StorageCluster>, plan: &mut Plan) {
        plan::plan(write, plan);
    }
}

pub(super) fn crd() -> Value {
    definition(
        &StorageCluster::TYPE.info(),
        json!({"spec": schema::<ClusterSpec>(), "status": schema::<ClusterStatus>()}),
    )
}
