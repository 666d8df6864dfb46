//! Decisions as the window draws them.

mod impact;
mod preview;
mod trace;
mod triggers;
mod what_if;
mod workloads;

pub use impact::{FleetImpact, impact_of};
pub use preview::FleetPreview;
pub use what_if::{FleetWhatIf, what_if};
pub use workloads::{FleetWorkloads, WORKLOAD_KINDS};

use qd_model::kubeadmiral::Workload;
use qd_model::{Key, Link};
use serde::Serialize;
use specta::Type;

use super::inventory::Subject;

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetSubject {
    pub name: String,
    pub namespace: String,
    pub kind: String,
    pub link: Link,
}

impl FleetSubject {
    fn new(workload: &Workload, subject: Option<&Subject>) -> Self {
        let namespace = subject.map_or(&*workload.namespace, |subject| subject.namespace);
        Self {
            name: workload.name.clone(),
            namespace: namespace.to_owned(),
            kind: workload.kind.name().to_owned(),
            link: Link { kind: workload.kind.clone(), key: Key::named(namespace, &workload.name) },
        }
    }
}

/// A number as it crosses to the window.
fn small(number: i64) -> i32 {
    number.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// `1 cluster`, `3 clusters`.
fn counted(number: i64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
