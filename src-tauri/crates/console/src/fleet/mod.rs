//! The fleet's pages and previews, on a connection that serves KubeAdmiral's kinds.

mod join;

pub use join::{JoinRequest, propose_join};
use qd_connect::Capability;
use qd_kinds::registry;
use qd_model::kubeadmiral::{self as ka, Cluster, FederatedCluster, Resource, Workload};
use qd_model::kubernetes::NODE;
use qd_model::{ConnectionId, Object, Reference, Snapshot};
use qd_scheduler::fleet::{
    self, Fleet, FleetImpact, FleetPreview, FleetWhatIf, FleetWorkloads, Settings, WORKLOAD_KINDS, gets_fleet_preview,
    impact_of, what_if,
};
use qd_scheduler::nodes::NodeChange;
use serde::Serialize;
use specta::Type;

use crate::change::{Changes, ReviewId};
use crate::connection::Connections;
use crate::draft::{DraftId, Drafts};
use crate::view::ViewId;
use crate::{Error, Result, blocking};

/// The kinds whose edits can move other objects.
const SCHEDULING_KINDS: &[&str] = &[ka::CLUSTER, ka::POLICY, ka::CLUSTER_POLICY, ka::PROFILE];

/// What writing some objects would do in the fleet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct FleetOutlook {
    /// The placement of each workload among the objects.
    pub previews: Vec<FleetPreview>,
    /// The effect of the policies, profiles and clusters among the objects.
    pub impact: Option<FleetImpact>,
}

impl FleetOutlook {
    fn new(snapshot: &Snapshot, settings: Settings, saved: &[Object], deleted: &[Object], shown: &[Object]) -> Self {
        let affects_scheduling = |object: &Object| SCHEDULING_KINDS.contains(&&*object.kind);
        let policies = saved.iter().filter(|object| affects_scheduling(object) && object.kind != ka::CLUSTER);
        let changed = snapshot.with(policies.map(registry::entry));
        let fleet = Fleet::new(&changed, settings);
        let workloads =
            shown.iter().filter(|object| gets_fleet_preview(object, snapshot) || was_federated(object, snapshot));
        Self {
            previews: workloads.map(|object| FleetPreview::new(&fleet, &Workload::read(&object.value))).collect(),
            impact: shown
                .iter()
                .chain(deleted)
                .any(affects_scheduling)
                .then(|| impact_of(snapshot, settings, saved, deleted, registry::entry)),
        }
    }
}

/// Whether the stored workload names a policy. Removing that withdraws the workload, which the preview must show.
fn was_federated(object: &Object, snapshot: &Snapshot) -> bool {
    snapshot.entries(&object.kind).iter().any(|entry| entry.named_key() == object.key && entry.federated.is_some())
}

fn reads() -> Vec<&'static str> {
    [fleet::KINDS, WORKLOAD_KINDS, &[ka::COLLECTED, ka::CLUSTER_COLLECTED, NODE]].concat()
}

fn settings(snapshot: &Snapshot, live: bool) -> Settings {
    let offers_katalyst =
        |cluster: &Cluster| Resource::KATALYST.iter().any(|own| cluster.supply(*own).allocatable.is_some());
    Settings {
        now: jiff::Timestamp::now().as_second(),
        // The controller manager's flags cannot be read through the API.
        katalyst: snapshot.all::<FederatedCluster>().any(|(_, cluster)| offers_katalyst(cluster)),
        default_types: !live || snapshot.entries(ka::TYPE_CONFIG).is_empty(),
    }
}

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
        let workload = snapshot.get(&kind, &key)?.federated.as_ref()?;
        Some(FleetPreview::new(&Fleet::new(snapshot, settings), workload))
    };
    watch_in_fleet(connections, &connection, &[&reference.kind], preview, sink).await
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
    let outlook = move |snapshot: &Snapshot, settings| {
        FleetOutlook::new(snapshot, settings, &objects, &[], objects.get(document..=document).unwrap_or_default())
    };
    watch_in_fleet(connections, &connection, &[], outlook, sink).await
}

/// Previews the writes of a review that go to one connection.
pub async fn preview_review(
    connections: &Connections,
    changes: &Changes,
    review: &ReviewId,
    connection: &ConnectionId,
) -> Result<FleetOutlook> {
    let (mut saved, mut deleted) = (Vec::new(), Vec::new());
    for write in changes.review_writes(review)?.into_iter().filter(|write| write.connection == *connection) {
        match write.after {
            Some(after) => saved.push(Object::named(write.kind, after)),
            None => deleted.extend(write.before.map(|before| Object::named(write.kind, before))),
        }
    }
    let session = connections.session(connection).await?;
    let snapshot = session.snapshot(&reads()).await;
    let settings = settings(&snapshot, session.can(Capability::Live));
    let outlook = move || FleetOutlook::new(&snapshot, settings, &saved, &deleted, &saved);
    blocking::try_run(outlook).await.map_err(|cause| Error::failed(format!("The fleet preview stopped: {cause}.")))
}
