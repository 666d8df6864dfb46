//! The two CustomResourceDefinitions, made from the models.

use qd_model::storage::{ClusterSpec, ClusterStatus, NodeSpec, NodeStatus, STORAGE_CLUSTER, STORAGE_NODE};
use qd_model::{KindInfo, catalog};
use qd_spec::schema::crd::{definition, schema};
use serde_json::{Value, json};

pub fn crds() -> Vec<Value> {
    [STORAGE_CLUSTER, STORAGE_NODE].map(|kind| crd(&catalog::find(kind).expect("it has a model").info())).into()
}

pub(super) fn crd(kind: &KindInfo) -> Value {
    let fields = match &*kind.id {
        STORAGE_CLUSTER => json!({"spec": schema::<ClusterSpec>(), "status": schema::<ClusterStatus>()}),
        _ => json!({"spec": schema::<NodeSpec>(), "status": schema::<NodeStatus>()}),
    };
    definition(kind, fields)
}
