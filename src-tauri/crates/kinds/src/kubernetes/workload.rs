//! The rows, health and details that the kinds with a pod template share.

use qd_model::kubernetes::{
    CLAIM, CONFIG_MAP, JOB, ObjectMeta, POD, PodTemplate, REPLICA_SET, ReplicaGoal, ReplicaStatus, SECRET, SERVICE,
};
use qd_model::{Cell, Column, Entry, Health, Labels, Row, Selector, Snapshot, TERMINATING};
use qd_spec::Deletion;
use qd_spec::detail::Detail;

use super::containers;
use crate::kubernetes::detail::{pod_table, saved_or, service_table};

/// What a workload's detail pane and rules look up.
pub(super) const READS: &[&str] = &[POD, SERVICE, REPLICA_SET, JOB, CONFIG_MAP, SECRET, CLAIM];

pub(super) const DELETION: Deletion = Deletion::losing("Its pods and its rollout history do not come back.");

/// How far a workload has come with the pods that it should keep running.
pub(super) struct Replicas<'a> {
    pub metadata: &'a ObjectMeta,
    pub status: &'a ReplicaStatus,
    pub template: &'a PodTemplate,
    pub wanted: i64,
    pub paused: bool,
    /// Whether old pods stay until someone acts, so that they are no sign of a rollout under way.
    pub manual: bool,
}

impl<'a> Replicas<'a> {
    /// With no count stated, one pod is wanted.
    pub fn new(
        metadata: &'a ObjectMeta,
        status: &'a ReplicaStatus,
        template: &'a PodTemplate,
        wanted: Option<i64>,
    ) -> Self {
        Self { metadata, status, template, wanted: wanted.unwrap_or(1), paused: false, manual: false }
    }

    pub fn columns() -> Vec<Column> {
        vec![Column::number("Ready"), Column::text("Status"), Column::number("Up to date"), Column::wide("Images")]
    }

    pub fn row(&self) -> Row {
        let (state, problem) = self.state();
        Row::new([
            Cell::Ratio(self.status.ready_replicas, self.wanted),
            state,
            Cell::Number(self.status.updated_replicas),
            images(self.template),
        ])
        .with_problem(problem)
    }

    /// Its Status cell, and why it needs attention.
    pub fn state(&self) -> (Cell, Option<String>) {
        let (health, word, problem) = self.health();
        let is_saved_only = self.metadata.is_saved_only(self.status);
        (saved_or(is_saved_only, health, word), problem.filter(|_| !is_saved_only))
    }

    fn health(&self) -> (Health, &'static str, Option<String>) {
        let Self { metadata, status, wanted, paused, manual, .. } = *self;
        if metadata.is_deleting() {
            return (Health::Working, TERMINATING, None);
        }
        status.judge(ReplicaGoal { generation: metadata.generation, wanted, paused, manual })
    }
}

pub(super) fn images(template: &PodTemplate) -> Cell {
    Cell::joined(template.pod.spec.containers.iter().map(|container| &container.image))
}

/// The selector, the pods that it picks, the template, and the Services in front of them.
pub(super) fn sections(
    selector: Option<&Selector>,
    template: &PodTemplate,
    entry: &Entry,
    snapshot: &Snapshot,
    detail: &mut Detail,
) {
    let namespace = &entry.meta.namespace;
    if let Some(selector) = selector {
        detail.summary([("Selector", Cell::text(selector.to_string()))]);
        pod_table(detail, snapshot.seen_covering(POD, namespace).matching(namespace, selector));
    }
    containers::sections(&template.pod, namespace, detail);
    service_table(detail, snapshot, namespace, &Labels::from(&template.pod.metadata.labels));
}
