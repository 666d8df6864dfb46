//! The form of a HorizontalPodAutoscaler, and the text that a new one starts as.

use qd_manifest::Json;
use qd_model::KindId;
use qd_model::kubernetes::{DEPLOYMENT, PodSpec, REPLICA_SET, STATEFUL_SET};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::{identity, labels_and_annotations, metadata};

/// The built-in kinds that can be scaled, all of `apps/v1`.
const SCALED: [(&str, &str); 3] =
    [("Deployment", DEPLOYMENT), ("StatefulSet", STATEFUL_SET), ("ReplicaSet", REPLICA_SET)];

pub(crate) fn form(document: &Value) -> Form {
    let basics =
        section("Basics", [identity(true), group("spec.scaleTargetRef", "", target(document)), bounds("spec")]);
    if document.text("apiVersion") == "autoscaling/v1" {
        let cpu = number("spec.targetCPUUtilizationPercentage", "CPU use (%)").placeholder("80");
        return Form::new([basics, section("Metrics", [cpu]), labels_and_annotations()]);
    }
    let metrics = list("spec.metrics", "", metric()).noun("metric").titled_by("type").initial(cpu_metric());
    let behavior = [scaling("scaleUp", "Scaling up", "0"), scaling("scaleDown", "Scaling down", "300")];
    Form::new([
        basics,
        section("Metrics", [metrics])
            .help("The one that asks for the most replicas decides. With none, it is 80% of CPU."),
        section("Behavior", behavior).under("spec.behavior").help("How fast the replicas may change.").rare(),
        labels_and_annotations(),
    ])
}

/// The least and the most replicas, in the spec at `path`.
pub(super) fn bounds(path: &str) -> Field {
    let least = number("minReplicas", "Minimum replicas").placeholder("1").half();
    group(path, "", [least, number("maxReplicas", "Maximum replicas").required().half()])
}

pub(super) fn cpu_metric() -> Value {
    json!({"type": "Resource", "resource": {"name": "cpu", "target": utilization()}})
}

fn utilization() -> Value {
    json!({"type": "Utilization", "averageUtilization": 70})
}

fn scaled_kind(name: &str) -> Option<&'static str> {
    SCALED.into_iter().find(|(own, _)| *own == name).map(|(_, id)| id)
}

fn target(document: &Value) -> [Field; 3] {
    let kind = text("kind", "Target kind").required().options(SCALED.map(|(name, _)| name));
    let kind = kind.then(|kind, scope| Vec::from_iter(scaled_kind(kind).map(|_| scope.set("apiVersion", "apps/v1"))));
    let known = scaled_kind(document.text("spec.scaleTargetRef.kind"));
    let name = known.map_or_else(|| text("name", "Target"), |kind| reference("name", "Target", kind));
    let version = text("apiVersion", "Target API version")
        .required()
        .when(move |scope| known.is_none() || *scope.value != "apps/v1");
    [kind, name.required().help("The workload whose replicas it sets."), version]
}

/// The pods of the workload that is scaled, where the connection has it.
fn scaled_pods<'a>(scope: &Scope<'a>) -> Option<&'a PodSpec> {
    let target = scope.document.at("spec.scaleTargetRef");
    let workload =
        scope.snapshot.look_up(&KindId::stated_by(target)?, scope.namespace(), target.text("name")).ok()??;
    Some(&workload.workload()?.template.as_ref()?.pod.spec)
}

fn metric() -> Vec<Field> {
    let average = || json!({"type": "AverageValue", "averageValue": ""});
    let named = || json!({"metric": {"name": ""}, "target": average()});
    let of_container = json!({"name": "cpu", "container": "", "target": utilization()});
    let described = json!({"apiVersion": "v1", "kind": "Service", "name": ""});
    let of_object = json!({"describedObject": described, "metric": {"name": ""}, "target": average()});
    let source = type_choice(
        "Metric type",
        vec![
            ("Resource", "CPU or memory of the pods", "resource", json!({"name": "cpu", "target": utilization()})),
            ("ContainerResource", "CPU or memory of one container", "containerResource", of_container),
            ("Pods", "A custom metric of the pods", "pods", named()),
            ("Object", "A metric of another object", "object", of_object),
            ("External", "A metric from outside the cluster", "external", named()),
        ],
    );
    let resource = || choice("name", "Resource", [("cpu", "CPU"), ("memory", "Memory")]).required();
    let container = text("container", "Container").required().options_from(|scope| {
        scaled_pods(scope).into_iter().flat_map(|pods| &pods.containers).map(|it| Choice::from(&*it.name)).collect()
    });
    let series = || {
        let labels = pairs("selector.matchLabels", "Metric labels").noun("label").rare();
        group("metric", "", [text("name", "Metric name").required(), labels])
    };
    let object = [
        text("kind", "Object kind").required(),
        text("name", "Object name").required(),
        text("apiVersion", "Object API version"),
    ];
    let (of_resource, of_value) = (["Utilization", "AverageValue"], ["AverageValue", "Value"]);
    vec![
        source,
        group("resource", "", [resource(), goal(&of_resource)]).when_is("type", &["Resource"]),
        group("containerResource", "", [resource(), container, goal(&of_resource)])
            .when_is("type", &["ContainerResource"]),
        group("pods", "", [series(), goal(&["AverageValue"])]).when_is("type", &["Pods"]),
        group("object", "", [series(), group("describedObject", "", object), goal(&of_value)])
            .when_is("type", &["Object"]),
        group("external", "", [series(), goal(&of_value)]).when_is("type", &["External"]),
    ]
}

/// A metric's `target`, of one of these types.
fn goal(types: &[&str]) -> Field {
    let mut cases = vec![
        ("Utilization", "Utilization of the requests", "averageUtilization", json!(70)),
        ("AverageValue", "Average value for each pod", "averageValue", json!("")),
        ("Value", "Value in all", "value", json!("")),
    ];
    cases.retain(|(name, ..)| types.contains(name));
    let share = number("averageUtilization", "Utilization (%)").required().half().note(unrequested);
    let fields = [
        type_choice("Target type", cases),
        share.when_is("type", &["Utilization"]),
        text("averageValue", "Average value").required().placeholder("e.g. 500m").when_is("type", &["AverageValue"]),
        text("value", "Value").required().when_is("type", &["Value"]),
    ];
    group("target", "", fields)
}

/// The controller cannot work out a share of a request that a container does not state.
fn unrequested(scope: &Scope) -> Option<String> {
    let (resource, only) = (scope.above(1).text("name"), scope.above(1).stated("container"));
    let mut counted = scaled_pods(scope)?.containers.iter().filter(|it| only.is_none_or(|name| name == &*it.name));
    let lacking =
        counted.find(|it| it.resources.requests.get(resource).or(it.resources.limits.get(resource)).is_none())?;
    Some(format!(
        "The container {} requests no {resource}. Unless its pods get a request, this cannot be measured.",
        &*lacking.name
    ))
}

fn scaling(path: &str, label: &str, window: &str) -> Field {
    let policy = [
        number("value", "At most").required(),
        choice("type", "Unit", [("Pods", "Pods"), ("Percent", "Percent")]).required().narrow(),
        number("periodSeconds", "Within (s)").required(),
    ];
    let choices = [("Max", "The fastest"), ("Min", "The slowest"), ("Disabled", "Never scale this way")];
    let fields = [
        number("stabilizationWindowSeconds", "Stabilization window (s)").placeholder(window).half(),
        choice("selectPolicy", "Policy that applies", choices).placeholder("The fastest"),
        rows("policies", "Policies", policy)
            .noun("policy")
            .initial(json!({"type": "Pods", "value": 1, "periodSeconds": 60})),
    ];
    group(path, label, fields)
}

pub(crate) fn blank(namespace: &str) -> String {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": ""});
    let spec = json!({"scaleTargetRef": target, "minReplicas": 2, "maxReplicas": 5, "metrics": [cpu_metric()]});
    metadata::blank("autoscaling/v2", "HorizontalPodAutoscaler", namespace, &qd_manifest::write(&json!({"spec": spec})))
}
