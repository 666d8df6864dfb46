//! The form of an Ingress, and the text that a new one starts as.

use qd_manifest::{Edit, Json};
use qd_model::kubernetes::{INGRESS_CLASS, SECRET, SERVICE};
use qd_spec::form::*;
use serde_json::json;

use crate::kubernetes::forms::identity;
use crate::kubernetes::forms::metadata::{self, labels};

pub(super) fn form() -> Form {
    let to_service = || json!({"service": {"name": "", "port": {"number": 80}}});
    let route = json!({"path": "/", "pathType": "Prefix", "backend": to_service()});
    let path = [
        text("path", "Path").narrow(),
        choice("pathType", "Path type", ["Prefix", "Exact", "ImplementationSpecific"]).required().narrow(),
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

pub(super) fn blank(namespace: &str) -> String {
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
    metadata::blank("networking.k8s.io/v1", "Ingress", namespace, rest)
}
