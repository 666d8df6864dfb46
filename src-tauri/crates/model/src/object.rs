//! A whole object with its kind and key, as a document or as JSON text.

use qd_manifest::Json;
use serde_json::Value;

use crate::decode::readable_parts;
use crate::kubernetes::Pod;
use crate::{Key, KindId, PrintedRow, catalog, from_value};

/// An object as a document, which can be edited, merged and checked against a schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: KindId,
    pub key: Key,
    pub value: Value,
}

impl Object {
    /// An object keyed by its namespace and name, as Kubernetes and Folder connections key theirs.
    pub fn named(kind: KindId, value: Value) -> Self {
        let meta = catalog::meta(&kind, &value);
        let namespace = match (catalog::find(&kind), &*meta.namespace) {
            (Some(known), _) if !known.namespaced => "",
            (Some(_), "") => "default",
            (_, stated) => stated,
        };
        Self { key: Key::named(namespace, &meta.name), kind, value }
    }

    /// `None` for a document of no recognisable kind.
    pub fn from_document(document: Value) -> Option<Self> {
        catalog::identify(&document).map(|kind| Self::named(kind, document))
    }

    /// A document of no recognisable kind gets `fallback`, or else an empty kind.
    pub fn read(document: Value, fallback: Option<&KindId>) -> Self {
        Self::named(catalog::identify(&document).or_else(|| fallback.cloned()).unwrap_or_default(), document)
    }

    /// A Pod itself, or the template of a workload's pods with the workload's namespace. `None` for any other kind.
    pub fn pod_template(&self) -> Option<Pod> {
        let mut pod: Pod = from_value(self.pod_template_document()?);
        pod.metadata.namespace = self.value.text("metadata.namespace").to_owned();
        Some(pod)
    }

    /// As [`Self::pod_template`], as it was written.
    pub fn pod_template_document(&self) -> Option<&Value> {
        catalog::pod_template_path(&self.kind).map(|path| self.value.at(path))
    }
}

/// An object as a subscription delivers it. Models are read straight from its text.
#[derive(Clone, Debug, PartialEq)]
pub struct RawObject {
    pub kind: KindId,
    pub key: Key,
    pub json: String,
    /// Its row in the server's own table, where the subscription asked for that.
    pub printed: Option<PrintedRow>,
}

impl RawObject {
    /// The document, in which a field that cannot be read is null.
    pub fn value(&self) -> Value {
        readable_parts(&self.json)
    }
}

impl From<&Object> for RawObject {
    fn from(Object { kind, key, value }: &Object) -> Self {
        Self { kind: kind.clone(), key: key.clone(), json: value.to_string(), printed: None }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kubernetes::{CRON_JOB, POD, SERVICE, WORKLOADS};

    #[test]
    fn every_workload_gives_its_pod_template_in_its_own_namespace() {
        let pod_spec = json!({"nodeName": "n1"});
        let workload_spec = json!({"template": {"spec": pod_spec}});
        let template = |kind: &str, spec: &Value| {
            let pod =
                Object::named(kind.into(), json!({"metadata": {"namespace": "shop"}, "spec": spec})).pod_template();
            pod.map(|pod| format!("{} {}", pod.metadata.namespace, pod.spec.node_name))
        };
        for kind in WORKLOADS.into_iter().filter(|kind| *kind != CRON_JOB) {
            assert_eq!(template(kind, &workload_spec).unwrap(), "shop n1");
        }
        assert_eq!(template(CRON_JOB, &json!({"jobTemplate": {"spec": workload_spec}})).unwrap(), "shop n1");
        assert_eq!(template(POD, &pod_spec).unwrap(), "shop n1");
        assert_eq!(template(SERVICE, &workload_spec), None);
    }

    #[test]
    fn metadata_that_is_a_list_names_nothing() {
        let object = Object::named(POD.into(), json!({"metadata": ["x", "prod"]}));
        assert_eq!(object.key, Key::named("default", ""));
    }
}
