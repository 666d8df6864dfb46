//! The bodies that we send to the master. Documents are read strictly, since it refuses any misshapen field.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::body::without_null;
use super::ids::{POD, SERVICE, TASK};
use super::metadata::Strings;
use super::node::Registration;
use super::pod::Pod;
use super::service::{Service, ServicePort};
use super::task::Task;
use crate::{Readable, from_value, from_value_strict};

/// The body of a PUT. Its fields are those of the object that an update can change, and `None` is not sent.
pub trait Update: Default + Serialize {
    /// Whether the request has this top-level field of the object.
    fn can_change(field: &str) -> bool {
        json!(Self::default()).get(field).is_some()
    }
}

/// `PUT /pods/{id}/status`. The master clears a text that is left out, and merges the annotations into its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UpdatePodStatus {
    status: Option<String>,
    message: Option<String>,
    reason: Option<String>,
    annotations: Option<Strings>,
}

/// `PUT /tasks/{id}/status`. The master clears a status or container id that is left out, and keeps the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateTaskStatus {
    status: Option<String>,
    container_id: Option<String>,
    error: Option<String>,
    health_status: Option<String>,
}

/// `PUT /services/{id}`. The master keeps a field that is left out, and clears one that is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UpdateService {
    selector: Option<Strings>,
    ports: Option<Vec<ServicePort>>,
    labels: Option<Strings>,
    annotations: Option<Strings>,
    session_affinity: Option<String>,
}

/// The arguments of the prune action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prune {
    /// Whether to remove everything, and not only finished work and offline nodes.
    pub all: bool,
}

impl Update for UpdatePodStatus {}
impl Update for UpdateTaskStatus {}
impl Update for UpdateService {}

impl UpdateService {
    fn between(before: Service, after: Service) -> Self {
        fn changed<T: PartialEq>(before: T, after: T) -> Option<T> {
            (before != after).then_some(after)
        }
        let with_defaults = |ports: Vec<_>| ports.into_iter().map(ServicePort::with_defaults).collect();
        Self {
            selector: changed(before.selector, after.selector),
            ports: changed(before.ports, after.ports).map(with_defaults),
            labels: changed(before.labels, after.labels),
            annotations: changed(before.annotations, after.annotations),
            session_affinity: changed(before.session_affinity, after.session_affinity),
        }
    }
}

/// The body that creates a pod, a task or a service, or that registers a node.
pub fn create(kind: &str, document: &Value) -> Readable<Value> {
    match kind {
        POD => from_value_strict(document).map(Pod::into_create),
        TASK => from_value_strict(document).map(Task::into_create),
        SERVICE => from_value_strict(document).map(Service::into_create),
        _ => from_value_strict(document).and_then(Registration::into_create),
    }
}

/// The body that updates a pod, a task or a service. A status update also repeats the fields that did not change.
pub fn update(kind: &str, before: &Value, after: &Value) -> Readable<Value> {
    Ok(match kind {
        POD => without_null(&from_value_strict::<UpdatePodStatus>(after)?),
        TASK => without_null(&from_value_strict::<UpdateTaskStatus>(after)?),
        _ => without_null(&UpdateService::between(from_value(before), from_value_strict(after)?)),
    })
}
