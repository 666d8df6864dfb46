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
mod shape;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

pub use chart::Chart;
pub use cluster::{ClusterSpec, Dialect};
pub use crds::crds;
pub use dashboard::Party;
use qd_model::Verb;
use qd_model::fate::{API_VERSION, CHART, CLUSTER, FATE_CLUSTER, FATE_JOB, JOB, KUBEFATE};
use qd_model::kubernetes::{
    CONFIG_MAP, DEPLOYMENT, INGRESS, INGRESS_CLASS, NAMESPACE, NODE, SECRET, SERVICE, STATEFUL_SET, STORAGE_CLASS,
};
use qd_spec::Area;
pub use rules::ids::ALL as RULES;

use crate::legacy::KindDef;

/// The kinds that a KubeFATE connection takes from the Kubernetes connection that it is paired with.
pub const LENT_KINDS: &[&str] =
    &[NAMESPACE, NODE, DEPLOYMENT, STATEFUL_SET, SERVICE, INGRESS, INGRESS_CLASS, STORAGE_CLASS];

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
