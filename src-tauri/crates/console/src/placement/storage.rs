//! The storage page, and the two changes that it offers besides its forms.

use qd_kinds::storage::{self, StorageOverview};
use qd_model::kubernetes::CRD;
use qd_model::{ConnectionId, Object, Reference, from_value};
use qd_spec::plan::Intent;

use crate::change::{Changes, Review};
use crate::connection::Connections;
use crate::view::ViewId;
use crate::{Error, Result};

/// Follows the storage page.
pub async fn watch_storage(
    connections: &Connections,
    connection: &ConnectionId,
    sink: impl Fn(StorageOverview) + Send + 'static,
) -> Result<ViewId> {
    connections.watch(connection, storage::READS, storage::overview, sink).await
}

/// Proposes to install the storage CRDs.
pub async fn propose_storage_kinds(changes: &Changes, connection: &ConnectionId) -> Result<Review> {
    let puts = storage::crds().into_iter().map(|crd| Intent::put(connection, Object::named(CRD.into(), crd)));
    changes.propose_titled("Install the storage definitions", puts.collect()).await
}

/// Proposes a claim on an NFS node's volume.
pub async fn propose_storage_claim(connections: &Connections, changes: &Changes, node: &Reference) -> Result<Review> {
    let stored = connections.session(&node.connection).await?.connection.get(&node.kind, &node.key).await?;
    let claim = storage::claim_for(&from_value(&stored.value))
        .ok_or_else(|| Error::invalid("Only an NFS node has a volume to claim."))?;
    changes.propose(vec![Intent::put(&node.connection, claim)]).await
}
