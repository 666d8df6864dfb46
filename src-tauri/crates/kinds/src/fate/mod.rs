//! FATE, the federated learning platform: its cluster specs, the operator's resources and KubeFATE's records.

pub mod chart;
mod cluster;
mod crds;
pub mod dashboard;
pub mod engine;
pub mod federation;
mod forms;
pub mod install;
mod keys;
mod notes;
mod plan;
mod route;
mod rules;
mod secrets;
mod shape;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

pub use chart::Chart;
pub use cluster::{ClusterSpec, Dialect};
pub use crds::crds;
pub use dashboard::Party;
pub use rules::ids::ALL as RULES;
pub use secrets::{masked, passwords};
use serde_json::Value;

use crate::Json;
use crate::kind::Verb;
use crate::kubernetes::{
    CONFIG_MAP, DEPLOYMENT, INGRESS, INGRESS_CLASS, NAMESPACE, NODE, SECRET, SERVICE, STATEFUL_SET, STORAGE_CLASS,
};
use crate::registry::{Area, KindDef};

pub const API_VERSION: &str = "app.kubefate.net/v1beta1";

/// A bare `cluster.yaml`, in a file or installed by KubeFATE.
pub const CLUSTER: &str = "fate/Cluster";
/// KubeFATE's record of an install, an update or an uninstall.
pub const JOB: &str = "fate/Job";
pub const CHART: &str = "fate/Chart";
pub const KUBEFATE: &str = "Kubefate.app.kubefate.net";
pub const FATE_CLUSTER: &str = "FateCluster.app.kubefate.net";
pub const FATE_JOB: &str = "FateJob.app.kubefate.net";

/// The kinds that a KubeFATE connection takes from the Kubernetes connection that it is paired with.
pub const LENT_KINDS: &[&str] =
    &[NAMESPACE, NODE, DEPLOYMENT, STATEFUL_SET, SERVICE, INGRESS, INGRESS_CLASS, STORAGE_CLASS];

/// The action on a [`JOB`].
pub const STOP: &str = "stop";
/// The action on [`CHART`], whose arguments are `fileName` and, in base64, `archive`.
pub const UPLOAD: &str = "upload";

pub fn is_cluster_yaml(document: &Value) -> bool {
    !document.has("kind") && ["chartName", "partyId"].iter().any(|key| document.get(key).is_some())
}

pub(crate) fn kinds() -> Vec<KindDef> {
    let resource = |id, plural, title| KindDef {
        rules_only: true,
        crd: Some(crds::crd),
        on_overview: true,
        ..KindDef::new(id, API_VERSION, plural, title, Area::Fate)
    };
    let mut kinds = vec![
        KindDef {
            reads: &[CHART],
            rules: Some(rules::check_cluster),
            secrets: passwords,
            plan: Some(plan::cluster),
            on_overview: true,
            ..KindDef::new(CLUSTER, "", "parties", "Parties", Area::Fate)
        },
        KindDef {
            plan: Some(plan::job),
            on_overview: true,
            ..KindDef::new(JOB, "", "deployjobs", "Deploy jobs", Area::Fate)
        },
        KindDef::new(CHART, "", "charts", "Charts", Area::Fate).cluster_wide(),
        KindDef {
            reads: &[KUBEFATE, SECRET, CONFIG_MAP],
            rules: Some(rules::check_cluster),
            secrets: passwords,
            plan: Some(plan::fate_cluster),
            ..resource(FATE_CLUSTER, "fateclusters", "FATE clusters")
        },
        KindDef {
            reads: &[FATE_CLUSTER],
            rules: Some(rules::check_job),
            ..resource(FATE_JOB, "fatejobs", "FATE jobs")
        },
        KindDef {
            reads: &[FATE_CLUSTER, NODE, DEPLOYMENT],
            rules: Some(rules::check_kubefate),
            secrets: passwords,
            plan: Some(plan::kubefate),
            ..resource(KUBEFATE, "kubefates", "Kubefates")
        },
    ];
    for kind in &mut kinds {
        if kind.info.id == JOB || kind.info.id == CHART {
            kind.info.verbs = vec![Verb::Delete];
        }
        if kind.info.id == CLUSTER || kind.info.id == FATE_CLUSTER {
            kind.also_reads(&[CLUSTER, FATE_CLUSTER]);
            kind.also_reads(LENT_KINDS);
        }
        dashboard::attach(kind);
        forms::attach(kind);
    }
    kinds
}
