//! What writing some objects would do in a fleet, and the settings that its previews assume.

use qd_kinds::registry;
use qd_model::kubeadmiral::{self as ka, Cluster, FederatedCluster, Resource, Workload};
use qd_model::kubernetes::NODE;
use qd_model::{Object, Snapshot};
use qd_scheduler::fleet::{
    self, Fleet, FleetImpact, FleetPreview, Settings, WORKLOAD_KINDS, gets_fleet_preview, impact_of,
};
use serde::Serialize;
use specta::Type;

/// Whether edits of this kind can move other objects.
pub(crate) fn affects_scheduling(kind: &str) -> bool {
    [ka::CLUSTER, ka::POLICY, ka::CLUSTER_POLICY, ka::PROFILE].contains(&kind)
}

/// What writing some objects would do in the fleet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct FleetOutlook {
    /// The placement of each workload among the objects.
    pub previews: Vec<FleetPreview>,
    /// The effect of the policies, profiles and clusters among the objects.
    pub impact: Option<FleetImpact>,
}

impl FleetOutlook {
    /// `shown` are those of `saved` that get a preview.
    pub(crate) fn new(
        snapshot: &Snapshot,
        settings: Settings,
        saved: &[Object],
        deleted: &[Object],
        shown: &[Object],
    ) -> Self {
        let affects_scheduling = |object: &Object| affects_scheduling(&object.kind);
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
    snapshot.seen(&object.kind).any(|entry| entry.named_key() == object.key && entry.federated.is_some()) == Ok(true)
}

/// The kinds that every fleet view needs.
pub(crate) fn reads() -> Vec<&'static str> {
    [fleet::KINDS, WORKLOAD_KINDS, &[ka::COLLECTED, ka::CLUSTER_COLLECTED, NODE]].concat()
}

pub(crate) fn settings(snapshot: &Snapshot, live: bool) -> Settings {
    let offers_katalyst =
        |cluster: &Cluster| Resource::KATALYST.iter().any(|own| cluster.supply(*own).allocatable.is_some());
    Settings {
        now: jiff::Timestamp::now().as_second(),
        // The controller manager's flags cannot be read through the API.
        katalyst: snapshot.seen_summaries::<FederatedCluster>().any(|(_, cluster)| offers_katalyst(cluster))
            == Ok(true),
        default_types: !live || snapshot.seen(ka::TYPE_CONFIG).any(|_| true) != Ok(true),
    }
}
