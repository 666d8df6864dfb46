//! Where a pod may run: selectors, tolerations, affinity and spread.

use qd_manifest::Json;
use qd_model::kubernetes::{NODE, POD, PRIORITY_CLASS};
use qd_model::{KindId, catalog};
use qd_spec::form::*;
use serde_json::{Value, json};

const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const HOST: &str = "kubernetes.io/hostname";

pub(crate) fn placement() -> Field {
    let fields = [
        selector("nodeSelector", "Node selector", NODE).help("The pod runs only on nodes with all of these labels."),
        tolerations("tolerations").help("Let the pod onto nodes with these taints."),
        node_affinity().rare(),
        pod_affinity("affinity.podAffinity", "Pod affinity").rare(),
        pod_affinity("affinity.podAntiAffinity", "Pod anti-affinity").rare(),
        spread().rare(),
        reference("nodeName", "Node", NODE).help("Runs the pod on this node, bypassing the scheduler.").rare(),
        reference("priorityClassName", "Priority class", PRIORITY_CLASS).rare(),
        text("schedulerName", "Scheduler").placeholder("default-scheduler").rare(),
    ];
    section("Placement", fields)
}

pub fn tolerations(path: &str) -> Field {
    let fields = [
        text("key", "Taint key").placeholder("Any").narrow(),
        choice("operator", "Operator", ["Equal", "Exists"])
            .placeholder("Equal")
            .narrow()
            .then(|operator, scope| Vec::from_iter((operator == "Exists").then(|| scope.remove("value")))),
        text("value", "Value").narrow().when_is("operator", &["", "Equal"]),
        choice("effect", "Effect", EFFECTS).placeholder("Any").narrow(),
        number("tolerationSeconds", "Toleration seconds").placeholder("Forever").when_is("effect", &["NoExecute"]),
    ];
    list(path, "Tolerations", fields).noun("toleration").titled_by("key").initial(json!({"key": ""}))
}

pub fn taints(path: &str) -> Field {
    let fields = [
        text("key", "Key").required(),
        text("value", "Value").narrow(),
        choice("effect", "Effect", EFFECTS).required().narrow(),
    ];
    rows(path, "Taints", fields).noun("taint").initial(json!({"key": "", "effect": "NoSchedule"}))
}

fn weight() -> Field {
    number("weight", "Weight").required().help("From 1 to 100.")
}

fn node_affinity() -> Field {
    let all_of =
        |path| expressions(path, "Match expressions", NODE, &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
    let term = json!({"matchExpressions": [{"key": "", "operator": "In", "values": [""]}]});
    let required = "requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";
    let preferred = "preferredDuringSchedulingIgnoredDuringExecution";
    let fields = [
        list(required, "Required", [all_of("matchExpressions")])
            .noun("alternative")
            .help("A node must meet one of these.")
            .initial(term.clone()),
        list(preferred, "Preferred", [weight(), all_of("preference.matchExpressions")])
            .noun("preference")
            .initial(json!({"weight": 50, "preference": term})),
    ];
    group("affinity.nodeAffinity", "Node affinity", fields)
}

/// A selector for the pods of the document itself, which is what most of these rules are about.
fn own_pods(scope: &Scope) -> Value {
    let template = KindId::stated_by(scope.document).and_then(|kind| catalog::pod_template_path(&kind));
    let holders = [scope.document.at(template.unwrap_or_default()), scope.document];
    let labels = holders.into_iter().map(|holder| holder.at("metadata.labels")).find(|labels| labels.is_object());
    labels.map_or_else(|| json!({}), |labels| json!({"matchLabels": labels}))
}

fn topology_key() -> Field {
    label_key("topologyKey", "Topology key", NODE)
        .required()
        .help("Nodes with the same value of this label form one topology domain, such as a zone.")
}

fn pod_affinity(path: &str, label: &str) -> Field {
    let term = || {
        let namespaces = strings("namespaces", "Namespaces").noun("namespace").rare();
        [topology_key(), label_selector("labelSelector", "Pods", POD), namespaces]
    };
    let fresh = |scope: &Scope| json!({"topologyKey": HOST, "labelSelector": own_pods(scope)});
    let preference = [weight(), group("podAffinityTerm", "", term())];
    let fields = [
        list("requiredDuringSchedulingIgnoredDuringExecution", "Required", term()).noun("rule").initial_from(fresh),
        list("preferredDuringSchedulingIgnoredDuringExecution", "Preferred", preference)
            .noun("preference")
            .initial_from(move |scope| json!({"weight": 50, "podAffinityTerm": fresh(scope)})),
    ];
    group(path, label, fields)
}

fn spread() -> Field {
    let otherwise = [("DoNotSchedule", "Do not schedule"), ("ScheduleAnyway", "Schedule anyway")];
    let fields = [
        topology_key(),
        number("maxSkew", "Max skew").required().help("How many more pods one domain may have than another."),
        choice("whenUnsatisfiable", "When unsatisfiable", otherwise).required().narrow(),
        label_selector("labelSelector", "Pods counted", POD),
        number("minDomains", "Min domains").rare(),
    ];
    list("topologySpreadConstraints", "Topology spread constraints", fields).noun("constraint").titled_by("topologyKey").initial_from(|it| {
        let zone = "topology.kubernetes.io/zone";
        json!({"topologyKey": zone, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": own_pods(it)})
    })
}
