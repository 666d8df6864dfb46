//! FATE, the federated learning platform: the cluster.yaml, KubeFATE's records and fate-operator's resources.

// What several kinds share.
mod crds;
mod dashboard;
pub mod federation;
mod forms;
mod party;
mod passwords;
mod plan;
pub mod release;
mod rules;
pub mod running;
pub mod submission;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod tls;
pub mod upgrade;
mod volumes;

// The kinds.
mod chart;
mod cluster;
mod fate_cluster;
mod fate_job;
pub mod flow;
mod job;
mod kubefate;

pub use crds::crds;
pub use dashboard::{InstalledParty, ModuleHealth, installed_parties};
pub use kubefate::{install, installed};
pub use party::{DEFAULT_VERSION, OFFERED_VERSIONS, Party, PartyDocument, Stack, Version};
pub use passwords::new_password;
use qd_model::kubernetes::{
    CLAIM, DEPLOYMENT, INGRESS, INGRESS_CLASS, JOB, NAMESPACE, NODE, SECRET, SERVICE, STATEFUL_SET, STORAGE_CLASS,
    VOLUME,
};
use qd_model::storage::STORAGE_NODE;
use qd_spec::AnyKind;
pub use rules::ids::ALL as RULES;
pub use tls::{TlsRole, TlsSecret, WantedCertificate};

/// The kinds that a KubeFATE connection takes from the Kubernetes connection that it is paired with.
pub const LENT_KINDS: &[&str] = &[
    NAMESPACE,
    NODE,
    DEPLOYMENT,
    STATEFUL_SET,
    SERVICE,
    INGRESS,
    INGRESS_CLASS,
    STORAGE_CLASS,
    CLAIM,
    VOLUME,
    JOB,
    SECRET,
    STORAGE_NODE,
];

/// In the order of the navigation.
pub(crate) const KINDS: &[&dyn AnyKind] = &[
    &cluster::ClusterKind,
    &job::DeployJobKind,
    &chart::ChartKind,
    &fate_cluster::FateClusterKind,
    &fate_job::FateJobKind,
    &kubefate::KubefateKind,
];
