//! The form of a StatefulSet, and the text that a new one starts as.

use qd_model::kubernetes::{SERVICE, StatefulSet};
use qd_spec::form::*;
use serde_json::json;

use crate::kubernetes::forms::volumes;
use crate::kubernetes::forms::workloads::{ON_DELETE, blank_controller, history, replicas, strategy, workload};

pub(super) fn form() -> Form {
    let service = reference("spec.serviceName", "Service", SERVICE).help("A headless Service names each pod in DNS.");
    let partition = number("partition", "Partition").placeholder("0").help("Pods numbered below this are not updated.");
    let order = [("OrderedReady", "OrderedReady: one after another"), ("Parallel", "Parallel: all at once")];
    let rollout = [
        strategy("spec.updateStrategy", ON_DELETE, [partition]),
        choice("spec.podManagementPolicy", "Pod management policy", order)
            .placeholder("OrderedReady: one after another"),
        history(),
    ];
    let template = [text("metadata.name", "Claim name").required(), volumes::claim_spec()];
    let fresh = json!({
        "metadata": {"name": "data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    });
    let retention = |path, label| choice(path, label, ["Retain", "Delete"]).placeholder("Retain").rare();
    let claims = [
        list("spec.volumeClaimTemplates", "", template).noun("claim").titled_by("metadata.name").initial(fresh),
        retention("spec.persistentVolumeClaimRetentionPolicy.whenDeleted", "Claims when deleted"),
        retention("spec.persistentVolumeClaimRetentionPolicy.whenScaled", "Claims when scaled down"),
    ];
    let claims =
        section("Volume claim templates", claims).help("Each pod gets its own copy of these, to mount by name.");
    workload::<StatefulSet>([replicas(), service], [claims, section("Rollout", rollout)])
}

pub(super) fn blank(namespace: &str) -> String {
    blank_controller("StatefulSet", namespace, "  replicas: 1\n")
}
