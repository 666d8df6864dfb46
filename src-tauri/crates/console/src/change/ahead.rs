//! Asks a cluster early for what later stages of a review will need, so that the round trips overlap.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::join_all;
use qd_kinds::registry;
use qd_model::ConnectionId;
use qd_spec::plan::Planned;

use super::check::DryRun;
use super::consequences::object_change;
use super::schemas::SchemaCache;
use super::validation::Batch;
use crate::connection::{Connections, Session};
use crate::store::Lease;
use crate::{checks, fleet};

/// The schemas and lists that validation reads. The lists load for as long as the leases are held.
pub(super) async fn for_validation(connections: &Connections, batches: &[Batch], schemas: &SchemaCache) -> Vec<Lease> {
    let mut leases = Vec::new();
    for (connection, objects) in batches {
        let Some(session) = cluster(connections, connection).await else { continue };
        let kinds: BTreeSet<_> = objects.iter().map(|object| &object.kind).collect();
        let mut reads = fleet::findings::reads(objects);
        reads.extend(kinds.iter().flat_map(|kind| registry::kind(kind).reads()).copied());
        leases.push(session.store.lease(&reads));
        let asked: Vec<_> = kinds.into_iter().map(|kind| schemas.served(&session, kind)).collect();
        join_all(asked).await;
    }
    leases
}

/// The lists that the policy checks read.
pub(super) async fn for_checks(connections: &Connections, steps: &[Planned]) -> Vec<Lease> {
    let ids: BTreeSet<_> = steps.iter().map(|planned| &planned.step.connection).collect();
    let mut leases = Vec::new();
    for id in ids {
        let Some(session) = cluster(connections, id).await else { continue };
        let own = steps.iter().filter(|planned| planned.step.connection == *id);
        let changes: Vec<_> = own.filter_map(|planned| object_change(planned, &DryRun::Skipped)).collect();
        leases.push(session.store.lease(&checks::queries(&changes)));
    }
    leases
}

async fn cluster(connections: &Connections, id: &ConnectionId) -> Option<Arc<Session>> {
    connections.session(id).await.ok().filter(|session| session.site().is_cluster())
}
