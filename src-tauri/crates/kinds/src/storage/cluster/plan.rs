//! The operator's work for a StorageCluster: one StorageNode for each entry of its list and, for NFS, a storage class.

use qd_model::kubernetes::{ObjectMeta, STORAGE_CLASS};
use qd_model::storage::{
    API_VERSION, CLUSTER_LABEL, Driver, Member, NodeSpec, STORAGE_NODE, StorageCluster, members, node_selector,
    owned_nodes,
};
use qd_model::{Entry, NoteLevel, Object};
use qd_spec::plan::{Plan, Write};
use serde_json::{Value, json};

use crate::storage::class::{class, class_name, is_ours, waiting_claims};
use crate::storage::plan::{note_left_undone, subject};
use crate::storage::provision::{WantedClaim, provision};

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
    if cluster.spec.driver == Some(Driver::Nfs) {
        offer_class(write, &cluster.metadata, plan);
    }
    if write.before.is_none() {
        note_left_undone(cluster.spec.driver, plan);
    }
}

/// Keeps the cluster's storage class, and serves the claims that other tools have made of it.
fn offer_class(write: &Write<StorageCluster>, cluster: &ObjectMeta, plan: &mut Plan) {
    let (namespace, snapshot) = (cluster.namespace_or_default(), write.snapshot);
    let name = class_name(namespace, &cluster.name);
    match snapshot.look_up(STORAGE_CLASS, "", &name) {
        Err(gap) => plan.unchecked(&format!("Whether the storage class {name} exists"), &gap),
        Ok(stored) if write.is_delete() => {
            if let Some(own) = stored.filter(|stored| is_ours(stored)) {
                let deletion = plan.delete(STORAGE_CLASS, own.key.clone());
                plan.first(deletion);
            }
        }
        Ok(Some(stored)) if !is_ours(stored) => {
            let text = format!("The storage class {name} exists and is not this cluster's. Choose another name.");
            plan.note(NoteLevel::Refusal, text);
        }
        Ok(_) => {
            plan.put(class(namespace, &cluster.name));
            let waiting = plan.seen("Which claims wait for a volume", waiting_claims(&name, snapshot));
            let wanted = waiting.into_iter().map(|(entry, spec)| WantedClaim {
                namespace: entry.meta.namespace.to_string(),
                name: entry.meta.name.to_string(),
                spec: spec.clone(),
            });
            // An edit may remove the very node that would be chosen.
            if write.before.map(|it| &it.spec) == write.after.map(|it| &it.spec) {
                provision(wanted, snapshot, write.alongside, plan);
            }
        }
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
