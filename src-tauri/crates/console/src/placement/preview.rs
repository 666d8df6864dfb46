//! Where some objects' pods and storage would go, with admission asked first.

use qd_kinds::registry;
use qd_model::kubeadmiral::CLUSTER;
use qd_model::storage::{STORAGE_CLUSTER, STORAGE_NODE};
use qd_model::{Object, Snapshot};
use qd_policy::admission::{self, Admitter};
use qd_scheduler::fleet::gets_fleet_preview;
use qd_scheduler::nodes::{self, NodePreview};
use qd_scheduler::storage::{StoragePreview, is_storage};
use serde::Serialize;
use specta::Type;

/// Where a subject's workloads and storage would go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct Placements {
    pub workloads: Vec<NodePreview>,
    pub storage: Vec<StoragePreview>,
}

/// The kinds that [`placements`] needs for these objects.
pub(crate) fn reads(objects: &[Object]) -> Vec<&'static str> {
    let mut kinds = [nodes::READS, admission::READS, &[CLUSTER]].concat();
    if objects.iter().any(is_storage) {
        kinds.extend([STORAGE_CLUSTER, STORAGE_NODE]);
    }
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// Whether the object has pods or storage to place.
pub(crate) fn is_placed(object: &Object) -> bool {
    nodes::has_pods(&object.kind) || is_storage(object)
}

/// Where the pods of these workloads would go on the connection's own nodes.
pub(crate) fn on_own_nodes(snapshot: &Snapshot, workloads: &[Object], live: bool) -> Vec<NodePreview> {
    let mut admitter = Admitter::new(snapshot, live).previewing(workloads);
    nodes::preview(snapshot, workloads, &mut admitter).into_iter().map(NodePreview::shortened).collect()
}

/// Where the pods and the storage of `objects` would go. `live` is false for a folder.
pub(crate) fn placements(snapshot: &Snapshot, objects: &[Object], live: bool) -> Placements {
    let local: Vec<_> = objects.iter().filter(|it| !gets_fleet_preview(it, snapshot)).cloned().collect();
    let storage = objects.iter().filter(|object| is_storage(object));
    // A claim or a Service beside a workload counts as applied.
    let applied = snapshot.with(local.iter().filter(|object| !nodes::has_pods(&object.kind)).map(registry::entry));
    let admitter = Admitter::new(&applied, live).previewing(&local);
    Placements {
        workloads: on_own_nodes(&applied, &local, live),
        storage: storage
            .map(|object| qd_scheduler::storage::preview(snapshot, object, &mut admitter.clone()))
            .collect(),
    }
}
