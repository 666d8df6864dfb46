//! The storage page.

use qd_model::kubernetes::{Claim, StorageClass, Volume};
use qd_model::storage::{STORAGE_CLUSTER, STORAGE_NODE, StorageCluster, StorageNode, StoredNode};
use qd_model::{Availability, Cell, CellView, Count, Entry, Incomplete, KindId, Model, Snapshot, show_bytes};
use serde::Serialize;
use specta::Type;

use super::health::{StorageClusterView, Views, cluster_of, group};

/// Longer lists are left to the kind's own table.
const LISTED: usize = 8;

/// All that the storage page shows.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageOverview {
    /// Of the two kinds: absent where their definitions are not installed.
    pub availability: Availability,
    pub clusters: Vec<StorageClusterView>,
    pub lists: Vec<StorageList>,
}

/// The first objects of one of Kubernetes' own storage kinds.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageList {
    pub kind: KindId,
    pub total: Count,
    /// Why there may be more.
    pub gap: Option<String>,
    pub rows: Vec<Vec<CellView>>,
}

/// The page, from a snapshot of the kinds in `READS`.
pub fn overview(snapshot: &Snapshot) -> StorageOverview {
    let views = Views::new(snapshot);
    let clusters = snapshot.seen_summaries::<StorageCluster>().map(|(entry, it)| views.cluster(entry, it));
    #[expect(clippy::disallowed_methods, reason = "the page shows `availability`")]
    let mut clusters: Vec<_> = clusters.collect().so_far();
    let is_alone = |node: &StoredNode| {
        let is_missing =
            |cluster| matches!(snapshot.look_up(STORAGE_CLUSTER, &node.0.meta.namespace, cluster), Ok(None));
        cluster_of(*node).is_none_or(is_missing)
    };
    let alone = snapshot.seen_summaries::<StorageNode>().filter(is_alone).map(|node| views.node(node));
    clusters.extend(Some(group("Nodes without a cluster", alone)).filter(|group| !group.zones.is_empty()));

    let status = |entry: &Entry| entry.row.status().map_or(Cell::Empty, |word| Cell::status(entry.row.health, word));
    let lists = vec![
        list::<Volume>(snapshot, |entry, it| [Cell::text(show_bytes(it.size)), status(entry)]),
        list::<Claim>(snapshot, |entry, it| [Cell::text(show_bytes(it.size)), status(entry)]),
        list::<StorageClass>(snapshot, |_, it| {
            [
                Cell::text(it.provisioner.as_deref().unwrap_or("no provisioner")),
                Cell::text(if it.is_default { "default" } else { "" }),
            ]
        }),
    ];
    let mut kinds = [STORAGE_CLUSTER, STORAGE_NODE].map(|kind| snapshot.availability(kind)).into_iter();
    let availability = kinds.find(|it| *it != Availability::Complete).unwrap_or(Availability::Complete);
    StorageOverview { availability, clusters, lists }
}

/// Those that need attention come first.
fn list<M: Model>(snapshot: &Snapshot, cells: impl Fn(&Entry, &M::Summary) -> [Cell; 2]) -> StorageList {
    let kind = M::TYPE.id;
    let mut gap = None;
    let all =
        snapshot.seen_summaries::<M>().sorted_by_key(|(entry, _)| entry.row.health).reporting(|it| gap = Some(it));
    let row = |&(entry, summary): &(&Entry, &M::Summary)| {
        let name = Cell::link(&*entry.named_key(), kind, entry.key.clone());
        [name].iter().chain(&cells(entry, summary)).map(Cell::view).collect()
    };
    StorageList {
        kind: kind.into(),
        total: Count::new(all.len(), gap.as_ref()),
        gap: gap.filter(|gap| !gap.is_stale()).map(|gap| Incomplete::sentence(&[gap])),
        rows: all.iter().take(LISTED).map(row).collect(),
    }
}
