//! Quartermaster's StorageCluster and StorageNode. Its operator no longer runs, so its one-time work is planned here.

mod crds;
mod dashboard;
mod detail;
mod forms;
mod hosts;
mod picker;
mod plan;
mod rules;
#[cfg(test)]
mod tests;

pub use crds::crds;
pub use dashboard::{StorageOverview, overview};
pub use rules::ALL as RULES;

use qd_model::Action;
use qd_model::kubernetes::{CLAIM, DEPLOYMENT, NAMESPACE, NODE, POD, SERVICE, STORAGE_CLASS, VOLUME};
use qd_model::storage::{API_VERSION, Driver, STORAGE_CLUSTER, STORAGE_NODE, StorageCluster, StorageNode};
use qd_spec::Area;

use crate::legacy::KindDef;

/// The kinds that the rules, the plan and the dashboard look up.
pub const READS: &[&str] =
    &[STORAGE_CLUSTER, STORAGE_NODE, NODE, NAMESPACE, DEPLOYMENT, POD, SERVICE, VOLUME, CLAIM, STORAGE_CLASS];

pub(crate) fn kinds() -> Vec<KindDef> {
    let kind = |id, plural, title| KindDef {
        reads: READS,
        rules_only: true,
        crd: Some(crds::crd),
        ..KindDef::new(id, API_VERSION, plural, title, Area::Storage)
    };
    vec![
        KindDef {
            summary: Some(|cluster| Box::new(StorageCluster::read(cluster))),
            columns: detail::cluster_columns(),
            joined_rows: Some((READS, detail::cluster_rows)),
            detail: detail::cluster,
            rules: Some(rules::cluster),
            form: Some(forms::cluster),
            blank: Some(forms::blank_cluster),
            plan: Some(plan::cluster),
            ..kind(STORAGE_CLUSTER, "storageclusters", "Storage clusters")
        },
        KindDef {
            summary: Some(|node| Box::new(StorageNode::read(node))),
            columns: detail::node_columns(),
            joined_rows: Some((READS, detail::node_rows)),
            actions: |node| match StorageNode::read(node).spec.driver {
                Some(Driver::Nfs) => &[Action::ClaimVolume],
                _ => &[],
            },
            detail: detail::node,
            rules: Some(rules::node),
            form: Some(forms::node),
            blank: Some(forms::blank_node),
            plan: Some(plan::node),
            ..kind(STORAGE_NODE, "storagenodes", "Storage nodes")
        },
    ]
}
