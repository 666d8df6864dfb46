//! Where FATE's documents keep passwords.

use qd_manifest::{Edit, FieldPath, Json};
use serde_json::Value;

const MASK: &str = "(hidden)";

/// Whether a key or a setting holds a secret. Going by the name also covers a password in the wrong place.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.contains("passw") || ["_pass", "token"].iter().any(|ending| name.ends_with(ending))
}

/// The fields of a cluster.yaml, a FateCluster or a Kubefate that hold passwords.
pub fn passwords(document: &Value) -> Vec<FieldPath> {
    let mut found = Vec::new();
    collect(document, &FieldPath::root(), &mut found);
    found
}

fn collect(value: &Value, path: &FieldPath, found: &mut Vec<FieldPath>) {
    for (index, item) in value.list("").iter().enumerate() {
        collect(item, &path.index(index), found);
    }
    for (key, inner) in value.entries("").filter(|(key, inner)| is_stated(inner) && *key != "managedFields") {
        // These two hold a whole spec as text.
        let holds_spec = key == "clusterData" || key.ends_with("/last-applied-configuration");
        let is_setting = key == "value" && is_secret_name(value.text("name"));
        let is_scalar = !inner.is_object() && !inner.is_array();
        if is_scalar && (is_secret_name(key) || is_setting)
            || holds_spec && inner.text("").to_lowercase().contains("pass")
        {
            found.push(path.key(key));
        } else {
            collect(inner, &path.key(key), found);
        }
    }
}

/// The document with a placeholder for each password.
pub fn masked(document: &Value) -> Value {
    let mut masked = document.clone();
    for path in passwords(document) {
        Edit::set(path, MASK).apply_to(&mut masked).ok();
    }
    masked
}

/// Whether a field has a value. The charts treat null and `""` as absent.
pub fn is_stated(value: &Value) -> bool {
    !value.is_null() && value != ""
}
