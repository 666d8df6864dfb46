//! The everyday jobs of an operator, as the intents that carry them out.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;

use super::placement::PodSummary;
use super::*;
use crate::plan::{Intent, overlay};
use crate::{Edit, Entry, FieldPath, Json, Object, Reference, Severity, Snapshot, validate};

pub const CONTROLLER_REVISION: &str = "ControllerRevision.apps";
pub const EVICT: &str = "evict";

/// The annotations of a Deployment and of its ReplicaSets that a rollback does not carry over. They are kubectl's.
const NOT_ROLLED_BACK: &[&str] = &[
    "kubectl.kubernetes.io/last-applied-configuration",
    "deployment.kubernetes.io/revision",
    "deployment.kubernetes.io/revision-history",
    "deployment.kubernetes.io/desired-replicas",
    "deployment.kubernetes.io/max-replicas",
    "deprecated.deployment.rollback.to",
];

/// A Job's name becomes a label value.
const LONGEST_JOB_NAME: usize = 63;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum AdminAction {
    Delete,
    /// Without a value, the label is removed.
    Label {
        key: String,
        value: Option<String>,
    },
    Scale {
        replicas: u32,
    },
    Restart,
    Pause {
        paused: bool,
    },
    RollBack {
        revision: u32,
    },
    RunNow,
    Suspend {
        suspended: bool,
    },
    Cordon {
        cordoned: bool,
    },
    Drain,
}

impl AdminAction {
    pub fn title(&self, subject: &str) -> String {
        let either = |on: &bool, yes, no| if *on { yes } else { no };
        let verb = match self {
            Self::Scale { replicas } => return format!("Scale {subject} to {replicas}"),
            Self::RollBack { revision } => return format!("Roll {subject} back to revision {revision}"),
            Self::Delete => "Delete",
            Self::Label { value, .. } => either(&value.is_some(), "Label", "Remove a label from"),
            Self::Restart => "Restart",
            Self::Pause { paused } => either(paused, "Pause", "Resume"),
            Self::RunNow => "Run",
            Self::Suspend { suspended } => either(suspended, "Suspend", "Resume"),
            Self::Cordon { cordoned } => either(cordoned, "Cordon", "Uncordon"),
            Self::Drain => "Drain",
        };
        format!("{verb} {subject}")
    }
}

pub fn setting(reference: &Reference, path: FieldPath, value: impl Into<Value>) -> Intent {
    Intent::Edit { reference: reference.clone(), edits: vec![Edit::set(path, value)] }
}

/// Switching off removes the flag, so that a manifest goes back to what it was.
pub fn switching(reference: &Reference, flag: &str, on: bool) -> Intent {
    let path = FieldPath::of(flag);
    Intent::Edit {
        reference: reference.clone(),
        edits: vec![if on { Edit::set(path, true) } else { Edit::Remove { path } }],
    }
}

/// Fails with what is wrong with the label, since a folder has no server to refuse it.
pub fn labelling(reference: &Reference, key: &str, value: Option<&str>) -> Result<Intent, String> {
    let path = FieldPath::of("metadata.labels").key(key);
    let Some(value) = value else {
        return Ok(Intent::Edit { reference: reference.clone(), edits: vec![Edit::Remove { path }] });
    };
    let bearer = json!({"apiVersion": "v1", "kind": CONFIG_MAP, "metadata": {"name": "any", "labels": {key: value}}});
    let findings = validate::objects(&[Object::named(CONFIG_MAP.into(), bearer)], validate::Context::default());
    match findings.into_iter().find(|finding| finding.severity == Severity::Error) {
        Some(fault) => Err(fault.message),
        None => Ok(setting(reference, path, value)),
    }
}

/// The annotation is kubectl's, so that either tool sees the other's restarts.
pub fn restarting(reference: &Reference, now: jiff::Timestamp) -> Intent {
    let path = FieldPath::of("spec.template.metadata.annotations").key("kubectl.kubernetes.io/restartedAt");
    setting(reference, path, crate::row::timestamp(now.as_second()))
}

pub fn running_now(reference: &Reference, cron_job: &Value, now: jiff::Timestamp) -> Intent {
    let (name, suffix) = (cron_job.text("metadata.name"), format!("-manual-{:x}", now.as_second()));
    let stem: String = name.chars().take(LONGEST_JOB_NAME - suffix.len()).collect();
    let identity = json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": format!("{}{suffix}", stem.trim_end_matches(['-', '.'])),
            "namespace": cron_job.text("metadata.namespace"),
            "annotations": {"cronjob.kubernetes.io/instantiate": "manual"},
            "ownerReferences": [{
                "apiVersion": "batch/v1",
                "kind": "CronJob",
                "name": name,
                "uid": cron_job.text("metadata.uid"),
                "controller": true,
            }],
        },
    });
    let value = overlay(cron_job.at("spec.jobTemplate"), &identity, None);
    Intent::Put { connection: reference.connection.clone(), kind: JOB.into(), value }
}

/// The pods that a drain evicts. Those of a DaemonSet, and static ones, belong to their node and stay.
pub fn evictable<'a>(snapshot: &'a Snapshot, node: &'a str) -> impl Iterator<Item = &'a Entry> {
    let stays =
        |pod: &Entry| pod.meta.owner.as_ref().is_some_and(|owner| owner.kind == DAEMON_SET || owner.kind == NODE);
    let here = snapshot.summaries::<PodSummary>(POD).filter(move |(_, pod)| pod.node.as_deref() == Some(node));
    here.map(|(entry, _)| entry).filter(move |pod| !stays(pod) && !pod.meta.deleting)
}

pub fn draining(node: &Reference, name: &str, snapshot: &Snapshot) -> Vec<Intent> {
    let evictions = evictable(snapshot, name).map(|pod| Intent::Action {
        connection: node.connection.clone(),
        kind: POD.into(),
        key: Some(pod.key.clone()),
        name: EVICT.to_owned(),
        arguments: json!({"uid": &*pod.meta.uid}),
    });
    [switching(node, "spec.unschedulable", true)].into_iter().chain(evictions).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(kind: &str, key: &str) -> Reference {
        Reference { connection: "c".into(), kind: kind.into(), key: key.into() }
    }

    #[test]
    fn a_drain_leaves_the_pods_that_belong_to_the_node() {
        let pod = |name: &str, node: &str, version: &str, owner: &str| {
            let metadata =
                json!({"name": name, "ownerReferences": [{"apiVersion": version, "kind": owner, "name": "x"}]});
            Object::named(POD.into(), json!({"metadata": metadata, "spec": {"nodeName": node}}))
        };
        let snapshot = Snapshot::of(&[
            pod("web", "n1", "apps/v1", "ReplicaSet"),
            pod("agent", "n1", "apps/v1", "DaemonSet"),
            pod("static", "n1", "v1", "Node"),
            pod("elsewhere", "n2", "apps/v1", "ReplicaSet"),
        ]);
        assert_eq!(evictable(&snapshot, "n1").map(|pod| &*pod.meta.name).collect::<Vec<_>>(), ["web"]);
        assert!(matches!(
            draining(&reference(NODE, "n1"), "n1", &snapshot)[..],
            [Intent::Edit { .. }, Intent::Action { .. }]
        ));
    }

    #[test]
    fn a_manual_job_has_a_name_that_fits_a_label() {
        let cron_job =
            json!({"metadata": {"name": "x".repeat(52)}, "spec": {"jobTemplate": {"spec": {"backoffLimit": 1}}}});
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        let Intent::Put { value, .. } = running_now(&reference(CRON_JOB, "a/b"), &cron_job, now) else { panic!() };
        assert_eq!((value.text("metadata.name").len(), value.int("spec.backoffLimit")), (63, Some(1)));
    }
}
