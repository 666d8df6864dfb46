//! Why a workload's pods are not ready, from the pods, their events and the objects that they need.

use qd_model::kubernetes::{
    CLAIM, CONFIG_MAP, Claim, DEPLOYMENT, EVENT, Event, EventSummary, POD, Pod, RESOURCE_QUOTA, SECRET, STATEFUL_SET,
    STORAGE_CLASS, StorageClass,
};
use qd_model::{Cell, CellView, Dependency, Entry, Health, Incomplete, Part, Purpose, Snapshot};
use serde::Serialize;
use specta::Type;

/// The kinds that are read in the workload's namespace. Storage classes are read too.
pub const NAMESPACED_READS: &[&str] =
    &[DEPLOYMENT, STATEFUL_SET, POD, EVENT, CLAIM, SECRET, CONFIG_MAP, RESOURCE_QUOTA];

/// One reason why a workload is not ready.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename = "UnreadyCause")]
pub struct Cause {
    /// `Working` where nothing is wrong so far.
    pub health: Health,
    /// The sort of cause, in a few words.
    pub title: String,
    pub text: String,
    /// The object to look at first, then the others that bear on it.
    pub links: Vec<CellView>,
}

impl Cause {
    fn new(health: Health, title: &str, text: impl Into<String>, subject: &Entry) -> Self {
        let mut text = text.into().trim().to_owned();
        if !text.ends_with('.') {
            text.push('.');
        }
        Self { health, title: title.to_owned(), text, links: Vec::new() }.with_link(subject)
    }

    fn with_link(mut self, object: &Entry) -> Self {
        let name = format!("{} {}", object.kind.name(), object.meta.name);
        self.links.push(Cell::link(name, object.kind.clone(), object.key.clone()).view());
        self
    }
}

/// The lists that causes in this namespace are found in, and that are not whole.
pub fn gaps(snapshot: &Snapshot, namespace: &str) -> Vec<Incomplete> {
    NAMESPACED_READS.iter().filter_map(|kind| snapshot.list_covering(kind, namespace).err()).collect()
}

/// Why a Deployment or a StatefulSet has too few ready pods, the worst first. Replicas with one cause share it.
pub fn of_workload(snapshot: &Snapshot, entry: &Entry) -> Vec<Cause> {
    let Some(workload) = entry.workload().filter(|it| it.ready < it.replicas.max(1)) else { return Vec::new() };
    if workload.replicas == 0 {
        return vec![Cause::new(Health::Warning, "Scaled to zero", "Its replica count is 0", entry)];
    }
    let namespace = &entry.meta.namespace;
    let Some(selector) = &workload.selector else { return Vec::new() };
    let Ok(mut pods) = snapshot.seen_covering(POD, namespace).matching(namespace, selector).last_whole() else {
        return Vec::new();
    };
    // An evicted pod stays listed beside the one that has replaced it.
    pods.retain(|pod| pod.summary::<Pod>().is_some_and(|it| !it.finished));
    let unready = pods.iter().filter(|pod| pod.meta.deleting || pod.summary::<Pod>().is_some_and(|it| !it.ready));
    let mut causes: Vec<Cause> = Vec::new();
    for cause in unready.flat_map(|pod| of_pod(snapshot, pod)) {
        match causes.iter_mut().find(|known| (&known.title, &known.text) == (&cause.title, &cause.text)) {
            Some(known) => {
                let others: Vec<_> = cause.links.into_iter().filter(|link| !known.links.contains(link)).collect();
                known.links.extend(others);
            }
            None => causes.push(cause),
        }
    }
    // A StatefulSet makes no further pod while one is not ready, so an old refusal is not what holds it up.
    if (pods.len() as i64) < workload.replicas && (causes.is_empty() || entry.kind == DEPLOYMENT) {
        causes.extend(refusal(snapshot, entry));
    }
    if causes.is_empty() {
        causes.push(Cause::new(Health::Working, "Starting", "Its pods are being created", entry));
    }
    causes.sort_by_key(|cause| cause.health);
    causes
}

/// A Deployment has a refusal of its pods as a condition. A StatefulSet has only the event.
fn refusal(snapshot: &Snapshot, workload: &Entry) -> Option<Cause> {
    let stalled = workload.row.problem.as_deref().filter(|_| workload.row.status() == Some("Stalled"));
    let event = || latest_warning(snapshot, workload, |event| &*event.reason == "FailedCreate");
    let message = stalled.or_else(event)?;
    let is_named = |quota: &&Entry| {
        let mut words = message.split([' ', ',', ':']).filter(|word| !word.is_empty());
        words.any(|word| word == "quota") && words.next() == Some(&*quota.meta.name)
    };
    let quotas = snapshot.list_covering(RESOURCE_QUOTA, &workload.meta.namespace).into_iter().flatten();
    let quota = quotas.map(|it| &**it).filter(|it| it.meta.namespace == workload.meta.namespace).find(is_named);
    Some(match quota {
        Some(quota) => Cause::new(Health::Failing, "A quota refuses its pods", message, quota).with_link(workload),
        None => Cause::new(Health::Failing, "Its pods are refused", message, workload),
    })
}

/// Why a pod is not ready. There is always at least one cause.
pub fn of_pod(snapshot: &Snapshot, pod: &Entry) -> Vec<Cause> {
    let word = pod.row.status().unwrap_or_default();
    let problem = pod.row.problem.as_deref();
    let cause = |health, title, text: Option<&str>| vec![Cause::new(health, title, text.unwrap_or(word), pod)];
    let warning = |reason: &str| latest_warning(snapshot, pod, |event| &*event.reason == reason);
    match word.trim_start_matches("Init:") {
        _ if pod.meta.deleting => cause(Health::Working, "Stopping", Some("Its pod is being deleted")),
        "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => vec![image(snapshot, pod)],
        "OOMKilled" => cause(Health::Failing, "Out of memory", problem),
        "CrashLoopBackOff" | "Error" => cause(Health::Failing, "It keeps crashing", problem),
        "Running" | "NotReady" => cause(Health::Warning, "Running, but not ready", warning("Unhealthy").or(problem)),
        _ => {
            let mut lacks: Vec<_> = pod.dependencies.iter().filter_map(|needed| lack(snapshot, pod, needed)).collect();
            lacks.dedup();
            let is_placed = pod.summary::<Pod>().is_some_and(|it| it.node.is_some());
            // The scheduler's warnings outlive its search.
            let event = latest_warning(snapshot, pod, |event| &*event.reason != "FailedScheduling");
            match problem.or(event) {
                _ if !lacks.is_empty() => lacks,
                Some(text) if !is_placed => cause(Health::Warning, "No node can take it", Some(text)),
                Some(text) => cause(pod.row.health.min(Health::Warning), "It cannot start", Some(text)),
                None if is_placed => cause(Health::Working, "Starting", Some("Its containers are being started")),
                None => cause(Health::Working, "Starting", Some("It waits for the scheduler")),
            }
        }
    }
}

/// The pod says only that it backs off. The registry's answer is in an event.
fn image(snapshot: &Snapshot, pod: &Entry) -> Cause {
    let images = pod.summary::<Pod>().map(|it| &it.shape.images[..]).unwrap_or_default();
    let answer = latest_warning(snapshot, pod, |event| images.iter().any(|image| event.message.contains(&**image)));
    let text = answer.or(pod.row.problem.as_deref()).unwrap_or("The kubelet gives no reason");
    let mut cause = Cause::new(Health::Failing, "Its image cannot be pulled", text, pod);
    // A missing pull secret does no harm to a public image, so it is named only here.
    let secrets = pod.dependencies.iter().filter(|it| it.purpose == Purpose::ImagePull).filter_map(Dependency::name);
    for missing in secrets.filter(|name| snapshot.lacks(SECRET, &pod.meta.namespace, name)) {
        cause.text += &format!(" Its pull secret {missing} does not exist.");
    }
    cause
}

/// What is wrong with an object that the pod cannot start without.
fn lack(snapshot: &Snapshot, pod: &Entry, needed: &Dependency) -> Option<Cause> {
    let is_required = !needed.optional && needed.purpose != Purpose::ImagePull;
    let kind = [SECRET, CONFIG_MAP, CLAIM].into_iter().find(|kind| is_required && needed.kind == *kind)?;
    let (namespace, name) = (&pod.meta.namespace, needed.name()?);
    let noun = if kind == CLAIM { "claim" } else { kind };
    if snapshot.lacks(kind, namespace, name) {
        let text = format!("It needs the {noun} {name}, which does not exist in {namespace}");
        return Some(Cause::new(Health::Failing, &format!("A {noun} is missing"), text, pod));
    }
    let found = snapshot.look_up(kind, namespace, name).ok()??;
    if kind == CLAIM {
        return unbound(snapshot, found).map(|cause| cause.with_link(pod));
    }
    let Some(Part::Key(key)) = &needed.part else { return None };
    let keys = found.data_keys()?;
    let text = format!("It needs the key {key} of the {noun} {name}");
    (!keys.0.contains(key)).then(|| Cause::new(Health::Failing, "A key is missing", text, found).with_link(pod))
}

fn unbound(snapshot: &Snapshot, entry: &Entry) -> Option<Cause> {
    let claim = entry.summary::<Claim>().filter(|claim| &*claim.phase != "Bound")?;
    let name = claim.class.as_deref().unwrap_or_default();
    let class = snapshot.look_up(STORAGE_CLASS, "", name).ok().flatten();
    let settings = class.and_then(Entry::summary::<StorageClass>);
    let (health, text) = match (latest_warning(snapshot, entry, |_| true), &claim.volume, settings) {
        _ if !name.is_empty() && snapshot.lacks(STORAGE_CLASS, "", name) => {
            (Health::Failing, format!("The claim asks for the storage class {name}, which does not exist"))
        }
        (Some(warning), ..) => (Health::Failing, warning.to_owned()),
        (_, Some(volume), _) => (Health::Warning, format!("The claim waits for the volume {volume}")),
        // Such a claim is bound only after its pod has a node, so the scheduler knows the cause.
        (.., Some(class)) if class.waits_for_pod && claim.selected_node.is_none() => return None,
        _ if name.is_empty() => {
            (Health::Warning, "The claim has no storage class, and no free volume fits it".to_owned())
        }
        _ => match settings.and_then(|class| class.provisioner.as_ref()) {
            Some(provisioner) => (Health::Warning, format!("The claim waits for a volume from {provisioner}")),
            None => (Health::Warning, format!("The claim waits for a volume of the storage class {name}")),
        },
    };
    Some(class.into_iter().fold(Cause::new(health, "A claim is not bound", text, entry), Cause::with_link))
}

#[expect(clippy::disallowed_methods, reason = "an event that is here is a cause, and `gaps` says what was not read")]
fn latest_warning<'a>(
    snapshot: &'a Snapshot,
    object: &Entry,
    is_wanted: impl Fn(&EventSummary) -> bool,
) -> Option<&'a str> {
    let events = snapshot.seen_summaries::<Event>().so_far().map(|(_, event)| event);
    let own = events.filter(|event| event.warning && event.concerns(&object.kind, &object.meta) && is_wanted(event));
    own.max_by_key(|event| event.last_seen).map(|event| &*event.message)
}

#[cfg(test)]
mod tests {
    use qd_model::{Availability, Object};
    use serde_json::{Value, json};

    use super::*;
    use crate::registry;

    fn object(api_version: &str, kind: &str, name: &str, mut fields: Value) -> Value {
        fields["apiVersion"] = api_version.into();
        fields["kind"] = kind.into();
        fields["metadata"] = json!({"name": name, "namespace": "fate", "uid": name, "labels": {"app": "db"}});
        fields
    }

    fn pod(name: &str, mut spec: Value, status: Value) -> Value {
        spec["containers"][0]["name"] = "main".into();
        spec["containers"][0]["image"] = "mysql:8".into();
        object("v1", "Pod", name, json!({"spec": spec, "status": status}))
    }

    fn waiting(reason: &str, mut spec: Value) -> Value {
        let container = json!({
            "name": "main",
            "state": {"waiting": {"reason": reason}},
            "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}},
        });
        spec["nodeName"] = "n1".into();
        pod("db-0", with_container(spec), json!({"phase": "Pending", "containerStatuses": [container]}))
    }

    fn with_container(mut spec: Value) -> Value {
        if spec["containers"].is_null() {
            spec["containers"] = json!([{}]);
        }
        spec
    }

    fn unplaced(name: &str) -> Value {
        let condition = json!({"type": "PodScheduled", "status": "False", "message": "0/3 nodes: Insufficient cpu."});
        let spec = json!({"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]});
        pod(name, with_container(spec), json!({"phase": "Pending", "conditions": [condition]}))
    }

    fn claim(class: &str, phase: &str) -> Value {
        object("v1", CLAIM, "data", json!({"spec": {"storageClassName": class}, "status": {"phase": phase}}))
    }

    fn class(mode: &str) -> Value {
        object("storage.k8s.io/v1", "StorageClass", "fast", json!({"provisioner": "disks", "volumeBindingMode": mode}))
    }

    fn event(kind: &str, name: &str, reason: &str, message: &str) -> Value {
        let subject = json!({"kind": kind, "name": name, "namespace": "fate", "uid": name});
        let fields = json!({"type": "Warning", "reason": reason, "message": message, "involvedObject": subject});
        object("v1", "Event", &format!("{name}.{}", message.len()), fields)
    }

    /// These objects beside a StatefulSet that has none of its two pods ready.
    fn snapshot(documents: &[Value]) -> Snapshot {
        let spec = json!({"replicas": 2, "selector": {"matchLabels": {"app": "db"}}});
        let set = object("apps/v1", "StatefulSet", "db", json!({"spec": spec}));
        let objects: Vec<_> = documents.iter().cloned().chain([set]).map(|it| Object::read(it, None)).collect();
        let served = NAMESPACED_READS.iter().chain(&[STORAGE_CLASS]);
        served.fold(registry::snapshot(&objects), |snapshot, kind| snapshot.marked(kind, Availability::Complete))
    }

    fn told(snapshot: &Snapshot) -> String {
        let causes = of_workload(snapshot, snapshot.look_up(STATEFUL_SET, "fate", "db").unwrap().unwrap());
        let line = |cause: &Cause| {
            let links: Vec<_> = cause.links.iter().map(CellView::text).collect();
            format!("{}: {} [{}]", cause.title, cause.text, links.join(", "))
        };
        causes.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn each_way_to_stay_down_is_named_with_its_objects() {
        let from_secret =
            json!({"containers": [{"env": [{"valueFrom": {"secretKeyRef": {"name": "login", "key": "pw"}}}]}]});
        let private = json!({"imagePullSecrets": [{"name": "registry"}]});
        let cases = [
            (vec![], "Starting: Its pods are being created. [StatefulSet db]"),
            (
                vec![unplaced("db-0"), unplaced("db-1"), claim("fast", "Bound")],
                "No node can take it: 0/3 nodes: Insufficient cpu. [Pod db-0, Pod db-1]",
            ),
            (
                vec![unplaced("db-0"), claim("fast", "Pending"), class("WaitForFirstConsumer")],
                "No node can take it: 0/3 nodes: Insufficient cpu. [Pod db-0]",
            ),
            (
                vec![unplaced("db-0"), claim("fast", "Pending"), class("Immediate")],
                "A claim is not bound: The claim waits for a volume from disks. \
                 [PersistentVolumeClaim data, StorageClass fast, Pod db-0]",
            ),
            (
                vec![unplaced("db-0"), claim("slow", "Pending")],
                "A claim is not bound: The claim asks for the storage class slow, which does not exist. \
                 [PersistentVolumeClaim data, Pod db-0]",
            ),
            (
                vec![unplaced("db-0")],
                "A claim is missing: It needs the claim data, which does not exist in fate. [Pod db-0]",
            ),
            (
                vec![
                    waiting("ImagePullBackOff", private.clone()),
                    event("Pod", "db-0", "Failed", "Failed to pull image \"mysql:8\": denied"),
                    event("Pod", "db-0", "Failed", "Error: ImagePullBackOff"),
                ],
                "Its image cannot be pulled: Failed to pull image \"mysql:8\": denied. \
                 Its pull secret registry does not exist. [Pod db-0]",
            ),
            (
                vec![waiting("ContainerCreating", private), event("Pod", "db-0", "FailedScheduling", "No room")],
                "Starting: Its containers are being started. [Pod db-0]",
            ),
            (
                vec![waiting("ContainerCreating", json!({})), event("Pod", "db-0", "FailedMount", "mount timed out")],
                "It cannot start: mount timed out. [Pod db-0]",
            ),
            (
                vec![waiting("CrashLoopBackOff", json!({})), event("StatefulSet", "db", "FailedCreate", "long ago")],
                "It keeps crashing: Container main: OOMKilled, exit code 137. [Pod db-0]",
            ),
            (
                vec![waiting("CreateContainerConfigError", from_secret.clone())],
                "A Secret is missing: It needs the Secret login, which does not exist in fate. [Pod db-0]",
            ),
            (
                vec![
                    waiting("CreateContainerConfigError", from_secret),
                    object("v1", SECRET, "login", json!({"data": {"user": ""}})),
                ],
                "A key is missing: It needs the key pw of the Secret login. [Secret login, Pod db-0]",
            ),
            (
                vec![
                    event("StatefulSet", "db", "FailedCreate", "forbidden: exceeded quota: small, requested: cpu=2"),
                    object("v1", RESOURCE_QUOTA, "cpu", json!({})),
                    object("v1", RESOURCE_QUOTA, "small", json!({})),
                ],
                "A quota refuses its pods: forbidden: exceeded quota: small, requested: cpu=2. \
                 [ResourceQuota small, StatefulSet db]",
            ),
            (
                vec![event("StatefulSet", "db", "FailedCreate", "violates PodSecurity")],
                "Its pods are refused: violates PodSecurity. [StatefulSet db]",
            ),
        ];
        for (documents, expected) in cases {
            assert_eq!(told(&snapshot(&documents)), expected);
        }
    }

    #[test]
    fn nothing_is_called_missing_from_a_list_that_was_not_read() {
        let unread = snapshot(&[unplaced("db-0")]).marked(CLAIM, Availability::Forbidden);
        assert!(told(&unread).starts_with("No node can take it"));
        assert_eq!(gaps(&unread, "fate").len(), 1);
        assert_eq!(told(&snapshot(&[]).marked(POD, Availability::Loading)), "");
    }
}
