//! The workload that a view is about.

use qd_model::kubeadmiral::Workload;
use qd_model::{Key, Link};
use serde::Serialize;
use specta::Type;

use crate::fleet::inventory::Subject;

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetSubject {
    pub name: String,
    pub namespace: String,
    pub kind: String,
    pub link: Link,
}

impl FleetSubject {
    pub(super) fn new(workload: &Workload, subject: Option<&Subject>) -> Self {
        let namespace = subject.map_or(&*workload.namespace, |subject| subject.namespace);
        Self {
            name: workload.name.clone(),
            namespace: namespace.to_owned(),
            kind: workload.kind.name().to_owned(),
            link: Link { kind: workload.kind.clone(), key: Key::named(namespace, &workload.name) },
        }
    }
}
