//! The form of a Service, and the text that a new one starts as.

use qd_manifest::{Edit, Json};
use qd_model::kubernetes::POD;
use qd_spec::form::*;
use serde_json::{Value, json};

use crate::kubernetes::forms::container::PROTOCOLS;
use crate::kubernetes::forms::{identity, labels_and_annotations, metadata};

const EXPOSED: &[&str] = &["NodePort", "LoadBalancer"];

pub(super) fn form(document: &Value) -> Form {
    let types = [
        ("ClusterIP", "Cluster IP", "Inside the cluster only"),
        ("NodePort", "Node port", "On a port of every node"),
        ("LoadBalancer", "Load balancer", "Through the cloud's load balancer"),
        ("ExternalName", "External name", "An alias for a DNS name"),
    ];
    let exposed = EXPOSED.contains(&document.text("spec.type"));
    let proxied = move |scope: &Scope| scope.document.text("spec.type") != "ExternalName";
    let basics = [
        choice("type", "Type", types).placeholder("Cluster IP").then(drop_settings_of_other_types),
        text("externalName", "External name").required().when_is("type", &["ExternalName"]),
        selector("selector", "Selector", POD).help("Traffic goes to the ready pods with these labels.").when(proxied),
    ];
    let port = [
        number("port", "Port").required(),
        int_or_string("targetPort", "Target port").placeholder("Same as port"),
        number("nodePort", "Node port").placeholder("Any").when(move |scope| exposed || !scope.value.is_null()),
        text("name", "Port name").narrow(),
        choice("protocol", "Protocol", PROTOCOLS).placeholder("TCP").narrow(),
    ];
    let policy = |path, label| {
        choice(path, label, [("Cluster", "Cluster: pods on any node"), ("Local", "Local: pods on the same node")])
            .placeholder("Cluster: pods on any node")
    };
    let traffic = [
        text("clusterIP", "Cluster IP").placeholder("Assigned").options([("None", "None", "Headless")]),
        choice("sessionAffinity", "Session affinity", ["None", "ClientIP"]).placeholder("None"),
        policy("externalTrafficPolicy", "External traffic policy").when_is("type", EXPOSED),
        strings("loadBalancerSourceRanges", "Allowed sources").noun("range").when_is("type", &["LoadBalancer"]),
        text("loadBalancerClass", "Load balancer class").when_is("type", &["LoadBalancer"]).rare(),
        policy("internalTrafficPolicy", "Internal traffic policy").rare(),
        toggle("publishNotReadyAddresses", "Include pods that are not ready").rare(),
        strings("externalIPs", "External IPs").noun("address").rare(),
    ];
    Form::new([
        section("Basics", [identity(true), group("spec", "", basics)]),
        section("Ports", [rows("spec.ports", "", port).noun("port").initial(json!({"port": 80}))]),
        section("Traffic", traffic).under("spec").when(proxied),
        labels_and_annotations(),
    ])
}

/// The server refuses a Service that keeps the settings of its former type.
fn drop_settings_of_other_types(kind: &str, scope: &Scope) -> Vec<Edit> {
    let mut dropped = Vec::new();
    if kind != "LoadBalancer" {
        dropped.extend(["loadBalancerSourceRanges", "loadBalancerClass"]);
        dropped.extend(["allocateLoadBalancerNodePorts", "healthCheckNodePort"]);
    }
    match kind {
        "ExternalName" => dropped.extend(["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]),
        _ => dropped.push("externalName"),
    }
    let mut edits: Vec<_> = dropped.into_iter().map(|key| scope.remove(key)).collect();
    if !EXPOSED.contains(&kind) {
        let node_port = |index| Edit::Remove { path: scope.here_path.key("ports").index(index).key("nodePort") };
        edits.extend((0..scope.here.list("ports").len()).map(node_port));
        edits.push(scope.remove("externalTrafficPolicy"));
    }
    edits
}

pub(super) fn blank(namespace: &str) -> String {
    metadata::blank("v1", "Service", namespace, "spec:\n  ports:\n    - port: 80\n")
}
