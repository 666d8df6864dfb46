//! Where some objects' pods and storage would go, with admission asked first.

use std::collections::HashMap;

use qd_kinds::registry;
use qd_manifest::{Edit, FieldPath};
use qd_model::kubeadmiral::CLUSTER;
use qd_model::kubernetes::{AUTOSCALER, AnyObject, Autoscaler};
use qd_model::storage::{STORAGE_CLUSTER, STORAGE_NODE};
use qd_model::{Key, Object, Snapshot, from_value};
use qd_policy::admission::{self, Admitter, Waiver};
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
pub(crate) fn on_own_nodes(
    snapshot: &Snapshot,
    workloads: &[Object],
    live: bool,
    waivers: &[Waiver],
) -> Vec<NodePreview> {
    admitted(snapshot, workloads, Admitter::new(snapshot, live).previewing(workloads).waiving(waivers))
}

fn admitted(snapshot: &Snapshot, workloads: &[Object], mut admitter: Admitter) -> Vec<NodePreview> {
    nodes::preview(snapshot, workloads, &mut admitter).into_iter().map(NodePreview::shortened).collect()
}

/// An autoscaler beside a workload raises it to its minimum at once, unless the workload is scaled to zero.
fn scaled_to_minimum(mut objects: Vec<Object>) -> Vec<Object> {
    let mut minimums = HashMap::new();
    for autoscaler in objects.iter().filter(|object| object.kind == AUTOSCALER) {
        let Autoscaler { metadata, spec, .. } = from_value(&autoscaler.value);
        let (Some(target), Some(minimum)) = (spec.scale_target_ref.owner(), spec.min_replicas) else { continue };
        let key = Key::named(metadata.namespace_or_default(), &target.name);
        let highest = minimums.entry((target.kind.clone(), key)).or_insert(minimum);
        *highest = minimum.max(*highest);
    }
    for workload in objects.iter_mut().filter(|object| !minimums.is_empty() && nodes::has_pods(&object.kind)) {
        let AnyObject { metadata, spec, .. } = from_value(&workload.value);
        let name = (workload.kind.clone(), Key::named(metadata.namespace_or_default(), &metadata.name));
        if let Some(&minimum) = minimums.get(&name).filter(|it| (1..**it).contains(&spec.replicas.unwrap_or(1))) {
            Edit::set(FieldPath::of("spec.replicas"), minimum).apply_to(&mut workload.value).ok();
        }
    }
    objects
}

/// Where the pods and the storage of `objects` would go. `live` is false for a folder.
pub(crate) fn placements(snapshot: &Snapshot, objects: &[Object], live: bool, waivers: &[Waiver]) -> Placements {
    let local: Vec<_> = objects.iter().filter(|it| !gets_fleet_preview(it, snapshot)).cloned().collect();
    let local = scaled_to_minimum(local);
    let storage = objects.iter().filter(|object| is_storage(object));
    // A claim or a Service beside a workload counts as applied.
    let applied = snapshot.with(local.iter().filter(|object| !nodes::has_pods(&object.kind)).map(registry::entry));
    let admitter = Admitter::new(&applied, live).previewing(&local);
    Placements {
        workloads: admitted(&applied, &local, admitter.clone().waiving(waivers)),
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
