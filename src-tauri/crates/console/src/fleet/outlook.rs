//! What writing some objects would do in a fleet, and the settings that its previews assume.

use qd_kinds::registry;
use qd_model::kubeadmiral::{self as ka, Cluster, FederatedCluster, Resource, Workload};
use qd_model::kubernetes::{CLAIM, CONFIG_MAP, NODE, SECRET, SERVICE_ACCOUNT};
use qd_model::{Object, Snapshot};
use qd_scheduler::fleet::{
    self, FleetImpact, FleetPreview, Settings, WORKLOAD_KINDS, before_and_after, gets_fleet_preview, impact_of,
};
use serde::Serialize;
use specta::Type;

use super::override_impact::{OverrideImpact, is_override_policy};
use super::received::FleetReceived;

/// The kinds that follow a workload whose pods refer to them.
pub(super) const FOLLOWER_KINDS: &[&str] = &[CONFIG_MAP, SECRET, CLAIM, SERVICE_ACCOUNT];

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
    /// What each cluster receives of the workloads in `previews`.
    pub received: Vec<FleetReceived>,
    /// The effect of the override policies and clusters among the objects.
    pub overrides: Option<OverrideImpact>,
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
        let workloads =
            shown.iter().filter(|object| gets_fleet_preview(object, snapshot) || was_federated(object, snapshot));
        let workloads: Vec<_> = workloads.map(|object| Workload::read(&object.value)).collect();
        let changes_copies = |object: &Object| is_override_policy(&object.kind) || object.kind == ka::CLUSTER;
        let own = before_and_after(snapshot, settings, (saved, deleted), registry::entry, |before, after| Self {
            previews: workloads.iter().map(|workload| FleetPreview::new(after, workload)).collect(),
            received: workloads.iter().map(|workload| FleetReceived::new(after, workload)).collect(),
            overrides: match shown.iter().chain(deleted).any(changes_copies) {
                true => OverrideImpact::new(before, after, saved, deleted),
                false => None,
            },
            ..Self::default()
        });
        Self {
            impact: shown
                .iter()
                .chain(deleted)
                .any(affects_scheduling)
                .then(|| impact_of(snapshot, settings, saved, deleted, registry::entry)),
            ..own
        }
    }
}

/// Whether the stored workload names a policy. Removing that withdraws the workload, which the preview must show.
fn was_federated(object: &Object, snapshot: &Snapshot) -> bool {
    snapshot.seen(&object.kind).any(|entry| entry.named_key() == object.key && entry.federated.is_some()) == Ok(true)
}

/// The kinds that every fleet view needs.
pub(crate) fn reads() -> Vec<&'static str> {
    [
        fleet::KINDS,
        WORKLOAD_KINDS,
        &[ka::COLLECTED, ka::CLUSTER_COLLECTED, ka::OVERRIDE_POLICY, ka::CLUSTER_OVERRIDE_POLICY, NODE],
    ]
    .concat()
}

/// The further kinds that the previews of these objects look up.
pub(crate) fn follower_reads(objects: &[Object]) -> &'static [&'static str] {
    if objects.iter().any(|object| ka::pod_spec_path(&object.kind).is_some()) { FOLLOWER_KINDS } else { &[] }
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
