//! The types that the operator's three resources allow, in its own spellings.
//!
//! A shape is the name of a type, a list of one shape, or a map of shapes in which `*` stands for any key.

use std::sync::LazyLock;

use qd_manifest::Json;
use serde_json::Value;

const SHAPES: &str = include_str!("shapes.json");

/// The shape of the `spec` of `FateCluster`, `FateJob` or `Kubefate`.
pub(super) fn of(kind: &str) -> &'static Value {
    static ALL: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(SHAPES).expect("shapes.json is JSON"));
    &ALL[kind]
}

/// The shape of a cluster.yaml's dotted `keys` inside a FateCluster; null where the operator erases them.
pub(super) fn in_cluster_spec(keys: &str) -> &'static Value {
    of("FateCluster")["clusterSpec"].at(keys)
}

pub(super) fn inside<'a>(shape: &'a Value, key: &str) -> Option<&'a Value> {
    shape.get(key).or(shape.get("*"))
}

/// What the value should have been, if it is not that.
pub(super) fn unmet(shape: &Value, value: &Value) -> Option<&'static str> {
    let (fits, wanted) = match shape.as_str() {
        Some("string") => (value.is_string(), "text"),
        Some("integer") => (value.is_i64() || value.is_u64(), "a whole number"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        Some(_) => (true, ""),
        None if shape.is_array() => (value.is_array(), "a list"),
        None => (value.is_object(), "a map"),
    };
    (!fits).then_some(wanted)
}
