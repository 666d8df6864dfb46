//! Seeded workloads, each with a namespace, rules, nodes and neighbours of its own.
//!
//! Nothing that is compared may hang on a tie or a race. So a workload's pods are alike, no two neighbours have the
//! same priority, and a workload that preempts creates one pod at a time.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::generate::Dice;

/// The namespace of the pods that fill the nodes.
pub const NEIGHBOURS: &str = "neighbours";
pub const IMAGE: &str = "spec.template.spec.containers[0].image";

const URGENT: &str = "urgent";

/// The neighbours' priorities. The workloads have 100.
const PRIORITIES: [i64; 6] = [1, 2, 3, 4, 5, 200];

/// One workload and what it meets. Its name is that of its namespace and of its pool of nodes.
pub struct Scenario {
    pub name: String,
    pub world: Vec<Value>,
    pub workload: Value,
}

/// What all scenarios share.
pub fn classes() -> Vec<Value> {
    let class = |name: &str, value: i64| object("scheduling.k8s.io/v1", "PriorityClass", name).with("value", value);
    let shared = [
        object("v1", "Namespace", NEIGHBOURS),
        class("patient", 100).with("globalDefault", true).with("preemptionPolicy", "Never"),
        class(URGENT, 100),
        object("node.k8s.io/v1", "RuntimeClass", "sandbox")
            .with("handler", "sandbox")
            .with("overhead.podFixed.cpu", "500m"),
    ];
    shared.into_iter().chain(PRIORITIES.map(|value| class(&format!("rank-{value}"), value))).collect()
}

impl Scenario {
    pub fn new(dice: &mut Dice, name: String) -> Self {
        let mut namespace = object("v1", "Namespace", &name);
        if let Some(level) = dice.pick(&[None, None, None, Some("baseline"), Some("baseline"), Some("restricted")]) {
            namespace = namespace.with("metadata.labels", json!({"pod-security.kubernetes.io/enforce": level}));
        }
        let rules = [dice.one_in(2).then(|| limit_range(dice)), (!dice.one_in(3)).then(|| quota(dice))];
        let rules = rules.into_iter().flatten().map(|rule| rule.with("metadata.namespace", &*name));
        let world = [namespace].into_iter().chain(rules).chain(pool(dice, &name)).collect();
        Self { workload: subject(dice, &name), name, world }
    }

    /// A later change to the stored workload: more or fewer replicas or, if all of them run, another image.
    pub fn edit(&self, dice: &mut Dice, stored: &Value, is_whole: bool) -> Option<Value> {
        let mut edited = stored.clone();
        edited["metadata"].as_object_mut()?.remove("resourceVersion");
        if stored["kind"] != "Deployment" || stored["spec"]["template"]["spec"]["priorityClassName"] == URGENT {
            None
        } else if is_whole && !dice.one_in(4) {
            Some(edited.with(IMAGE, "app:2"))
        } else {
            Some(edited.with("spec.replicas", dice.pick(&[1, 3, 7])))
        }
    }
}

fn limit_range(dice: &mut Dice) -> Value {
    let items = [
        json!({"type": "Container", "defaultRequest": {"cpu": "500m"}, "default": {"cpu": "2"}}),
        json!({"type": "Container", "max": {"cpu": "1500m"}}),
        json!({"type": "Container", "min": {"cpu": "750m"}}),
        json!({"type": "Container", "default": {"cpu": "1"}, "maxLimitRequestRatio": {"cpu": "2"}}),
        json!({"type": "Pod", "max": {"cpu": "2"}}),
    ];
    object("v1", "LimitRange", "bounds").with("spec.limits", json!([dice.pick(&items.each_ref())]))
}

fn quota(dice: &mut Dice) -> Value {
    let limit = dice.pick(&["pods", "pods", "count/pods", "requests.cpu", "requests.cpu", "limits.cpu"]);
    let quota =
        object("v1", "ResourceQuota", "team").with("spec.hard", json!({limit: dice.pick(&["2", "2", "3", "4"])}));
    let by_class =
        json!([{"scopeName": "PriorityClass", "operator": dice.pick(&["In", "NotIn"]), "values": ["patient"]}]);
    match dice.pick(&[0, 0, 0, 1, 2]) {
        1 => quota.with("spec.scopes", json!([dice.pick(&["NotBestEffort", "Terminating", "NotTerminating"])])),
        2 => quota.with("spec.scopeSelector.matchExpressions", by_class),
        _ => quota,
    }
}

/// Two nodes of four CPUs, the pods on them, and perhaps a budget that lets none of its pods go.
fn pool(dice: &mut Dice, name: &str) -> Vec<Value> {
    let nodes = ["a", "b"].map(|zone| format!("{name}-{zone}"));
    let mut pool: Vec<_> = nodes.iter().map(|own| node(own, "a", "4").with("metadata.labels.pool", name)).collect();
    let (is_crowded, first) = (!dice.one_in(3), dice.pick(&[0, 1, 2, 3, 4, 5]));
    for (at, priority) in PRIORITIES.iter().cycle().skip(first).take(if is_crowded { 6 } else { 2 }).enumerate() {
        let neighbour = pod(&format!("{name}-{priority}"), dice.pick(&["500m", "1", "1300m", "1300m"]))
            .with("metadata.namespace", NEIGHBOURS)
            .with("metadata.labels.guard", if dice.one_in(3) { name } else { "none" })
            .with("spec.priorityClassName", format!("rank-{priority}"));
        pool.push(neighbour.with("spec.nodeName", &*nodes[at % 2]));
    }
    let budget = json!({"minAvailable": 6, "selector": {"matchLabels": {"guard": name}}});
    let guard = object("policy/v1", "PodDisruptionBudget", name).with("metadata.namespace", NEIGHBOURS);
    pool.extend(dice.one_in(2).then(|| guard.with("spec", budget)));
    pool
}

fn subject(dice: &mut Dice, name: &str) -> Value {
    let class = dice.pick(&["", "", "", "", "", "", "", URGENT, URGENT, URGENT, URGENT, "missing"]);
    let is_ordered = dice.one_in(if class == URGENT { 2 } else { 5 });
    let replicas = if class == URGENT && !is_ordered { 1 } else { dice.pick(&[2, 2, 3, 4, 5]) };
    let resources = [
        json!({}),
        json!({"requests": {"cpu": "500m"}}),
        json!({"requests": {"cpu": "1"}, "limits": {"cpu": "1500m"}}),
        json!({"limits": {"cpu": "1"}}),
        json!({"limits": {"cpu": "1500m"}}),
        json!({"requests": {"cpu": "2"}}),
    ];
    let hardened = json!({
        "runAsNonRoot": true,
        "allowPrivilegeEscalation": false,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    });
    let context = dice.pick(&[&hardened, &hardened, &hardened, &json!({}), &json!({"privileged": true})]).clone();
    let mut subject = workload(if is_ordered { "StatefulSet" } else { "Deployment" }, "app", replicas, "0")
        .with("metadata.namespace", name)
        .with("spec.template.spec.nodeSelector.pool", name)
        .with("spec.template.spec.priorityClassName", class)
        .with("spec.template.spec.containers[0].resources", dice.pick(&resources.each_ref()).clone())
        .with("spec.template.spec.containers[0].securityContext", context);
    if dice.one_in(5) {
        subject = subject.with("spec.template.spec.runtimeClassName", "sandbox");
    }
    let strategies =
        [json!({}), json!({}), json!({"type": "Recreate"}), json!({"rollingUpdate": {"maxUnavailable": 1}})];
    let strategy = dice.pick(&strategies.each_ref()).clone();
    if is_ordered { subject } else { subject.with("spec.strategy", strategy) }
}
