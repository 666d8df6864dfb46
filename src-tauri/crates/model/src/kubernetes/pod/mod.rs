//! Pods.

use qd_manifest::Json;
use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{ObjectMeta, POD, PodSummary, Resources, remove_fields};
use crate::scalars::Stated;
use crate::{Dependency, Meta, Model, ResourceType};
mod dependencies;
mod quota_share;
mod requests;
mod resize;
mod shape;
mod spec;

pub use resize::{Resize, is_resize};
pub use spec::*;

/// The action that evicts a pod. Its argument is the pod's `uid`.
pub const EVICT: &str = "evict";
/// The action that deletes a pod with no grace period. Its argument is the pod's `uid`.
pub const FORCE_DELETE: &str = "force-delete";
/// The action that adds an ephemeral container to a pod. Its arguments are the pod's `uid` and the `container`.
pub const DEBUG: &str = "debug";

/// Whether the action of this name removes its pod.
pub fn removes_pod(action: &str) -> bool {
    [EVICT, FORCE_DELETE].contains(&action)
}

/// A Pod, or the template of one.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pod {
    pub metadata: ObjectMeta,
    pub spec: PodSpec,
    pub status: PodStatus,
}

impl Model for Pod {
    const TYPE: ResourceType = ResourceType::new(POD, "v1", "pods", "Pods").short_name("po");
    const POD_TEMPLATE: Option<&str> = Some("");
    const ASSIGNED_UNLESS_CHOSEN: &[&str] = &["nodeName"];
    type Summary = PodSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> PodSummary {
        let Self { metadata, spec, status } = &self;
        let (ready, requests) =
            (status.conditions.holding("Ready").is_some(), requests::of_pod(spec, status, &Resources::default()));
        PodSummary::shared(
            spec.node_name.stated(),
            status.is_finished(),
            ready,
            status.start_time.0,
            requests,
            shape::of(metadata, spec, status),
        )
        .with_addresses(status)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        self.spec.dependencies()
    }

    fn portable(mut pod: Value) -> Value {
        remove_fields(&mut pod, "/spec", &["nodeName", "priority", "overhead", "ephemeralContainers"]);
        let Some(spec) = pod.get_mut("spec") else { return pod };
        remove_token(spec, "volumes");
        for containers in ["containers", "initContainers"] {
            for container in spec.get_mut(containers).and_then(Value::as_array_mut).into_iter().flatten() {
                remove_token(container, "volumeMounts");
            }
        }
        pod
    }
}

/// The server injects the service account's token under a generated name.
fn remove_token(holder: &mut Value, list: &str) {
    if let Some(items) = holder.get_mut(list).and_then(Value::as_array_mut) {
        items.retain(|item| !item.text("name").starts_with("kube-api-access-"));
        if items.is_empty() {
            remove_fields(holder, "", &[list]);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;
    use crate::from_value;

    #[test]
    fn replicas_share_one_shape() {
        let replica = |name: &str, node: &str| {
            let metadata = json!({"name": name, "labels": {"app": "web"}});
            let pod = json!({"metadata": metadata, "spec": {"nodeName": node, "containers": [{"image": "a"}]}});
            from_value::<Pod>(&pod).summary()
        };
        assert!(Arc::ptr_eq(&replica("web-1", "n1").shape, &replica("web-2", "n2").shape));
        assert!(size_of::<PodSummary>() <= 88);
    }
}
