//! The node scheduler's previews, kept live for drafts, reviews and pending pods.

mod snapshot;
mod storage;
mod what_if;

use qd_connect::Capability;
use qd_kinds::registry;
use qd_manifest::Json;
use qd_model::kubeadmiral::CLUSTER;
use qd_model::kubernetes::POD;
use qd_model::storage::{NODE_LABEL, STORAGE_CLUSTER, STORAGE_NODE};
use qd_model::{ConnectionId, Object, Reference, Snapshot};
use qd_policy::admission::{self, Admitter};
use qd_scheduler::fleet::gets_fleet_preview;
use qd_scheduler::nodes::{self, NodePreview};
use qd_scheduler::storage::{StoragePreview, is_storage};
use serde::{Deserialize, Serialize};
pub use snapshot::{SavedSnapshot, save_snapshot};
use specta::Type;
pub use storage::{propose_storage_claim, propose_storage_kinds, watch_storage};
pub use what_if::{NodeWhatIfView, watch_what_if};

use crate::Result;
use crate::change::{Changes, ReviewId};
use crate::connection::Connections;
use crate::draft::{DraftId, Drafts};
use crate::view::{ViewId, Views};

/// What to preview the placement of.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PlacementSubject {
    /// As the draft is now. A new `revision` only tells the window to ask again.
    Draft {
        draft: DraftId,
        revision: u32,
    },
    Review {
        review: ReviewId,
    },
    /// Has a preview only while it has no node.
    Pod {
        reference: Reference,
    },
}

/// Where a subject's workloads and storage would go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct Placements {
    pub workloads: Vec<NodePreview>,
    pub storage: Vec<StoragePreview>,
}

/// Follows where the subject's pods and storage would be placed.
pub async fn watch(
    connections: &Connections,
    views: &Views,
    drafts: &Drafts,
    changes: &Changes,
    subject: PlacementSubject,
    sink: impl Fn(Placements) + Send + 'static,
) -> Result<ViewId> {
    let is_review = matches!(subject, PlacementSubject::Review { .. });
    let (connection, objects) = match subject {
        PlacementSubject::Draft { draft, .. } => drafts.objects(&draft).await?,
        PlacementSubject::Review { review } => reviewed_objects(changes, &review)?,
        PlacementSubject::Pod { reference: Reference { connection, kind, key } } => {
            let value = connections.session(&connection).await?.connection.get(&kind, &key).await?.value;
            (connection, [Object { kind, key, value }].into_iter().filter(nodes::awaits_placement).collect())
        }
    };
    if !objects.iter().any(is_placed) {
        sink(Placements::default());
        return Ok(views.start(None, async {}));
    }
    let (session, kinds) = (connections.session(&connection).await?, reads(&objects));
    let live = session.can(Capability::Live);
    if is_review {
        // Apply is enabled by the first preview, so load everything before computing it.
        session.snapshot(&kinds).await;
    }
    connections.watch(&connection, &kinds, move |snapshot| placements(snapshot, &objects, live), sink).await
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

/// The objects that a review writes to the first connection that gets a workload or storage. Edits that do not
/// change `spec` are left out.
fn reviewed_objects(changes: &Changes, review: &ReviewId) -> Result<(ConnectionId, Vec<Object>)> {
    let mut written = Vec::new();
    for write in changes.review_writes(review)? {
        let changes_spec =
            |after: &serde_json::Value| write.before.as_ref().is_none_or(|it| it["spec"] != after["spec"]);
        let after =
            write.after.clone().filter(|after| changes_spec(after) && !(write.kind == POD && write.before.is_some()));
        written.extend(after.map(|after| (write.connection, Object::named(write.kind, after))));
    }
    let connection = written.iter().find(|(_, object)| is_placed(object)).map(|(id, _)| id.clone()).unwrap_or_default();
    let mut objects: Vec<_> =
        written.into_iter().filter(|(id, _)| *id == connection).map(|(_, object)| object).collect();
    // A storage cluster's preview covers its nodes, and a node's covers its Deployment.
    let has = |kind| objects.iter().any(|object| object.kind == kind);
    let (has_cluster, has_node) = (has(STORAGE_CLUSTER), has(STORAGE_NODE));
    let serves_storage = |object: &Object| object.value.at("metadata.labels").get(NODE_LABEL).is_some();
    objects.retain(|object| !(has_cluster && object.kind == STORAGE_NODE || has_node && serves_storage(object)));
    Ok((connection, objects))
}

fn is_placed(object: &Object) -> bool {
    nodes::has_pods(&object.kind) || is_storage(object)
}

/// Where the pods and the storage of `objects` would go. `live` is false for a folder.
pub(crate) fn placements(snapshot: &Snapshot, objects: &[Object], live: bool) -> Placements {
    let local: Vec<_> = objects.iter().filter(|it| !gets_fleet_preview(it, snapshot)).cloned().collect();
    let storage = objects.iter().filter(|object| is_storage(object));
    // A claim or a Service beside a workload counts as applied.
    let applied = snapshot.with(local.iter().filter(|object| !nodes::has_pods(&object.kind)).map(registry::entry));
    let admitter = Admitter::new(&applied, live);
    let workloads = nodes::preview(&applied, &local, &mut admitter.clone());
    Placements {
        workloads: workloads.into_iter().map(NodePreview::shortened).collect(),
        storage: storage
            .map(|object| qd_scheduler::storage::preview(snapshot, object, &mut admitter.clone()))
            .collect(),
    }
}
