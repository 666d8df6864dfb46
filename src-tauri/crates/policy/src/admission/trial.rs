//! One pod of a workload, to be sent as a dry run so that webhooks and admission policies have their say.

use qd_manifest::Json;
use qd_model::kubernetes::{
    Admission, CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, LIMIT_RANGE, NAMESPACE, PRIORITY_CLASS, Pod, PodSpec,
    REPLICATION_CONTROLLER, RESOURCE_QUOTA, RUNTIME_CLASS, Refusal, ResourceList, SERVICE_ACCOUNT, STATEFUL_SET,
};
use qd_model::wording::listed;
use qd_model::{Entry, Model, Note, NoteLevel, Snapshot, catalog, from_value};
use serde_json::{Value, json};

use super::admitter::{Admitter, Waiver};
use super::wording::named;
use super::workloads::Workload;
use crate::{ObjectChange, Read};

/// Stands in for the hash by which a controller tells its revisions apart.
const REVISION: &str = "trial";

/// For an owner that no server has given a uid yet.
const NO_UID: &str = "00000000-0000-0000-0000-000000000000";

/// A pod as a workload's controller would send it.
#[derive(Clone, Debug)]
pub struct TrialPod {
    pub document: Value,
}

impl TrialPod {
    /// `None` unless the change makes a workload create pods: it is new, has another template, or is scaled up.
    pub fn of(change: &ObjectChange) -> Option<Self> {
        let path = catalog::pod_template_path(&change.kind).filter(|path| !path.is_empty())?;
        let object = change.after.as_ref()?;
        let (before, after) = (change.before.as_ref().map(Entry::without_row), Entry::without_row(object));
        let workload = Workload::of(&after).filter(|it| it.summary.replicas > 0 || change.kind == DAEMON_SET)?;
        let stays = before.as_ref().and_then(Entry::workload).is_some_and(|before| {
            before.template_hash == workload.summary.template_hash && before.replicas >= workload.summary.replicas
        });
        let template = object.value.at(path);
        let mut spec = template.get("spec").filter(|spec| spec.is_object() && !stays)?.clone();
        let map = |field| Value::Object(template.at(field).as_object().cloned().unwrap_or_default());
        let (name, mut labels) = (&change.name, map("metadata.labels"));
        let (mut api_version, mut kind, mut owner) = ("apps/v1", change.kind.name(), name.clone());
        match &*change.kind {
            DEPLOYMENT => {
                (kind, owner) = ("ReplicaSet", format!("{name}-{REVISION}"));
                labels["pod-template-hash"] = REVISION.into();
            }
            REPLICATION_CONTROLLER => api_version = "v1",
            DAEMON_SET => labels["controller-revision-hash"] = REVISION.into(),
            STATEFUL_SET => {
                let ordinal = workload.template.first_ordinal;
                let pod = format!("{name}-{ordinal}");
                labels["controller-revision-hash"] = REVISION.into();
                labels["statefulset.kubernetes.io/pod-name"] = pod.as_str().into();
                labels["apps.kubernetes.io/pod-index"] = ordinal.to_string().into();
                spec["volumes"] = with_claims(spec.list("volumes"), workload, &pod);
                spec["subdomain"] = object.value.text("spec.serviceName").into();
                spec["hostname"] = pod.into();
            }
            JOB | CRON_JOB => {
                (api_version, kind) = ("batch/v1", "Job");
                labels["job-name"] = name.as_str().into();
                labels["batch.kubernetes.io/job-name"] = name.as_str().into();
            }
            _ => {}
        }
        let uid = object.value.stated("metadata.uid").unwrap_or(NO_UID);
        let metadata = json!({
            "generateName": format!("{owner}-"),
            "namespace": change.namespace,
            "labels": labels,
            "annotations": map("metadata.annotations"),
            "ownerReferences": [{"apiVersion": api_version, "kind": kind, "name": owner, "uid": uid, "controller": true}],
        });
        Some(Self { document: json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}) })
    }

    /// The pod's namespace.
    pub fn namespace(&self) -> &str {
        self.document.text("metadata.namespace")
    }

    /// The lists that [`Self::predict`] needs.
    pub fn reads(&self) -> Vec<Read> {
        let kinds = [NAMESPACE, LIMIT_RANGE, RESOURCE_QUOTA, PRIORITY_CLASS, RUNTIME_CLASS, SERVICE_ACCOUNT];
        kinds.map(|kind| Read::within(kind, self.namespace())).into()
    }

    /// What the built-in plugins of a cluster in this state would make of it.
    pub fn predict(&self, snapshot: &Snapshot) -> Result<Pod, Refusal> {
        let mut admitter = Admitter::new(snapshot, true);
        let pod = admitter.prepare(&from_value(&self.document))?;
        admitter.charge(&pod.clone().summary()).map(|()| pod)
    }

    /// Each refusal that the model makes of this pod, should the server take it all the same.
    pub fn waivers(&self, snapshot: &Snapshot) -> Vec<Waiver> {
        let (pod, mut waivers) = (from_value::<Pod>(&self.document), Vec::new());
        while let Err(refusal) = Admitter::new(snapshot, true).waiving(&waivers).prepare(&pod) {
            let waiver = (pod.metadata.namespace_or_default().to_owned(), refusal);
            // A quota's refusal cannot be waived.
            if waivers.contains(&waiver) {
                break;
            }
            waivers.push(waiver);
        }
        waivers
    }

    /// What the server's answer has beyond the `predicted` pod. The preview does not count any of it.
    pub fn additions(predicted: &Pod, answer: &Value) -> Option<Note> {
        let stored: Pod = from_value(answer);
        let names = |spec: &PodSpec| -> Vec<String> {
            spec.init_containers.iter().chain(&spec.containers).map(|container| container.name.clone()).collect()
        };
        let (own, mut added) = (names(&predicted.spec), names(&stored.spec));
        added.retain(|name| !own.contains(name));
        let [old, new] = [predicted, &stored].map(|pod| pod.clone().summary().shape);
        let mut effects = Vec::new();
        for (side, old, new) in
            [("requests", &old.quota.requests, &new.quota.requests), ("limits", &old.quota.limits, &new.quota.limits)]
        {
            let changed =
                new.iter().filter(|(name, amount)| old.get(name).map(|it| it.millis()) != Some(amount.millis()));
            effects.extend(changed.map(|(name, amount)| format!("{side}.{name} {}", ResourceList::show(name, amount))));
        }
        let [old_nodes, new_nodes] = [&old, &new].map(|it| (&it.node_selector, &it.required_nodes, &it.scheduler));
        effects.extend((old_nodes != new_nodes).then(|| "other rules for its node".to_owned()));
        let containers = named("container", added.iter().map(String::as_str));
        let uncounted = "The preview of placement and quotas does not count that.";
        let (level, text) = match (added.is_empty(), listed(effects)) {
            (true, effects) if effects.is_empty() => return None,
            (false, effects) if effects.is_empty() => {
                (NoteLevel::Info, format!("The server adds the {containers} to each pod."))
            }
            (true, effects) => (NoteLevel::Unchecked, format!("The server gives each pod {effects}. {uncounted}")),
            (false, effects) => (
                NoteLevel::Unchecked,
                format!("The server adds the {containers}, which gives each pod {effects}. {uncounted}"),
            ),
        };
        Some(Note::new(level, text))
    }
}

/// A StatefulSet's claim templates take the place of any volumes with their names.
fn with_claims(volumes: &[Value], workload: Workload, pod: &str) -> Value {
    let claims = &workload.template.claims;
    let claimed = claims
        .iter()
        .map(|(name, _)| json!({"name": name, "persistentVolumeClaim": {"claimName": format!("{name}-{pod}")}}));
    let others = volumes.iter().filter(|volume| !claims.iter().any(|(name, _)| name == volume.text("name")));
    claimed.chain(others.cloned()).collect()
}
