//! The Yandex Deploy pod agent, which tells of the one pod that it runs in.

mod dashboard;
mod model;
#[cfg(test)]
mod tests;

pub use model::{Agent, Attributes, Status};

use crate::Json;
use crate::registry::{Area, KindDef};
use crate::snapshot::Meta;

/// An [`Agent`], keyed by its endpoint.
pub const POD: &str = "podagent/Pod";

pub(crate) fn kinds() -> Vec<KindDef> {
    let mut pod = KindDef {
        on_overview: true,
        meta: |agent| {
            let name = agent.stated("attributes.metadata.pod_id").unwrap_or(agent.text("endpoint"));
            Meta {
                name: name.into(),
                labels: dashboard::flattened(agent.at("attributes.metadata.labels")).into_iter().collect(),
                ..Meta::default()
            }
        },
        columns: dashboard::columns(),
        row: dashboard::row,
        detail: dashboard::detail,
        ..KindDef::new(POD, "", "pods", "Pods", Area::Workloads).cluster_wide()
    };
    pod.info.verbs.clear();
    vec![pod]
}
