//! Where some objects' pods and storage would go, with admission asked first.

use qd_kinds::registry;
use qd_manifest::{Edit, FieldPath};
use qd_model::kubeadmiral::CLUSTER;
use qd_model::kubernetes::{AUTOSCALER, AnyObject, Autoscaler, ObjectMeta};
use qd_model::storage::{STORAGE_CLUSTER, STORAGE_NODE};
use qd_model::{Key, Object, Snapshot, from_value};
use qd_policy::admission::{self, Admitter};
use qd_scheduler::fleet::gets_fleet_preview;
use qd_scheduler::nodes::{self, NodePreview};
use qd_scheduler::storage::{StoragePreview, is_storage};
use serde::Serialize;
use specta::Type;

/// Where a subject's workloads and storage would go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct Placements {
    pub workloads: Vec<NodePreview>,
    pub storage: Vec<StoragePreview>,
}

/// The kinds that [`placements`] needs for these objects.
pub(crate) fn reads(objects: &[Object]) -> Vec<&'static str> {
    let mut kinds = [nodes::READS, admission::READS, &[CLUSTER]].concat();
    if objects.iter().any(is_storage) {
        kinds.extend([STORAGE_CLUSTER, STORAGE_NODE]);
    }
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// Whether the object has pods or storage to place.
pub(crate) fn is_placed(object: &Object) -> bool {
    nodes::has_pods(&object.kind) || is_storage(object)
}

/// Where the pods of these workloads would go on the connection's own nodes.
pub(crate) fn on_own_nodes(snapshot: &Snapshot, workloads: &[Object], live: bool) -> Vec<NodePreview> {
    let mut admitter = Admitter::new(snapshot, live).previewing(workloads);
    nodes::preview(snapshot, workloads, &mut admitter).into_iter().map(NodePreview::shortened).collect()
}

/// An autoscaler beside a workload raises it to its minimum at once, unless the workload is scaled to zero.
fn scaled_to_minimum(mut objects: Vec<Object>) -> Vec<Object> {
    let autoscalers = objects.iter().filter(|object| object.kind == AUTOSCALER);
    for Autoscaler { metadata, spec, .. } in autoscalers.map(|it| from_value(&it.value)).collect::<Vec<_>>() {
        let (Some(target), Some(minimum)) = (spec.scale_target_ref.owner(), spec.min_replicas) else { continue };
        let key = Key::named(metadata.namespace_or_default(), &target.name);
        let is_target = |it: &Object| {
            it.kind == target.kind && {
                let own = ObjectMeta::of(&it.value);
                Key::named(own.namespace_or_default(), &own.name) == key
            }
        };
        for workload in objects.iter_mut().filter(|object| is_target(object)) {
            if (1..minimum).contains(&from_value::<AnyObject>(&workload.value).spec.replicas.unwrap_or(1)) {
                Edit::set(FieldPath::of("spec.replicas"), minimum).apply_to(&mut workload.value).ok();
            }
        }
    }
    objects
}

/// Where the pods and the storage of `objects` would go. `live` is false for a folder.
pub(crate) fn placements(snapshot: &Snapshot, objects: &[Object], live: bool) -> Placements {
    let local: Vec<_> = objects.iter().filter(|it| !gets_fleet_preview(it, snapshot)).cloned().collect();
    let local = scaled_to_minimum(local);
    let storage = objects.iter().filter(|object| is_storage(object));
    // A claim or a Service beside a workload counts as applied.
    let applied = snapshot.with(local.iter().filter(|object| !nodes::has_pods(&object.kind)).map(registry::entry));
    let admitter = Admitter::new(&applied, live).previewing(&local);
    Placements {
        workloads: on_own_nodes(&applied, &local, live),
        storage: storage
            .map(|object| qd_scheduler::storage::preview(snapshot, object, &mut admitter.clone()))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use qd_model::kubernetes::DEPLOYMENT;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_workload_is_previewed_at_its_autoscalers_minimum() {
        let previewed = |name: &str, replicas: Value| {
            let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
            let objects = vec![
                Object::named(DEPLOYMENT.into(), json!({"metadata": {"name": name}, "spec": {"replicas": replicas}})),
                Object::named(AUTOSCALER.into(), json!({"spec": {"scaleTargetRef": target, "minReplicas": 3}})),
            ];
            scaled_to_minimum(objects)[0].value["spec"]["replicas"].as_i64()
        };
        assert_eq!([Value::Null, json!(0), json!(5)].map(|replicas| previewed("web", replicas)), [3, 0, 5].map(Some));
        assert_eq!(previewed("other", json!(1)), Some(1));
    }
}
