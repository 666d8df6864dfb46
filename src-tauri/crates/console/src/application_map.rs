//! The live map of an application.

use qd_connect::{Capability, Query};
use qd_model::kubeadmiral::HEALTH_READS;
use qd_model::{Availability, ConnectionId, Snapshot};
use qd_policy::impact::{ApplicationMap, MapQuery, map_reads};

use crate::connection::Connections;
use crate::view::ViewId;
use crate::{Result, checks};

/// Follows the map of one application of a namespace. It is `None` while the lists load.
pub async fn watch(
    connections: &Connections,
    connection: &ConnectionId,
    query: MapQuery,
    sink: impl Fn(Option<ApplicationMap>) + Send + 'static,
) -> Result<ViewId> {
    let live = connections.session(connection).await?.can(Capability::Live);
    let queries: Vec<_> =
        map_reads(&query.namespace).map(checks::query).chain(HEALTH_READS.iter().map(Query::from)).collect();
    let view = move |snapshot: &Snapshot| {
        let is_loading = snapshot.kinds().any(|kind| snapshot.availability(kind) == Availability::Loading);
        (!is_loading).then(|| ApplicationMap::of(snapshot, live, &query))
    };
    connections.watch(connection, &queries, view, sink).await
}
