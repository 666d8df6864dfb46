//! The node scheduler's previews, kept live for drafts and pending pods.

pub(crate) mod party;
pub(crate) mod preview;
mod snapshot;
mod storage;
mod what_if;

pub use party::PartyPlacement;
pub use preview::Placements;
use qd_connect::Capability;
use qd_model::{Object, Reference, Snapshot};
use qd_scheduler::nodes;
use serde::Deserialize;

use preview::{is_placed, placements, reads};
pub use snapshot::{SavedSnapshot, save_snapshot};
use specta::Type;
pub use storage::{propose_storage_claim, propose_storage_kinds, watch_storage};
pub use what_if::{NodeWhatIfView, container_requests, propose_what_if, watch_what_if};

use crate::Result;
use crate::connection::Connections;
use crate::draft::{DraftId, Drafts};
use crate::view::{ViewId, Views};

/// What to preview the placement of.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PlacementSubject {
    /// As the draft is now. A new `revision` only tells the window to ask again.
    Draft { draft: DraftId, revision: u32 },

    /// Has a preview only while it has no node.
    Pod { reference: Reference },
}

/// Follows where the subject's pods and storage would be placed.
pub async fn watch(
    connections: &Connections,
    views: &Views,
    drafts: &Drafts,

    subject: PlacementSubject,
    sink: impl Fn(Placements) + Send + 'static,
) -> Result<ViewId> {
    let (connection, objects) = match subject {
        PlacementSubject::Draft { draft, .. } => drafts.objects(&draft).await?,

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

    connections.watch(&connection, &kinds, move |snapshot| placements(snapshot, &objects, live, &[]), sink).await
}

/// Follows what the FATE parties of a draft would ask of their cluster, and whether they would get it.
pub async fn watch_parties(
    connections: &Connections,
    views: &Views,
    drafts: &Drafts,
    draft: &DraftId,
    sink: impl Fn(Vec<PartyPlacement>) + Send + 'static,
) -> Result<ViewId> {
    let (connection, objects) = drafts.objects(draft).await?;
    let parties: Vec<_> = objects.iter().filter_map(party::party_of).collect();
    let Some(cluster) = party::cluster_of(&connections.session(&connection).await?).filter(|_| !parties.is_empty())
    else {
        sink(party::party_placements(&parties, None, true));
        return Ok(views.start(None, async {}));
    };
    let (queries, live) = (party::queries(&parties), cluster.can(Capability::Live));
    let compute = move |snapshot: &Snapshot| party::party_placements(&parties, Some(snapshot), live);
    connections.watch(&cluster.id, &queries, compute, sink).await
}
