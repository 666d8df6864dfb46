//! The operator's work for a StorageCluster: one StorageNode for each entry of its list.

use qd_model::kubernetes::ObjectMeta;
use qd_model::storage::{
    API_VERSION, CLUSTER_LABEL, Member, NodeSpec, STORAGE_NODE, StorageCluster, members, node_selector, owned_nodes,
};
use qd_model::{Entry, Object};
use qd_spec::plan::{Plan, Write};
use serde_json::{Value, json};

use crate::storage::plan::{note_left_undone, subject};

pub(super) fn plan(write: &Write<StorageCluster>, plan: &mut Plan) {
    let Some(cluster) = subject(write, |cluster| (&cluster.metadata, cluster.spec.driver), plan) else { return };
    let wanted = write.after.map(|cluster| members(cluster, write.snapshot)).unwrap_or_default();
    // `subject` has refused the write unless they are all known.
    let Ok(stored) = owned_nodes(&cluster.metadata, write.snapshot).whole() else { return };
    let stays = |node: &Entry| wanted.iter().any(|member| member.name == *node.meta.name);
    for (node, _) in stored.iter().filter(|(node, _)| !stays(node)) {
        // The garbage collector would delete the node but leave its volume, which has no owner.
        let deletion = plan.delete(STORAGE_NODE, node.key.clone());
        plan.first(deletion);
    }
    for member in &wanted {
        let before = stored.iter().find(|(node, _)| *node.meta.name == member.name).map(|(_, node)| &node.spec);
        plan.put_owned(write, storage_node(member, &cluster.metadata, before));
    }
    if write.before.is_none() {
        note_left_undone(cluster.spec.driver, plan);
    }
}

/// A member as an object with its cluster's labels. It is laid over the stored node, so a null removes a field.
pub(in crate::storage) fn storage_node(member: &Member, cluster: &ObjectMeta, before: Option<&NodeSpec>) -> Object {
    let mut spec = json!(member.spec);
    spec["nodeSelector"] = node_selector(&member.spec, before);
    for (field, list) in [("devices", &member.spec.devices), ("directories", &member.spec.directories)] {
        if list.is_empty() {
            spec[field] = Value::Null;
        }
    }
    let mut node = member.object(STORAGE_NODE, API_VERSION, spec);
    let inherited = cluster.labels.iter().map(|(key, value)| (key, &**value));
    node.value["metadata"]["labels"] = inherited.chain([(CLUSTER_LABEL, &*cluster.name)]).collect();
    node
}
