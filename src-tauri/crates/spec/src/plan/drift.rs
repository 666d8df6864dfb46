//! Bringing what a cluster holds back into a file.

use qd_manifest::Json;
use qd_model::kubernetes::applying;
use qd_model::{editable, portable};
use serde_json::Value;

use super::merge;
use crate::schema::Schema;

/// Annotations in which tools keep their own records of a live object.
const RECORDS: &[&str] = &["kubectl.kubernetes.io/last-applied-configuration", "quarterdeck/created-by"];

/// The document with the live value of each field that applying it would change. `applied` is the object after such
/// an apply. It has the same defaults and the same fields of other managers as `live`, so those stay out of the file.
pub fn with_live_values(document: &Value, applied: &Value, live: &Value, schema: Option<Schema>) -> Value {
    merge(&editable(applied), &editable(live), document, schema, &mut |_| true)
}

/// The object without the annotations in which an apply keeps its records. They are long, and nobody writes them.
pub fn without_records(mut object: Value) -> Value {
    if let Some(annotations) = object.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
        annotations.retain(|key, _| !RECORDS.contains(&key.as_str()));
        if annotations.is_empty() {
            object["metadata"].as_object_mut().map(|metadata| metadata.shift_remove("annotations"));
        }
    }
    object
}

/// A live object as a document for a new file.
pub fn new_document(kind: &str, live: &Value) -> Value {
    let document = portable(kind, &without_records(applying::without_owners(live.clone())));
    // Servers sort the fields of a custom kind, and people expect these first.
    let head = ["apiVersion", "kind", "metadata"].map(|key| (key, document.at(key)));
    head.into_iter().chain(document.entries("")).map(|(key, value)| (key, value.clone())).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::schema;

    #[test]
    fn a_file_takes_the_changed_fields_and_no_default_or_sidecar() {
        let pod = |containers: Value| json!({"spec": {"containers": containers}});
        let stored = |image: &str, cpu: &str, memory: &str| {
            let limits = json!({"cpu": cpu, "memory": memory});
            let app =
                json!({"name": "app", "image": image, "imagePullPolicy": "Always", "resources": {"limits": limits}});
            pod(json!([{"name": "proxy", "image": "mesh"}, app]))
        };
        let written = |image: &str, cpu: Value| {
            pod(json!([{"name": "app", "image": image, "resources": {"limits": {"cpu": cpu, "memory": "1024Mi"}}}]))
        };
        let schema = schema::builtin("v1", "Pod").unwrap();
        let (applied, live) = (stored("web:1", "500m", "1Gi"), stored("web:2", "2", "1Gi"));
        let taken = with_live_values(&written("web:1", json!(0.5)), &applied, &live, Some(Schema::new(&schema)));
        assert_eq!(taken, written("web:2", json!("2")));
    }

    #[test]
    fn a_new_file_holds_nothing_of_the_server_or_of_an_apply() {
        let metadata = json!({"name": "a", "uid": "1", "annotations": {RECORDS[0]: "{}"}});
        let live = json!({"data": {"a": "b"}, "kind": "ConfigMap", "apiVersion": "v1", "metadata": metadata});
        let expected = r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"a":"b"}}"#;
        assert_eq!(new_document("ConfigMap", &live).to_string(), expected);
    }
}
