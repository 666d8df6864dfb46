//! The two CustomResourceDefinitions, made from the models.

use serde_json::{Value, json};

use super::model::{ClusterSpec, ClusterStatus, NodeSpec, NodeStatus};
use super::{STORAGE_CLUSTER, STORAGE_NODE};
use crate::schema::crd::{definition, schema};
use crate::{KindInfo, registry};

pub fn crds() -> Vec<Value> {
    [STORAGE_CLUSTER, STORAGE_NODE].map(|kind| crd(&registry::definition(kind).info)).into()
}

pub(super) fn crd(kind: &KindInfo) -> Value {
    let fields = match &*kind.id {
        STORAGE_CLUSTER => json!({"spec": schema::<ClusterSpec>(), "status": schema::<ClusterStatus>()}),
        _ => json!({"spec": schema::<NodeSpec>(), "status": schema::<NodeStatus>()}),
    };
    definition(kind, fields)
}
