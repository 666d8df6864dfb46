//! What cannot be changed on an object that exists, kind by kind.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use qd_manifest::Json;
use qd_model::{Object, Quantity, Report};
use qd_spec::RuleContext;
use qd_spec::schema::is_builtin;
use qd_spec::validate::fixes::quoted;
use serde_json::Value;

use super::claim::keeps_data_source;
use super::config::decoded;
use super::immutable::{Leeway, Update};
use super::{Field, persistent_volume};

/// What the server fills into any pod spec, with no fixed default.
const ASSIGNED_IN_SPEC: [&str; 4] =
    ["containers.imagePullPolicy", "initContainers.imagePullPolicy", "serviceAccountName", "volumes.image.pullPolicy"];

/// The labels that the server gives a Job's pods.
const JOB_LABELS: [&str; 4] =
    ["controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"];

pub(crate) fn check(object: &Object, context: &RuleContext, report: &mut Report) {
    // A file's object can be given another name, and is then another object.
    let is_same = |old: &&Value| ["kind", "metadata.name"].iter().all(|keys| old.at(keys) == object.value.at(keys));
    let Some(old) = context.previous.filter(is_same).filter(|_| is_builtin(&object.kind)) else { return };
    Field::check(&object.value, report, |new| {
        let update = &Update { new: new.clone(), old, is_live: context.previous_is_live };
        match object.kind.name() {
            "Deployment" | "DaemonSet" | "ReplicaSet" => update.keep(&["spec.selector"]),
            "StatefulSet" => stateful_set(update),
            "Job" => job(update),
            "Pod" => pod(update),
            "Service" => service(update),
            "ConfigMap" => frozen_entries(update, "data", "binaryData"),
            "Secret" => {
                update.keep(&["type"]);
                frozen_entries(update, "stringData", "data");
            }
            "PersistentVolumeClaim" => claim(update),
            "PersistentVolume" => volume(update),
            "Node" => {
                ["spec.podCIDR", "spec.podCIDRs", "spec.providerID"].iter().for_each(|it| keep_once_set(update, it))
            }
            "RoleBinding" | "ClusterRoleBinding" => update.keep(&["roleRef"]),
            "StorageClass" => update.keep(&["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"]),
            "VolumeAttributesClass" => update.keep(&["driverName", "parameters"]),
            "CSIDriver" => update.keep(&["spec.attachRequired", "spec.volumeLifecycleModes"]),
            "VolumeAttachment" => update.keep(&["spec"]),
            "PriorityClass" => update.keep(&["value", "preemptionPolicy"]),
            "RuntimeClass" => update.keep(&["handler"]),
            "IngressClass" => update.keep(&["spec.controller"]),
            "EndpointSlice" => update.keep(&["addressType"]),
            "ResourceQuota" if scopes(new) != scopes(old) => update.keep(&["spec.scopes"]),
            "CustomResourceDefinition" => definition(update),
            _ => {}
        }
    });
}

/// The document with a uid if it updates a live object. That is how rules know to pass over what only a new object
/// may not have, and the editor leaves the uid out.
pub(crate) fn with_uid<'a>(document: &'a Value, context: &RuleContext) -> Cow<'a, Value> {
    let mut document = Cow::Borrowed(document);
    if context.previous.is_some() && context.previous_is_live && document["metadata"].is_object() {
        document.to_mut()["metadata"]["uid"] = "stored".into();
    }
    document
}

fn scopes(quota: &Value) -> HashSet<&str> {
    quota.texts("spec.scopes").collect()
}

/// For a field that the server or a controller sets once.
fn keep_once_set<'a>(update: &Update<'a>, keys: &'a str) {
    if update.old.stated(keys).is_some() || !update.old.list(keys).is_empty() {
        update.keep_with(keys, &Leeway::assigned());
    }
}

fn stateful_set(update: &Update) {
    update.keep(&["spec.selector", "spec.serviceName", "spec.podManagementPolicy"]);
    let leeway = Leeway { mutable: vec!["apiVersion", "kind"], assigned: vec!["status"] };
    update.keep_with("spec.volumeClaimTemplates", &leeway);
}

fn job(update: &Update) {
    let (new, old) = (update.new.get("spec"), update.old.at("spec"));
    update.keep_with("spec.selector", &if old.flag("manualSelector") { Leeway::default() } else { Leeway::assigned() });
    update.keep(&["spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy", "spec.managedBy"]);
    update.keep(&["spec.backoffLimitPerIndex"]);
    let completions = |spec: &Value| spec.int("completions").or((!spec.has("parallelism")).then_some(1));
    // A draft that leaves out the default of 1 has changed nothing.
    if completions(&new) != completions(old) && (new.has("completions") || completions(old) != Some(1)) {
        if new.text("completionMode") != "Indexed" {
            update.refuse(&new.get("completions"), "`spec.completions` cannot be changed once the Job exists");
        } else if completions(&new) != Some(new.int("parallelism").unwrap_or(1)) {
            update.refuse(&new.get("completions"), "`completions` can change only to the same number as `parallelism`");
        }
    }
    let generated = JOB_LABELS.map(|key| format!("metadata.labels.{key}"));
    let in_spec = ASSIGNED_IN_SPEC.map(|keys| format!("spec.{keys}"));
    let mut leeway =
        Leeway { mutable: vec!["spec.serviceAccount"], assigned: in_spec.iter().map(String::as_str).collect() };
    leeway.assigned.extend(generated.iter().map(String::as_str));
    // A queue decides where a Job runs before it lets the Job start.
    if old.flag("suspend") && !update.old.has("status.startTime") {
        leeway.mutable.extend(["metadata.labels", "metadata.annotations", "spec.nodeSelector", "spec.tolerations"]);
        leeway.mutable.extend(["spec.affinity.nodeAffinity", "spec.schedulingGates"]);
        for (key, label) in new.pairs("template.metadata.labels").into_iter().filter(|_| !old.flag("manualSelector")) {
            if JOB_LABELS.contains(&key) && old.at("template.metadata.labels").get(key).is_some_and(|it| *it != *label)
            {
                update.refuse(&label, "The labels that the server gave a Job's pods cannot be changed");
            }
        }
    }
    update.keep_with("spec.template", &leeway);
}

fn pod(update: &Update) {
    let (new, old) = (update.new.get("spec"), update.old.at("spec"));
    let mut leeway = Leeway {
        mutable: vec!["containers.image", "initContainers.image", "serviceAccount"],
        assigned: [&ASSIGNED_IN_SPEC[..], &["nodeName", "priority", "priorityClassName", "preemptionPolicy"]].concat(),
    };
    leeway.assigned.extend(["overhead", "imagePullSecrets", "ephemeralContainers", "resources"]);
    leeway.assigned.extend(["containers.resources", "initContainers.resources"]);
    leeway.mutable.extend(["activeDeadlineSeconds", "tolerations", "schedulingGates"]);
    if old.flag("hostNetwork") {
        leeway.assigned.extend(["containers.ports.hostPort", "initContainers.ports.hostPort"]);
    }
    if old.int("terminationGracePeriodSeconds").is_some_and(|seconds| seconds < 0) {
        leeway.mutable.push("terminationGracePeriodSeconds");
    }
    if !old.list("schedulingGates").is_empty() {
        leeway.mutable.extend(["nodeSelector", "affinity.nodeAffinity"]);
        gated_placement(update);
    }
    update.keep_with("spec", &leeway);

    if let Some(deadline) = old.int("activeDeadlineSeconds")
        && new.int("activeDeadlineSeconds").is_none_or(|seconds| seconds > deadline)
    {
        update.refuse(&new.get("activeDeadlineSeconds"), "A pod's deadline can only be brought forward");
    }
    let gates: HashSet<_> = old.list("schedulingGates").iter().map(|gate| gate.text("name")).collect();
    if let Some(added) = new.items("schedulingGates").iter().find(|gate| !gates.contains(gate.text("name"))) {
        update.refuse(added, "A pod's scheduling gates can only be removed");
    }
    fn identity(toleration: &Value) -> [&str; 4] {
        ["key", "operator", "value", "effect"].map(|key| toleration.text(key))
    }
    let kept: HashSet<_> = new.list("tolerations").iter().map(identity).collect();
    // Admission adds those of `node.kubernetes.io`, and adds them again on an update.
    let keys: HashSet<_> = kept.iter().map(|[key, ..]| *key).collect();
    let is_assigned = |key: &str| key.starts_with("node.kubernetes.io/") && !keys.contains(key);
    if old
        .list("tolerations")
        .iter()
        .filter(|it| !is_assigned(it.text("key")))
        .any(|toleration| !kept.contains(&identity(toleration)))
    {
        update.refuse(&new.get("tolerations"), "A pod's tolerations can only be added to");
    }
}

/// While a pod has scheduling gates, the nodes that it may run on can be narrowed down.
fn gated_placement(update: &Update) {
    const TERMS: &str = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";
    let selector = update.new.get("spec.nodeSelector");
    for (key, _) in update.old.entries("spec.nodeSelector").filter(|(key, value)| selector[key] != **value) {
        update.refuse(&selector.key(key), "A gated pod's `nodeSelector` can only be added to");
    }
    let extends = |(new, old): (&Value, &Value)| {
        let lists = ["matchExpressions", "matchFields"].map(|key| (new.list(key), old.list(key)));
        let same = |(new, old): (&Value, &Value)| {
            new["key"] == old["key"] && new["operator"] == old["operator"] && new.list("values") == old.list("values")
        };
        // An empty term matches no node, so adding to it would widen the choice.
        let fills_empty = lists.iter().all(|(_, old)| old.is_empty()) && lists.iter().any(|(new, _)| !new.is_empty());
        !fills_empty && lists.iter().all(|(new, old)| new.len() >= old.len() && new.iter().zip(*old).all(same))
    };
    let (new, old) = (update.new.list(TERMS), update.old.list(TERMS));
    if !old.is_empty() && (new.len() != old.len() || !new.iter().zip(old).all(extends)) {
        update.refuse(&update.new.get(TERMS), "A gated pod's required terms can only be given more expressions");
    }
}

fn service(update: &Update) {
    let (new, old) = (update.new.at("spec"), update.old.at("spec"));
    let both = |holds: fn(&Value) -> bool| holds(new) && holds(old);
    if both(|spec| spec.text("type") != "ExternalName") {
        keep_once_set(update, "spec.clusterIP");
        if old.stated("clusterIP").is_none() && new.text("clusterIP") == "None" {
            update.keep(&["spec.clusterIP"]);
        }
        // A second address and family may come and go.
        let has_addresses = both(|spec| spec.text("clusterIP") != "None");
        for keys in ["spec.clusterIPs", "spec.ipFamilies"].into_iter().filter(|_| has_addresses) {
            let mut pairs = update.new.items(keys).into_iter().zip(update.old.list(keys));
            if let Some((changed, _)) = pairs.find(|(new, old)| new.value != *old) {
                update.refuse(&changed, &format!("`{keys}` cannot be changed once the Service exists"));
            }
        }
    }
    if both(|spec| spec.text("type") == "LoadBalancer") {
        update.keep(&["spec.loadBalancerClass"]);
        if both(|spec| spec.text("externalTrafficPolicy") == "Local" && spec.int("healthCheckNodePort") > Some(0)) {
            update.keep(&["spec.healthCheckNodePort"]);
        }
    }
}

/// A ConfigMap or Secret that is marked as immutable. No fix is offered, as it would hold the secret.
fn frozen_entries<'a>(update: &Update<'a>, plain: &'a str, encoded: &'a str) {
    if !update.old.flag("immutable") {
        return;
    }
    let kind = update.new.text("kind");
    if !update.new.flag("immutable") {
        update.refuse(&update.new.get("immutable"), &format!("A {kind} that is `immutable` stays so"));
    }
    let contents = |object: &'a Value| -> BTreeMap<&'a str, Vec<u8>> {
        let bytes = object.entries(encoded).map(|(key, value)| (key, decoded(value.text(""))));
        bytes.chain(object.entries(plain).map(|(key, value)| (key, value.text("").into()))).collect()
    };
    let (new, old) = (contents(update.new.value), contents(update.old));
    if let Some(key) = new.keys().chain(old.keys()).copied().find(|key| new.get(key) != old.get(key)) {
        let holds = |object: &Value| [plain, encoded].into_iter().find(|map| object.at(map).get(key).is_some());
        let map = holds(&update.new).or(holds(update.old)).unwrap_or(plain);
        let why = format!("The entry {} cannot be changed, since this {kind} is `immutable`", quoted(key));
        update.refuse(&update.new.get(map).key(key), &why);
    }
}

fn claim(update: &Update) {
    let old = update.old;
    let assigned = vec!["volumeName", "storageClassName", "dataSource", "dataSourceRef"];
    let mut leeway = Leeway { assigned, ..Leeway::default() };
    if old.stated("spec.volumeName").is_none() {
        leeway.mutable.push("volumeName");
    }
    if !old.has("spec.dataSource") && !keeps_data_source(&update.new.get("spec")) {
        leeway.mutable.push("dataSource");
    }
    if !old.has("spec.storageClassName") {
        leeway.mutable.push("storageClassName");
    }
    if old.stated("status.phase").is_none_or(|phase| phase == "Bound") || !update.is_live {
        leeway.mutable.extend(["resources.requests.storage", "volumeAttributesClassName"]);
        let size = update.new.get("spec.resources.requests.storage");
        let requested = Quantity::stated(old.at("spec.resources.requests.storage"));
        // A request that was never met can be taken back, to anything above what the volume has.
        let capacity = Quantity::stated(old.at("status.capacity.storage")).or(requested);
        if Quantity::stated(&size).is_some_and(|size| Some(size) < requested && Some(size) <= capacity) {
            update.refuse(&size, "A claim can grow, but it cannot shrink");
        }
    }
    update.keep_with("spec", &leeway);
}

fn volume(update: &Update) {
    let (new, old) = (update.new.at("spec"), update.old.at("spec"));
    let mut leeway = Leeway::default();
    leeway.mutable.extend(old.entries("").chain(new.entries("")).map(|(key, _)| key));
    leeway.mutable.retain(|key| !persistent_volume::SOURCES.contains(key) && *key != "volumeMode");
    if !old.has("csi.controllerExpandSecretRef") {
        leeway.mutable.push("csi.controllerExpandSecretRef");
    }
    update.keep_with("spec", &leeway);
    // The labels of zones and regions may be brought up to date.
    if old.has("nodeAffinity") && !old.shown("nodeAffinity").contains("beta.kubernetes.io/") {
        update.keep(&["spec.nodeAffinity"]);
    }
    if old.has("volumeAttributesClassName") && !new.has("volumeAttributesClassName") {
        let why = "A volume's attributes class can be replaced, but not removed";
        update.refuse(&update.new.get("spec.volumeAttributesClassName"), why);
    }
}

fn definition(update: &Update) {
    // A definition that the server could not establish, as when its names clash, can still be put right.
    let conditions = update.old.list("status.conditions");
    if !conditions.iter().any(|it| it.text("type") == "Established" && it.text("status") != "True") {
        update.keep(&["spec.scope", "spec.names.kind"]);
    }
    update.keep(&["spec.group", "spec.names.plural"]);
    let versions = update.new.get("spec.versions");
    for stored in update.old.texts("status.storedVersions") {
        if versions.list("").iter().all(|version| version.text("name") != stored) {
            let why = format!("Version {} must stay while it is in `status.storedVersions`", quoted(stored));
            update.refuse(&versions, &why);
        }
    }
}
