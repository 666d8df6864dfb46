//! The everyday jobs of an operator, as the intents that carry them out.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{CONFIG_MAP, DAEMON_SET, EVICT, NODE, POD};
use qd_model::{ConnectionId, Entry, Incomplete, Key, Object, Reference, Seen, Severity, Snapshot};
use qd_spec::plan::Intent;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;

use super::debugging::Debugger;
use super::sizing::ContainerSize;
use crate::validate;

/// What the user asks of the objects that they have ticked.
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
    /// A running pod is resized in place, and a workload rolls out.
    SetResources {
        sizes: Vec<ContainerSize>,
    },
    Debug {
        debugger: Debugger,
    },
    ForceDelete,
    RemoveFinalizer {
        name: String,
    },
}

impl AdminAction {
    /// The title of the change, such as `Scale web to 3`.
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
            Self::SetResources { .. } => "Resize",
            Self::Debug { .. } => "Start a debug container in",
            Self::ForceDelete => "Force the deletion of",
            Self::RemoveFinalizer { .. } => "Remove a finalizer from",
        };
        format!("{verb} {subject}")
    }
}

/// Sets one field of an object.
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
        Some(error) => Err(error.message),
        None => Ok(setting(reference, path, value)),
    }
}

/// The field that a restart sets. It is kubectl's, so that either tool sees the other's restarts.
pub fn restart_annotation() -> FieldPath {
    FieldPath::of("spec.template.metadata.annotations").key("kubectl.kubernetes.io/restartedAt")
}

/// Starts a rolling restart of a workload.
pub fn restarting(reference: &Reference, now: jiff::Timestamp) -> Intent {
    setting(reference, restart_annotation(), qd_model::timestamp(now.as_second()))
}

/// The pods that a drain evicts. Those of a DaemonSet, and static ones, belong to their node and stay.
pub fn evictable<'a>(snapshot: &'a Snapshot, node: &'a str) -> Seen<impl Iterator<Item = &'a Entry>> {
    let stays =
        |pod: &Entry| pod.meta.owner.as_ref().is_some_and(|owner| owner.kind == DAEMON_SET || owner.kind == NODE);
    snapshot.seen_on_node(node).filter(move |pod| !stays(pod) && !pod.meta.deleting)
}

/// Removes this very pod, by the action of this name.
pub fn removing(connection: &ConnectionId, pod: &Key, uid: &str, action: &str) -> Intent {
    Intent::Action {
        connection: connection.clone(),
        kind: POD.into(),
        key: Some(pod.clone()),
        name: action.to_owned(),
        arguments: json!({"uid": uid}),
    }
}

/// Cordons a node and evicts its pods, which must all be known.
pub fn draining(node: &Reference, name: &str, snapshot: &Snapshot) -> Result<Vec<Intent>, Incomplete> {
    let evictions =
        evictable(snapshot, name).whole()?.map(|pod| removing(&node.connection, &pod.key, &pod.meta.uid, EVICT));
    Ok([switching(node, "spec.unschedulable", true)].into_iter().chain(evictions).collect())
}

#[cfg(test)]
mod tests {
    use qd_manifest::Json;
    use qd_model::kubernetes::NODE;
    use qd_model::kubernetes::{CRON_JOB, POD};
    use qd_model::{Object, Reference};
    use qd_spec::plan::Intent;
    use serde_json::json;

    use crate::kubernetes::actions::{draining, evictable};
    use crate::kubernetes::running_now;
    use crate::registry;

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
        let snapshot = registry::snapshot(&[
            pod("web", "n1", "apps/v1", "ReplicaSet"),
            pod("agent", "n1", "apps/v1", "DaemonSet"),
            pod("static", "n1", "v1", "Node"),
            pod("elsewhere", "n2", "apps/v1", "ReplicaSet"),
        ]);
        assert!(
            draining(&reference(NODE, "n1"), "n1", &snapshot.marked(POD, qd_model::Availability::Loading)).is_err()
        );
        assert_eq!(evictable(&snapshot, "n1").whole().unwrap().map(|pod| &*pod.meta.name).collect::<Vec<_>>(), ["web"]);
        assert!(matches!(
            draining(&reference(NODE, "n1"), "n1", &snapshot).unwrap()[..],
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
