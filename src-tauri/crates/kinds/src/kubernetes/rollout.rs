//! The earlier pod templates of a workload, and rolling back to one.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Reference;
use qd_model::kubernetes::{CONTROLLER_REVISION, DEPLOYMENT, REPLICA_SET};
use qd_spec::plan::{Intent, overlay};
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;

/// The annotations of a Deployment and of its ReplicaSets that a rollback does not carry over. They are kubectl's.
const NOT_ROLLED_BACK: &[&str] = &[
    "kubectl.kubernetes.io/last-applied-configuration",
    "deployment.kubernetes.io/revision",
    "deployment.kubernetes.io/revision-history",
    "deployment.kubernetes.io/desired-replicas",
    "deployment.kubernetes.io/max-replicas",
    "deprecated.deployment.rollback.to",
];

/// A pod template that a workload has had.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct RolloutRevision {
    pub number: u32,
    pub images: Vec<String>,
    pub time: String,
    /// What its `kubernetes.io/change-cause` annotation says.
    pub cause: Option<String>,
    pub current: bool,
    #[serde(skip)]
    template: Value,
    /// For a Deployment, the annotations that it had then.
    #[serde(skip)]
    annotations: Option<Value>,
}

impl RolloutRevision {
    /// The kind that holds the history of a workload of this kind.
    pub fn kept_in(workload: &str) -> &'static str {
        if workload == DEPLOYMENT { REPLICA_SET } else { CONTROLLER_REVISION }
    }

    /// `record` is a ReplicaSet or a ControllerRevision of `workload`.
    pub fn new(record: &Value, workload: &Value) -> Option<Self> {
        let annotation = |key: &str| record["metadata"]["annotations"][key].as_str();
        let (number, template) = match record.int("revision") {
            Some(number) => (number.try_into().ok()?, record.at("data.spec.template")),
            None => (annotation("deployment.kubernetes.io/revision")?.parse().ok()?, record.at("spec.template")),
        };
        let template =
            overlay(template, &json!({"$patch": null, "metadata": {"labels": {"pod-template-hash": null}}}), None);
        Some(Self {
            number,
            images: template.list("spec.containers").iter().map(|container| container.shown("image")).collect(),
            time: record.shown("metadata.creationTimestamp"),
            cause: annotation("kubernetes.io/change-cause").map(str::to_owned),
            current: template == *workload.at("spec.template"),
            template,
            annotations: (!record.has("revision")).then(|| {
                let kept = workload.entries("metadata.annotations").filter(|(key, _)| NOT_ROLLED_BACK.contains(key));
                let restored = record.entries("metadata.annotations").filter(|(key, _)| !NOT_ROLLED_BACK.contains(key));
                kept.chain(restored).map(|(key, value)| (key, value.clone())).collect()
            }),
        })
    }

    /// Rolls `workload` back to this revision.
    pub fn restoring(self, workload: &Reference) -> Intent {
        let annotations = self.annotations.map(|all| Edit::set(FieldPath::of("metadata.annotations"), all));
        let edits = [Edit::set(FieldPath::of("spec.template"), self.template)].into_iter().chain(annotations);
        Intent::Edit { reference: workload.clone(), edits: edits.collect() }
    }
}
