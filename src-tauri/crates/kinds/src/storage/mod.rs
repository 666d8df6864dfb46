//! Quartermaster's StorageCluster and StorageNode. Its operator no longer runs, so its one-time work is planned here.

mod crds;
mod dashboard;
mod detail;
mod driver;
mod forms;
mod hosts;
mod members;
mod model;
mod objects;
mod picker;
mod plan;
mod rules;
#[cfg(test)]
mod tests;

pub use crds::crds;
pub use dashboard::{StorageOverview, overview};
pub use driver::Driver;
pub use members::{Member, members};
pub use model::NodeSpec;
pub use objects::{NODE_LABEL, claim_for, deployment, pods_of};
pub use rules::ALL as RULES;

use crate::Action;
use crate::kubernetes::{CLAIM, DEPLOYMENT, NAMESPACE, NODE, POD, SERVICE, STORAGE_CLASS, VOLUME};
use crate::registry::{Area, KindDef};

pub const STORAGE_CLUSTER: &str = "StorageCluster.storage.coreos.com";
pub const STORAGE_NODE: &str = "StorageNode.storage.coreos.com";
const API_VERSION: &str = "storage.coreos.com/v1alpha1";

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
            summary: Some(|cluster| Box::new(model::StorageCluster::read(cluster))),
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
            summary: Some(|node| Box::new(model::StorageNode::read(node))),
            columns: detail::node_columns(),
            joined_rows: Some((READS, detail::node_rows)),
            actions: |node| match model::StorageNode::read(node).spec.driver {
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
