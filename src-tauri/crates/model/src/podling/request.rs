//! The bodies that we send, with everything that the master's quirks need.

use qd_manifest::Json;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{NODE, Node, POD, Pod, Process, Registration, SERVICE, Service, TASK, Task};
use crate::{Quantity, Readable, from_value_strict};

/// The fields of a stored object that an update can change.
pub fn updatable(kind: &str) -> &'static [&'static str] {
    match kind {
        SERVICE => &["selector", "ports", "labels", "annotations", "sessionAffinity"],
        POD => &["status", "message", "reason", "annotations"],
        TASK => &["status", "containerId", "error", "healthStatus"],
        _ => &[],
    }
}

pub fn create(kind: &str, document: &Value) -> Readable<Value> {
    Ok(match kind {
        POD => {
            let mut pod: Pod = from_value_strict(document)?;
            pod.containers.iter_mut().for_each(|container| with_thresholds(&mut container.process));
            // On PostgreSQL, a pod without these two loses its IP and freezes the endpoints of its services.
            or_default(&mut pod.restart_policy, "Never");
            let mut body = stated(&pod);
            body["annotations"] = json!(pod.annotations);
            body
        }
        TASK => {
            let mut task: Task = from_value_strict(document)?;
            with_thresholds(&mut task.process);
            stated(&task)
        }
        SERVICE => stated(&service(document)?),
        _ => {
            // The master reads fractions in floating point, and knows few units.
            let node: Registration = from_value_strict(document)?;
            let amount = |text: &str| text.trim().parse::<Quantity>().map_err(|error| error.to_string());
            let (cpu, memory) =
                (format!("{}m", amount(&node.cpu)?.millis()), amount(&node.memory)?.units().to_string());
            json!(Registration { cpu, memory, ..node })
        }
    })
}

/// To the master an absent field is kept or cleared, depending on the route, and an empty one is cleared.
pub fn update(kind: &str, before: &Value, after: &Value) -> Readable<Value> {
    let fields = updatable(kind).iter().copied();
    if kind != SERVICE {
        // What a status report leaves out is wiped, so every field is repeated. Its annotations are merged.
        return Ok(fields.filter(|field| after.has(field)).map(|field| (field, after.at(field).clone())).collect());
    }
    let service = service(after)?;
    let (whole, lean) = (json!(service), stated(&service));
    let changed = fields.filter(|field| before.at(field) != after.at(field));
    Ok(changed.map(|field| (field, lean.get(field).unwrap_or(&whole[field]).clone())).collect())
}

/// A stored object as the document that would create it again.
pub fn portable(kind: &str, object: &Value) -> Value {
    if kind == NODE && object.has("nodeId") {
        let Node { hostname, port, resources, .. } = from_value_strict(object).unwrap_or_default();
        let (cpu, memory) = (format!("{}m", resources.capacity.cpu), resources.capacity.memory.to_string());
        return json!(Registration { hostname, port, cpu, memory });
    }
    let mut document = create(kind, object).unwrap_or_else(|_| object.clone());
    if let Some(annotations) = document.get_mut("annotations").and_then(Value::as_object_mut) {
        annotations.shift_remove(super::POD_IP);
    }
    document
}

/// The master fills in a port's defaults on create only.
fn service(document: &Value) -> Readable<Service> {
    let mut service: Service = from_value_strict(document)?;
    for port in &mut service.ports {
        or_default(&mut port.protocol, "TCP");
        if port.target_port == 0 {
            port.target_port = port.port;
        }
    }
    Ok(service)
}

/// A worker silently refuses a task whose probe lacks either threshold.
fn with_thresholds(process: &mut Process) {
    for probe in [&mut process.liveness_probe, &mut process.readiness_probe].into_iter().flatten() {
        for (threshold, default) in [(&mut probe.success_threshold, 1), (&mut probe.failure_threshold, 3)] {
            if *threshold == 0 {
                *threshold = default;
            }
        }
    }
}

fn or_default(text: &mut String, default: &str) {
    if text.is_empty() {
        default.clone_into(text);
    }
}

/// A model without its empty fields.
fn stated(model: &impl Serialize) -> Value {
    fn lean(value: Value) -> Value {
        let is_empty = |value: &Value| [json!(null), json!(""), json!(0), json!([]), json!({})].contains(value);
        match value {
            Value::Array(items) => items.into_iter().map(lean).collect(),
            Value::Object(fields) => {
                // In these the user chooses the keys, and an empty value means something.
                let own = |key: &str| ["env", "labels", "annotations", "selector"].contains(&key);
                let fields =
                    fields.into_iter().map(|(key, value)| if own(&key) { (key, value) } else { (key, lean(value)) });
                fields.filter(|(_, value)| !is_empty(value)).collect::<Map<_, _>>().into()
            }
            scalar => scalar,
        }
    }
    lean(json!(model))
}
