//! A custom object as the API server holds it when it validates it.

use qd_manifest::Json;
use qd_model::kubernetes::SUBRESOURCES;
use serde_json::Value;

use crate::schema::Schema;

/// The server cuts `generateName` to this, then adds five characters.
const PREFIX_BYTES: usize = 58;

/// Whether a write leaves the status alone. A cluster's schemas do not tell, and for most kinds it does.
pub(super) fn ignores_status(root: Schema) -> bool {
    let subresources = root.keyword(SUBRESOURCES);
    subresources.is_null() || subresources.has("status")
}

/// The document with its defaults and its name, and without the nulls and the status that the server drops.
pub(super) fn completed(document: &Value, old: Option<&Value>, root: Schema) -> Value {
    let mut object = document.clone();
    fill(&mut object, root);
    if let Some(fields) = object.as_object_mut().filter(|_| ignores_status(root)) {
        // Where the schema does not tell, a stated status may be kept, and rules on the whole object may need it.
        let stated = fields.shift_remove("status").filter(|_| root.keyword(SUBRESOURCES).is_null());
        let kept = stated.or_else(|| old?.get("status").cloned());
        fields.extend(kept.map(|kept| ("status".to_owned(), kept)));
    }
    if let (None, Some(prefix)) = (document.stated("metadata.name"), document.stated("metadata.generateName")) {
        object["metadata"]["name"] = format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(PREFIX_BYTES)]).into();
    }
    object
}

/// Fills in defaults, and removes the nulls of fields that cannot be null.
pub(super) fn fill(value: &mut Value, schema: Schema) {
    if value.is_null() && !schema.keyword("nullable").flag("") {
        *value = schema.keyword("default").clone();
    }
    match value {
        Value::Object(fields) => {
            for (name, _) in schema.fields().filter(|(_, field)| !field.keyword("default").is_null()) {
                let default = || schema.field(name).map(|field| field.keyword("default").clone()).unwrap_or_default();
                fields.entry(name).or_insert_with(default);
            }
            fields.retain(|key, value| {
                let Some(field) = schema.field(key) else { return true };
                // Kubernetes' own types refer to one another, and their defaults are not the server's.
                if field.name().is_empty() {
                    fill(value, field);
                }
                !value.is_null() || field.keyword("nullable").flag("")
            });
        }
        Value::Array(items) => {
            schema.item().into_iter().for_each(|each| items.iter_mut().for_each(|item| fill(item, each)));
        }
        _ => {}
    }
}
