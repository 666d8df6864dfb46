//! Telling the objects that a cluster or its controllers make from those that people apply.

use qd_manifest::Json;
use serde_json::Value;

use super::managers::ManagedFields;
use super::{CONFIG_MAP, CSI_NODE, EVENT, NAMESPACE, NODE, ObjectMeta, SECRET, SERVICE_ACCOUNT};

/// Kinds that record what is running.
const KINDS: &[&str] = &[EVENT, "Event.events.k8s.io", "Lease.coordination.k8s.io", NODE, CSI_NODE];

/// The field managers of the control plane.
const MANAGERS: &[&str] = &[
    "api-priority-and-fairness-config-producer-v1",
    "cloud-controller-manager",
    "k3s",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubeadm",
    "kubelet",
];

/// Labels and annotations by which a controller marks what it keeps without owning it.
const MARKS: &[&str] = &[
    "addonmanager.kubernetes.io/mode",
    "cert-manager.io/certificate-name",
    "endpoints.kubernetes.io/managed-by",
    "kube-aggregator.kubernetes.io/automanaged",
    "kubernetes.io/bootstrapping",
    "kubernetes.io/service-account.uid",
    "pv.kubernetes.io/provisioned-by",
];

/// On what Flux installs from a chart. People chose those objects, but keep only the HelmRelease in their files.
const FLUX_RELEASE_LABEL: &str = "helm.toolkit.fluxcd.io/name";

/// Whether a controller keeps the object, so that no file is expected to hold it and it is never pruned.
pub fn needs_no_file(kind: &str, object: &Value) -> bool {
    is_generated(kind, object) || ObjectMeta::of(object).labels.get(FLUX_RELEASE_LABEL).is_some()
}

/// Whether an object has an owner, or the cluster made it. Its metadata is enough to tell.
pub fn is_generated(kind: &str, object: &Value) -> bool {
    let meta = ObjectMeta::of(object);
    let is_well_known = match (kind, meta.name.as_str()) {
        (SERVICE_ACCOUNT, name) => name == "default",
        (CONFIG_MAP, name) => ["kube-root-ca.crt", "istio-ca-root-cert", "openshift-service-ca.crt"].contains(&name),
        (SECRET, name) => name.starts_with("sh.helm.release."),
        (NAMESPACE, name) => name == "default" || is_system_namespace(name),
        (_, name) => name.starts_with("system:"),
    };
    let mut writers = ManagedFields::of(object);
    writers.retain(|entry| entry.subresource.is_empty());
    let is_control_planes = !writers.is_empty() && writers.iter().all(|entry| MANAGERS.contains(&&*entry.manager));
    is_well_known
        || is_control_planes
        || KINDS.contains(&kind)
        || !meta.owner_references.is_empty()
        || object.stated("metadata.generateName").is_some()
        || MARKS.iter().any(|mark| meta.labels.get(mark).is_some() || meta.annotations.get(mark).is_some())
}

/// Whether Kubernetes reserves the namespace for itself.
pub fn is_system_namespace(name: &str) -> bool {
    name.starts_with("kube-")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kubernetes::{CLAIM, POD};

    #[test]
    fn only_what_people_made_is_not_generated() {
        let by = |managers: &[&str]| {
            let entries: Vec<_> = managers.iter().map(|manager| json!({"manager": manager})).collect();
            json!({"name": "data", "managedFields": entries})
        };
        let cases = [
            (CLAIM, by(&["kube-controller-manager"]), true),
            (CLAIM, by(&["kubectl-create", "kube-controller-manager"]), false),
            (SERVICE_ACCOUNT, by(&[]), false),
            (SERVICE_ACCOUNT, json!({"name": "default"}), true),
            (CONFIG_MAP, json!({"name": "default"}), false),
            (POD, json!({"name": "web-1", "ownerReferences": [{"kind": "ReplicaSet", "name": "web"}]}), true),
            (SECRET, json!({"name": "sh.helm.release.v1.shop.v3"}), true),
            (SECRET, json!({"name": "tls", "annotations": {"cert-manager.io/certificate-name": "web"}}), true),
            (NAMESPACE, json!({"name": "kube-public"}), true),
        ];
        for (kind, metadata, expected) in cases {
            assert_eq!(is_generated(kind, &json!({"metadata": metadata})), expected, "{kind} {metadata}");
        }
    }

    #[test]
    fn what_flux_installs_from_a_chart_needs_no_file_but_is_not_generated() {
        let installed = json!({"metadata": {"name": "web", "labels": {FLUX_RELEASE_LABEL: "shop"}}});
        assert!(needs_no_file(CONFIG_MAP, &installed) && !is_generated(CONFIG_MAP, &installed));
    }
}
