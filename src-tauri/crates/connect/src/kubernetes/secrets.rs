//! Secrets as the server's table gives them, so that listing them brings no value over the wire.

use std::collections::BTreeSet;

use qd_manifest::Json;
use qd_model::Object;
use qd_model::kubernetes::{KEY_COUNT, SECRET};
use serde_json::{Value, json};

use super::resource::key_of;

/// A Secret with blank values. The cells are its name, its type and the number of its keys.
pub(super) fn from_row(row: &Value) -> Option<Object> {
    let mut metadata = row.at("object.metadata").as_object()?.clone();
    // kubectl copies the values into an annotation.
    metadata.shift_remove("annotations");
    let managed = metadata.shift_remove("managedFields").unwrap_or_default();
    let mut value = json!({"apiVersion": "v1", "kind": SECRET, "metadata": metadata, "type": row["cells"][1]});

    // `managedFields` names the keys that were written. Those names are used only if their count matches the table's.
    let owned =
        managed.list("").iter().flat_map(|entry| ["f:data", "f:stringData"].map(|field| &entry["fieldsV1"][field]));
    let keys: BTreeSet<_> =
        owned.flat_map(|data| data.entries("")).filter_map(|(key, _)| key.strip_prefix("f:")).collect();
    match row["cells"][2].as_u64()? {
        count if count == keys.len() as u64 => value["data"] = keys.into_iter().map(|key| (key, "")).collect(),
        count => value[KEY_COUNT] = count.into(),
    }
    Some(Object { kind: SECRET.into(), key: key_of(&value), value })
}
