//! The earlier pod templates of a workload, and rolling back to one.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{CONTROLLER_REVISION, DEPLOYMENT, ObjectMeta, Pod, REPLICA_SET, REVISION_ANNOTATION};
use qd_model::{Reference, from_value, timestamp};
use qd_spec::plan::{Intent, overlay};
use serde::{Deserialize, Serialize};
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

/// A workload, or a record of one of its revisions. The template stays a document, since it is written back whole.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    metadata: ObjectMeta,
    spec: Templated,
    /// Only a ControllerRevision has this and `data`.
    revision: Option<u32>,
    data: Patch,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Patch {
    spec: Templated,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Templated {
    template: Value,
}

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
        let (Record { metadata, revision, spec, data }, workload) =
            (from_value(record), from_value::<Record>(workload));
        let annotation = |key: &str| metadata.annotations.get(key);
        let (number, template) = match revision {
            Some(number) => (number, data.spec.template),
            None => (annotation(REVISION_ANNOTATION)?.parse().ok()?, spec.template),
        };
        let template =
            overlay(&template, &json!({"$patch": null, "metadata": {"labels": {"pod-template-hash": null}}}), None);
        Some(Self {
            number,
            images: from_value::<Pod>(&template).spec.containers.iter().map(|it| it.image.to_string()).collect(),
            time: metadata.creation_timestamp.0.map(timestamp).unwrap_or_default(),
            cause: annotation("kubernetes.io/change-cause").map(str::to_owned),
            current: template == workload.spec.template,
            template,
            annotations: revision.is_none().then(|| {
                let kept = workload.metadata.annotations.iter().filter(|(key, _)| NOT_ROLLED_BACK.contains(key));
                let restored = metadata.annotations.iter().filter(|(key, _)| !NOT_ROLLED_BACK.contains(key));
                kept.chain(restored).map(|(key, value)| (key, &**value)).collect()
            }),
        })
    }

    /// Its pod template as YAML, without what the controller added.
    pub fn template_text(&self) -> String {
        qd_manifest::write(&self.template)
    }

    /// Rolls `workload` back to this revision.
    pub fn restoring(self, workload: &Reference) -> Intent {
        let annotations = self.annotations.map(|all| Edit::set(FieldPath::of("metadata.annotations"), all));
        let edits = [Edit::set(FieldPath::of("spec.template"), self.template)].into_iter().chain(annotations);
        Intent::Edit { reference: workload.clone(), edits: edits.collect() }
    }
}
