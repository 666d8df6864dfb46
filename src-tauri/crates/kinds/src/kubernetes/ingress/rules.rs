//! What the API server refuses in an Ingress.

use qd_manifest::Json;
use qd_model::kubernetes::SERVICE;
use qd_spec::RuleContext;

use crate::kubernetes::rules::advice::Neighbours;
use crate::kubernetes::rules::syntax::{PORTS, Syntax, parse_ip};
use crate::kubernetes::rules::{CONFLICT, FORMAT, Field, REQUIRED};

pub(super) fn check(ingress: &Field) {
    let spec = ingress.get("spec");
    if spec.filled("rules").is_none() && !spec.has("defaultBackend") {
        spec.get("rules").report(REQUIRED, "An Ingress needs a rule or a `defaultBackend`.");
    }
    if let Some(class) = spec.given("ingressClassName") {
        class.is(Syntax::Subdomain);
        let annotation = ingress.get("metadata.annotations").key("kubernetes.io/ingress.class");
        if annotation.as_str().is_some_and(|other| other != class.str()) {
            annotation.refuse("to another class than `ingressClassName`");
        }
    }
    for tls in spec.items("tls") {
        tls.each("hosts", Syntax::Host);
        tls.optional_text("secretName", Syntax::Subdomain);
    }
    for rule in spec.items("rules") {
        rule.optional_text("host", Syntax::Host);
        if parse_ip(rule.text("host")).is_some() {
            rule.get("host").report(FORMAT, "A host is a domain name, not an IP address.");
        }
        rule.given("http").inspect(|http| http.require(&["paths"]));
        rule.items("http.paths").iter().for_each(path);
    }
    backends(&spec).iter().for_each(backend);
}

pub(super) fn backends<'a>(spec: &Field<'a>) -> Vec<Field<'a>> {
    let paths = spec.items("rules").into_iter().flat_map(|rule| rule.items("http.paths"));
    paths.map(|path| path.get("backend")).chain(spec.given("defaultBackend")).collect()
}

fn path(entry: &Field) {
    if !entry.has("pathType") {
        return entry.get("pathType").correct(REQUIRED, "`pathType` is required.", Some("Prefix"));
    }
    let (path, literal) = (entry.get("path"), entry.text("pathType") != "ImplementationSpecific");
    let text = path.str();
    if !text.starts_with('/') && (literal || !text.is_empty()) {
        path.correct(FORMAT, "A path starts with `/`.", Some(format!("/{text}")));
    }
    let is_unclean = ["//", "/./", "/../", "%2f", "%2F"].iter().any(|part| text.contains(part))
        || text.ends_with("/..")
        || text.ends_with("/.");
    if literal && is_unclean {
        path.report(FORMAT, "A path cannot hold `//`, `/.`, `/..` or an encoded slash.");
    }
}

fn backend(backend: &Field) {
    for (kind, target) in backend.one_of(&["service", "resource"]) {
        if kind == "resource" {
            target.given("apiGroup").inspect(|group| group.is(Syntax::Subdomain));
            target.required_text("kind", Syntax::PathSegment);
            target.required_text("name", Syntax::PathSegment);
            continue;
        }
        target.required_text("name", Syntax::ServiceName);
        let port = target.get("port");
        match (port.filled("name"), port.given("number").filter(|number| number.as_i64() != Some(0))) {
            (Some(name), None) => name.is(Syntax::PortName),
            (None, Some(number)) => number.within(PORTS),
            (Some(_), Some(_)) => drop(port.report(CONFLICT, "A port is given by `name` or by `number`, not both.")),
            (None, None) => drop(port.report(REQUIRED, "The Service's port is required, by `name` or by `number`.")),
        }
    }
}

pub(super) fn advise(ingress: &Field, context: &RuleContext) {
    let neighbours = Neighbours::of(ingress, context);
    for name in backends(&ingress.get("spec")).iter().filter_map(|backend| backend.given("service.name")) {
        neighbours.find(SERVICE, &name);
    }
}
