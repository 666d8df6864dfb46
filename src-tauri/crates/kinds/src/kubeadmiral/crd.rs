//! CustomResourceDefinitions made from our models, for the lab and for checking manifests offline.

use qd_model::kubeadmiral::{
    CLUSTER, CLUSTER_COLLECTED, CLUSTER_OBJECT, CLUSTER_POLICY, COLLECTED, ClusterSpec, ClusterStatus, MemberFields,
    OBJECT, ObjectSpec, ObjectStatus, POLICY, PROFILE, PolicySpec, ProfileSpec, TYPE_CONFIG, TypeConfigSpec, WEBHOOK,
};
use qd_model::{KindInfo, catalog};
use qd_spec::schema::crd::{definition, schema};
use serde_json::{Value, json};

pub fn crds() -> Vec<Value> {
    catalog::installed_with(CLUSTER).map(|kind| crd(&kind.info())).collect()
}

pub(super) fn crd(kind: &KindInfo) -> Value {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let fields = match &*kind.id {
        CLUSTER => json!({"spec": schema::<ClusterSpec>(), "status": schema::<ClusterStatus>()}),
        POLICY | CLUSTER_POLICY => json!({"spec": schema::<PolicySpec>(), "status": open}),
        OBJECT | CLUSTER_OBJECT => json!({"spec": schema::<ObjectSpec>(), "status": schema::<ObjectStatus>()}),
        COLLECTED | CLUSTER_COLLECTED => {
            json!({"clusters": schema::<Vec<MemberFields>>(), "lastUpdateTime": {"type": "string"}})
        }
        PROFILE => json!({"spec": schema::<ProfileSpec>()}),
        TYPE_CONFIG => json!({"spec": schema::<TypeConfigSpec>()}),
        WEBHOOK => json!({"spec": open}),
        _ => json!({"spec": open, "status": open}),
    };
    let subresources = if fields.get("status").is_some() { json!({"status": {}}) } else { json!({}) };
    let required = if fields.get("spec").is_some() { "spec" } else { "clusters" };
    let mut crd = definition(kind, fields);
    let version = &mut crd["spec"]["versions"][0];
    version["subresources"] = subresources;
    version["schema"]["openAPIV3Schema"]["required"] = json!([required]);
    crd
}
