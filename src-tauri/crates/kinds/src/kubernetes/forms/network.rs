//! Services and Ingresses.

use serde_json::{Value, json};

use super::container::PROTOCOLS;
use super::metadata::labels;
use super::{blank, identity, labels_and_annotations};
use crate::form::*;
use crate::kubernetes::{INGRESS_CLASS, POD, SECRET, SERVICE};
use crate::{Edit, Json};

const EXPOSED: &[&str] = &["NodePort", "LoadBalancer"];

pub(super) fn service(document: &Value) -> Form {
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
        int_or_string("targetPort", "Pod port").placeholder("The same"),
        number("nodePort", "Node port").placeholder("Any").when(move |scope| exposed || !scope.value.is_null()),
        text("name", "Port name").narrow(),
        choice("protocol", "Protocol", PROTOCOLS).placeholder("TCP").narrow(),
    ];
    let policy = |path, label| {
        choice(path, label, [("Cluster", "Pods on any node"), ("Local", "Pods on the same node")])
            .placeholder("Pods on any node")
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

pub(super) fn blank_service(namespace: &str) -> String {
    blank("v1", "Service", namespace, "spec:\n  ports:\n    - port: 80\n")
}

pub(super) fn ingress(_: &Value) -> Form {
    let to_service = || json!({"service": {"name": "", "port": {"number": 80}}});
    let route = json!({"path": "/", "pathType": "Prefix", "backend": to_service()});
    let path = [
        text("path", "Path").narrow(),
        choice("pathType", "Match", ["Prefix", "Exact", "ImplementationSpecific"]).required().narrow(),
        group("backend", "", backend()),
    ];
    let rule = [
        text("host", "Host").placeholder("Any host"),
        rows("http.paths", "Paths", path).noun("path").initial(route.clone()),
    ];
    let host = text("", "").options_from(|scope| {
        scope.document.list("spec.rules").iter().filter_map(|rule| rule.stated("host")).map(Into::into).collect()
    });
    let certificate =
        [reference("secretName", "Certificate Secret", SECRET), rows("hosts", "Hosts", [host]).noun("host")];
    let rules = [
        list("spec.rules", "", rule).noun("rule").titled_by("host").initial(json!({"http": {"paths": [route]}})),
        optional("spec.defaultBackend", "Default backend", backend())
            .help("Takes the requests that no rule matches.")
            .initial(to_service())
            .rare(),
    ];
    let class = reference("spec.ingressClassName", "Class", INGRESS_CLASS).placeholder("The cluster's default");
    let settings = map("metadata.annotations", "Annotations", [multiline("", "")])
        .noun("annotation")
        .help("Ingress controllers read their settings from these.");
    Form::new([
        section("Basics", [identity(true), class]),
        section("Rules", rules),
        section("TLS", [list("spec.tls", "", certificate).noun("certificate").titled_by("secretName")]),
        section("Labels", [labels("metadata.labels", ""), settings]),
    ])
}

/// A backend's port is `number` or `name`, by what is typed.
fn backend() -> [Field; 2] {
    let port = text("service.port", "Service port")
        .required()
        .narrow()
        .shown(|scope| scope.value.stated("name").map_or_else(|| scope.value.shown("number"), str::to_owned))
        .writes(|typed, scope| {
            let (key, other, value) = match typed.parse::<i64>() {
                Ok(number) => ("number", "name", json!(number)),
                Err(_) => ("name", "number", json!(typed)),
            };
            Ok(vec![Edit::set(scope.path.key(key), value), Edit::Remove { path: scope.path.key(other) }])
        });
    [reference("service.name", "Service", SERVICE).required().narrow(), port]
}

pub(super) fn blank_ingress(namespace: &str) -> String {
    let rest = "spec:
  rules:
    - http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: \"\"
                port:
                  number: 80
";
    blank("networking.k8s.io/v1", "Ingress", namespace, rest)
}
