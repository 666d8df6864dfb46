//! The overview of a connection: health by kind, capacity, and what needs attention.

mod attention;

use qd_kinds::kubernetes::{NodeLoad, node_loads};
use qd_kinds::registry;
use qd_model::kubernetes::{EVENT, NODE, POD, REPLICA_SET, ZONE_LABEL};
use qd_model::{Availability, Cell, CellView, ConnectionId, Entry, Health, Key, KindId, ResourceType, Snapshot};
use qd_spec::AnyKind;
use serde::Serialize;
use specta::Type;

use crate::Result;
use crate::connection::Connections;
use crate::table::{HealthCount, Table, count_health};
use crate::view::ViewId;
use attention::{Concern, concerns};

const MAX_CONCERNS: usize = 40;

/// The objects of one kind, counted by health.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Tile {
    pub kind: KindId,
    pub title: String,
    pub availability: Availability,
    pub total: u32,
    pub health: Vec<HealthCount>,
}

/// An amount as a share of what is available.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Gauge {
    pub text: String,
    pub percent: u32,
}

impl From<Cell> for Gauge {
    fn from(bar: Cell) -> Self {
        let percent = if let CellView::Bar { percent, .. } = bar.view() { percent } else { 0 };
        Self { text: bar.as_text().into_owned(), percent }
    }
}

/// One node of the heat map.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct NodeHeat {
    pub key: Key,
    pub name: String,
    pub zone: String,
    pub health: Health,
    pub status: String,
    pub pods: u32,
    pub cpu: Gauge,
    pub memory: Gauge,
}

/// Requests against what is allocatable, over all namespaces.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Capacity {
    pub cpu: Gauge,
    pub memory: Gauge,
    pub nodes: Vec<NodeHeat>,
}

/// The content of the overview page.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub tiles: Vec<Tile>,
    pub capacity: Option<Capacity>,
    /// Why there is no `capacity`: the state of the nodes or of the pods.
    pub capacity_source: Availability,
    pub concerns: Vec<Concern>,
    pub concern_count: u32,
    /// Whether everything has loaded, so that no concerns means there are none.
    pub settled: bool,
}

fn overview_kinds() -> impl Iterator<Item = &'static dyn AnyKind> {
    registry::all().filter(|kind| kind.on_overview())
}

impl Overview {
    fn reads() -> Vec<&'static str> {
        overview_kinds().flat_map(|kind| Table::reads(kind.resource().id)).chain([EVENT, REPLICA_SET]).collect()
    }

    /// `namespaces` is empty for all; cluster-wide objects always count.
    fn new(snapshot: &Snapshot, namespaces: &[String]) -> Self {
        let in_scope = |entry: &Entry| {
            namespaces.is_empty()
                || entry.meta.namespace.is_empty()
                || namespaces.iter().any(|name| **name == *entry.meta.namespace)
        };
        let (mut tiles, mut unhealthy) = (Vec::new(), Vec::new());
        for definition in overview_kinds() {
            let ResourceType { id: kind, title, .. } = definition.resource();
            let availability = snapshot.availability(kind);
            let mut rows = definition.rows(snapshot.entries(kind), snapshot);
            rows.retain(|(entry, _)| in_scope(entry));
            let always_shown = kind == POD || kind == NODE || availability == Availability::Forbidden;
            if availability != Availability::Absent && (always_shown || !rows.is_empty()) {
                let health = count_health(rows.iter().map(|(_, row)| row.health));
                tiles.push(Tile {
                    kind: kind.into(),
                    title: title.to_owned(),
                    availability,
                    total: rows.len() as u32,
                    health,
                });
            }
            unhealthy.extend(
                rows.into_iter().filter(|(_, row)| row.problem.is_some()).map(|(entry, row)| (&entry.kind, entry, row)),
            );
        }
        let mut concerns = concerns(snapshot, &unhealthy, in_scope);
        let concern_count = concerns.len() as u32;
        concerns.truncate(MAX_CONCERNS);
        let lacking = [NODE, POD].into_iter().find(|kind| !snapshot.holds_all(kind));
        let capacity = lacking.is_none().then(|| Capacity::new(snapshot));
        Self {
            tiles,
            capacity,
            capacity_source: snapshot.availability(lacking.unwrap_or(NODE)),
            concerns,
            concern_count,
            settled: snapshot.kinds().all(|kind| snapshot.availability(kind) != Availability::Loading),
        }
    }
}

impl Capacity {
    fn new(snapshot: &Snapshot) -> Self {
        let entries = snapshot.entries(NODE);
        let loads = node_loads(entries, snapshot);
        let total = loads.iter().copied().fold(NodeLoad::default(), NodeLoad::plus);
        let nodes = entries.iter().zip(loads).map(|(node, load)| NodeHeat {
            key: node.key.clone(),
            name: node.meta.name.to_string(),
            zone: node.meta.labels.get(ZONE_LABEL).unwrap_or_default().to_owned(),
            health: node.row.health,
            status: node.row.status().unwrap_or_default().to_owned(),
            pods: load.pods as u32,
            cpu: load.cpu_bar().into(),
            memory: load.memory_bar().into(),
        });
        Self { cpu: total.cpu_bar().into(), memory: total.memory_bar().into(), nodes: nodes.collect() }
    }
}

/// Follows the overview of these namespaces, or of all if none is given.
pub async fn watch(
    connections: &Connections,
    connection: &ConnectionId,
    namespaces: Vec<String>,
    sink: impl Fn(Overview) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(connection).await?;
    // Kinds that are read from a paired connection belong on that connection's overview.
    let mut reads = Overview::reads();
    reads.retain(|kind| session.partner_for(kind).is_none());
    connections.watch(connection, &reads, move |snapshot| Overview::new(snapshot, &namespaces), sink).await
}
