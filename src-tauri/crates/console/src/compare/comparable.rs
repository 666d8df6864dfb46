//! An object without what belongs to the cluster that holds it.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::managers::ManagedFields;
use qd_model::kubernetes::{NAMESPACE, SERVICE};
use qd_spec::plan::new_document;
use serde_json::Value;

/// What is compared and copied. Two clusters that were given one manifest come out equal.
pub(super) fn comparable(kind: &str, stored: &Value) -> Value {
    let template = FieldPath::of("spec.template.metadata.annotations");
    let mut own = vec![
        FieldPath::of("status"),
        FieldPath::of("metadata.finalizers"),
        template.key("kubectl.kubernetes.io/restartedAt"),
    ];
    match kind {
        SERVICE => own.extend(allocated_ports(stored)),
        NAMESPACE => own.push(FieldPath::of("metadata.labels").key("kubernetes.io/metadata.name")),
        _ => {}
    }
    let value = without(new_document(kind, stored), own);
    let maps = [template, FieldPath::of("metadata.labels"), FieldPath::of("spec")].into_iter();
    let is_empty = |path: &FieldPath| path.get(&value).and_then(Value::as_object).is_some_and(|map| map.is_empty());
    let empty = maps.filter(is_empty).collect();
    without(value, empty)
}

/// The object as it would be in another namespace, which is empty for a cluster-wide one. A namespace takes the name.
pub(super) fn moved(kind: &str, mut value: Value, namespace: &str) -> Value {
    if let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut).filter(|_| !namespace.is_empty()) {
        metadata.insert(if kind == NAMESPACE { "name" } else { "namespace" }.to_owned(), namespace.into());
    }
    value
}

/// The node ports that the server picked, which no field manager owns. Those of a written file were chosen.
fn allocated_ports(service: &Value) -> Vec<FieldPath> {
    let managers = ManagedFields::of(service);
    if managers.is_empty() {
        return Vec::new();
    }
    let ports = (0..service.list("spec.ports").len()).map(|at| FieldPath::of("spec.ports").index(at).key("nodePort"));
    let all: Vec<_> = ports.chain([FieldPath::of("spec.healthCheckNodePort")]).collect();
    let bare = without(service.clone(), all.clone());
    let chosen: Vec<_> = managers.iter().flat_map(|entry| entry.fields().changes(service, &bare)).collect();
    all.into_iter().filter(|port| chosen.iter().all(|(path, _)| path != port)).collect()
}

fn without(mut value: Value, paths: Vec<FieldPath>) -> Value {
    for path in paths {
        // A path that leads through something else than a map has nothing to remove.
        Edit::Remove { path }.apply_to(&mut value).ok();
    }
    value
}
