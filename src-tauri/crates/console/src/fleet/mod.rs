//! The fleet's pages and previews, on a connection that serves KubeAdmiral's kinds.

pub(crate) mod arrivals;
mod blame;
pub(crate) mod copies;
pub(crate) mod findings;
pub(crate) mod fit;
mod follow;
#[cfg(test)]
pub(crate) mod health_tests;
mod in_members;
mod join;
pub(crate) mod outlook;
mod override_impact;
mod received;
#[cfg(test)]
mod tests;
mod validity;

pub use copies::{FleetCopies, watch_copies};
pub use findings::add_offline_findings;
pub use fit::MemberFits;
pub use in_members::{FitSubject, watch_fits};
pub use join::{JoinRequest, propose_join};
pub use outlook::FleetOutlook;
use qd_connect::Capability;
use qd_model::kubeadmiral::{Workload, pod_spec_path};
use qd_model::{ConnectionId, Reference, Snapshot};
use qd_scheduler::fleet::{Fleet, FleetPreview, FleetWhatIf, FleetWorkloads, Settings, gets_fleet_preview, what_if};
use qd_scheduler::nodes::NodeChange;
pub use received::FleetReceived;

use crate::Result;
use crate::connection::Connections;
use crate::draft::{DraftId, Drafts};
use crate::view::ViewId;
use outlook::{FOLLOWER_KINDS, reads, settings};

async fn watch_in_fleet<T: Clone + PartialEq + Send + 'static>(
    connections: &Connections,
    connection: &ConnectionId,
    also: &[&str],
    compute: impl Fn(&Snapshot, Settings) -> T + Send + 'static,
    sink: impl Fn(T) + Send + 'static,
) -> Result<ViewId> {
    let live = connections.session(connection).await?.can(Capability::Live);
    let kinds = [&reads(), also].concat();
    // Until the fleet has loaded, every policy would seem to be missing.
    let _loaded = connections.session(connection).await?.snapshot(&kinds).await;
    connections.watch(connection, &kinds, move |snapshot| compute(snapshot, settings(snapshot, live)), sink).await
}

/// Follows the fleet's workloads that match the search.
pub async fn watch_workloads(
    connections: &Connections,
    connection: &ConnectionId,
    search: String,
    sink: impl Fn(FleetWorkloads) + Send + 'static,
) -> Result<ViewId> {
    let list = move |snapshot: &Snapshot, settings| FleetWorkloads::new(&Fleet::new(snapshot, settings), &search);
    watch_in_fleet(connections, connection, &[], list, sink).await
}

/// Follows a stored workload's placement, which is `None` if it names no policy.
pub async fn watch_preview(
    connections: &Connections,
    reference: Reference,
    sink: impl Fn(Option<FleetPreview>) + Send + 'static,
) -> Result<ViewId> {
    let Reference { connection, kind, key } = reference.clone();
    let preview = move |snapshot: &Snapshot, settings| {
        let workload = snapshot.look_up_key(&kind, &key).ok()??.federated.as_ref()?;
        Some(FleetPreview::new(&Fleet::new(snapshot, settings), workload))
    };
    watch_in_fleet(connections, &connection, &[&reference.kind], preview, sink).await
}

/// Follows what each cluster receives of a stored workload, which is `None` if it names no policy.
pub async fn watch_received(
    connections: &Connections,
    reference: Reference,
    sink: impl Fn(Option<FleetReceived>) + Send + 'static,
) -> Result<ViewId> {
    let Reference { connection, kind, key } = reference.clone();
    let received = move |snapshot: &Snapshot, settings| {
        let workload = snapshot.look_up_key(&kind, &key).ok()??.federated.as_ref()?;
        Some(FleetReceived::new(&Fleet::new(snapshot, settings), workload))
    };
    let followers = if pod_spec_path(&reference.kind).is_some() { FOLLOWER_KINDS } else { &[] };
    watch_in_fleet(connections, &connection, &[&[&*reference.kind][..], followers].concat(), received, sink).await
}

/// Follows where a stored workload would go with this many replicas, which is `None` if it is not the fleet's to run.
pub async fn watch_scaled(
    connections: &Connections,
    reference: Reference,
    replicas: u32,
    sink: impl Fn(Option<FleetPreview>) + Send + 'static,
) -> Result<ViewId> {
    let object = in_members::scaled(connections, &reference, replicas).await?;
    let preview = move |snapshot: &Snapshot, settings| {
        gets_fleet_preview(&object, snapshot)
            .then(|| FleetPreview::new(&Fleet::new(snapshot, settings), &Workload::read(&object.value)))
    };
    watch_in_fleet(connections, &reference.connection, &[], preview, sink).await
}

/// Follows how the fleet's placements would change if member clusters changed.
pub async fn watch_what_if(
    connections: &Connections,
    connection: &ConnectionId,
    changes: Vec<NodeChange>,
    sink: impl Fn(FleetWhatIf) + Send + 'static,
) -> Result<ViewId> {
    watch_in_fleet(connections, connection, &[], move |snapshot, settings| what_if(snapshot, settings, &changes), sink)
        .await
}

/// Previews one document of a draft as it is now, as if the draft's other documents were saved.
pub async fn watch_draft(
    connections: &Connections,
    drafts: &Drafts,
    draft: &DraftId,
    document: usize,
    sink: impl Fn(FleetOutlook) + Send + 'static,
) -> Result<ViewId> {
    let (connection, objects) = drafts.objects(draft).await?;
    let followers = outlook::follower_reads(&objects);
    let outlook = move |snapshot: &Snapshot, settings| {
        FleetOutlook::new(snapshot, settings, &objects, &[], objects.get(document..=document).unwrap_or_default())
    };
    watch_in_fleet(connections, &connection, followers, outlook, sink).await
}
