//! The two kinds in tables and in the detail pane.

use std::sync::Arc;

use qd_model::kubernetes::{CLAIM, NODE, POD, VOLUME};
use qd_model::storage::{
    Driver, NodeStatus, STORAGE_CLUSTER, STORAGE_NODE, Status, StorageCluster, StorageNode, export_path,
};
use qd_model::storage::{Member, cluster_of};
use qd_model::{Cell, Column, Entry, Health, Key, Row, Snapshot};
use qd_spec::detail::Detail;
use serde_json::Value;

use super::dashboard::Estate;

const RECORDED: &str = "Recorded status (not kept current)";

pub(super) fn cluster_columns() -> Vec<Column> {
    vec![Column::text("Type"), Column::text("Status"), Column::number("Nodes"), Column::number("Zones")]
}

pub(super) fn cluster_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let estate = Estate::new(snapshot);
    let row = |entry: &Entry| {
        let cluster = entry.legacy_summary::<StorageCluster>()?;
        let view = estate.cluster(entry, cluster);
        let counts = [cluster.spec.storage_nodes.len(), view.zones.len()].map(|count| Cell::Number(count as i64));
        Some(Row::new([[driver(cluster.spec.driver), Cell::status(view.health, view.status)], counts].concat()))
    };
    entries.iter().map(|entry| row(entry).unwrap_or_default()).collect()
}

pub(super) fn node_columns() -> Vec<Column> {
    let texts = ["Type", "Status", "Cluster", "Host", "Zone"].map(Column::text);
    texts.into_iter().chain([Column::wide("Media")]).collect()
}

pub(super) fn node_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let estate = Estate::new(snapshot);
    let row = |entry: &Entry| {
        let node = entry.legacy_summary::<StorageNode>()?;
        let view = estate.node((entry, node));
        let cells = [
            driver(node.spec.driver),
            Cell::status(view.health, view.status),
            Cell::named(STORAGE_CLUSTER, &entry.meta.namespace, cluster_of((entry, node)).unwrap_or_default()),
            host(&view.host, snapshot),
            Cell::text(view.zone),
            Cell::joined(view.media),
        ];
        Some(Row::new(cells).with_problem(view.problem))
    };
    entries.iter().map(|entry| row(entry).unwrap_or_default()).collect()
}

pub(super) fn cluster(_: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let Some(StorageCluster { spec, status }) = entry.legacy_summary() else { return };
    let gluster = spec.glusterfs.clone().unwrap_or_default();
    detail.notice(Health::Neutral, spec.driver.and_then(Driver::limits).unwrap_or_default());
    detail.facts(
        "Storage",
        [
            ("Image", text(spec.image.as_deref().or(spec.driver.map(Driver::default_image)))),
            ("Heketi image", text(gluster.heketi_image.as_deref())),
            ("Heketi cluster id", text(gluster.cluster.as_deref())),
        ],
    );
    let nodes = Estate::new(snapshot).nodes_of(entry).into_iter().map(|node| {
        let name = Cell::link(node.name, STORAGE_NODE, node.key);
        [name, Cell::status(node.health, node.status), host(&node.host, snapshot), Cell::text(node.zone)]
    });
    detail.table("Nodes", ["Name", "Status", "Host", "Zone"], nodes);
    if let Some(status) = status {
        detail.facts(RECORDED, recorded(&status.common));
        let line = |it: &NodeStatus| {
            [text(it.node_name.as_deref()), text(it.pod_name.as_deref()), Cell::text(it.common.in_brief())]
        };
        detail.table("Recorded nodes", ["Host", "Pod", "Status"], status.node_statuses.iter().map(line));
    }
}

pub(super) fn node(value: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let Some(node) = entry.legacy_summary::<StorageNode>() else { return };
    let (view, spec) = (Estate::new(snapshot).node((entry, node)), Member::of_node(value, snapshot).spec);
    let gluster = spec.glusterfs.clone().unwrap_or_default();
    let link = |kind: &str, key: Option<&Key>| key.map_or(Cell::Empty, |key| Cell::link(&**key, kind, key.clone()));
    detail.notice(view.health, view.problem.unwrap_or_default());
    detail.facts(
        "Storage",
        [
            ("Pod", link(POD, view.pod.as_ref())),
            ("Image", text(spec.image.as_deref().or(spec.driver.map(Driver::default_image)))),
            ("Addresses", Cell::joined(spec.ips())),
            ("Heketi cluster id", text(gluster.cluster.as_deref())),
            ("Heketi node id", text(gluster.node.as_deref())),
        ],
    );
    let exports = spec.directories.iter().enumerate().filter(|_| spec.driver == Some(Driver::Nfs));
    let exports =
        exports.map(|(position, directory)| [Cell::text(&**directory), Cell::text(export_path(position, directory))]);
    detail.table("Exports", ["On the host", "Exported as"], exports);
    if let Some(share) = view.share {
        let claims = share.claims.iter().map(|claim| ("Claim", link(CLAIM, Some(claim))));
        let facts = [("Volume", link(VOLUME, Some(&share.volume))), ("Size", Cell::text(share.caption))];
        detail.facts("Volume", facts.into_iter().chain(claims));
    }
    if let Some(status) = &node.status {
        let own = [
            ("Added", yes_no(status.added)),
            ("Pod", text(status.pod_name.as_deref())),
            ("Host", text(status.node_name.as_deref())),
        ];
        detail.facts(RECORDED, recorded(&status.common).into_iter().chain(own));
    }
}

fn recorded(status: &Status) -> [(&'static str, Cell); 4] {
    let conditions = Status { conditions: status.conditions.clone(), ..Status::default() };
    [
        ("Ready", yes_no(status.ready)),
        ("Reason", text(status.reason.as_deref())),
        ("Message", text(status.message.as_deref())),
        ("Conditions", Cell::text(conditions.in_brief())),
    ]
}

fn host(name: &str, snapshot: &Snapshot) -> Cell {
    if snapshot.find(NODE, "", name).is_some() { Cell::named(NODE, "", name) } else { Cell::text(name) }
}

fn driver(driver: Option<Driver>) -> Cell {
    text(driver.map(Driver::title))
}

fn yes_no(flag: Option<bool>) -> Cell {
    text(flag.map(|flag| if flag { "Yes" } else { "No" }))
}

fn text(text: Option<&str>) -> Cell {
    Cell::text(text.unwrap_or_default())
}
