//! KubeAdmiral: member clusters, propagation policies and the objects that it federates.

pub mod annotations;
mod checked;
mod cluster;
mod collected_status;
mod condition;
mod federated_object;
mod federation;
mod following;
mod health;
mod ids;
mod matching;
mod member_health;
mod membership;
mod override_policy;
mod overrides;
mod placement;
mod plugins;
mod policy;
mod profile;
mod resource;
mod taint;
mod template;
mod terms;
#[cfg(test)]
mod tests;
mod type_config;
mod webhook;
mod workload;

pub use checked::*;
pub use cluster::*;
pub use collected_status::*;
pub use condition::*;
pub use federated_object::*;
pub use federation::*;
pub use following::*;
pub use health::*;
pub use ids::*;
pub use matching::*;
pub use member_health::*;
pub use membership::*;
pub use override_policy::*;
pub use overrides::*;
pub use placement::*;
pub use plugins::*;
pub use policy::*;
pub use profile::*;
pub use resource::*;
pub use taint::*;
pub use terms::*;
pub use type_config::*;
pub use webhook::*;
pub use workload::*;

use crate::KnownType;

pub(crate) const TYPES: &[KnownType] = &[
    KnownType::of::<FederatedCluster>(),
    KnownType::of::<PropagationPolicy>(),
    KnownType::of::<ClusterPropagationPolicy>(),
    KnownType::of::<OverridePolicy>(),
    KnownType::of::<SchedulingProfile>(),
    KnownType::of::<FederatedObject>(),
    KnownType::of::<ClusterOverridePolicy>(),
    KnownType::of::<ClusterFederatedObject>(),
    KnownType::of::<CollectedStatus>(),
    KnownType::of::<ClusterCollectedStatus>(),
    KnownType::of::<FederatedTypeConfig>(),
    KnownType::of::<SchedulerWebhook>(),
];
