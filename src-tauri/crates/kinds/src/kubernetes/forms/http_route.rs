//! The form of an HTTPRoute, and the text that a new one starts as.

use qd_manifest::{Edit, Json};
use qd_model::Entry;
use qd_model::kubernetes::{GATEWAY, NAMESPACE, SERVICE, Service};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::{identity, labels_and_annotations, metadata};

pub(super) const API_VERSION: &str = "gateway.networking.k8s.io/v1";
const METHODS: [&str; 9] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT", "TRACE"];

pub(crate) fn form() -> Form {
    let listener = text("sectionName", "Listener").placeholder("All of them");
    let parents = list("spec.parentRefs", "", [gateway(), listener]).noun("gateway").initial(json!({"name": ""}));
    let host = text("", "").required().placeholder("e.g. shop.example.com");
    let hosts = rows("spec.hostnames", "Hosts", [host]).noun("host").help("With none, every host of the gateway.");
    let rules = list("spec.rules", "", rule()).noun("rule").initial(rule_to("", Some(80)));
    Form::new([
        section("Basics", [identity(true), hosts]),
        section("Gateways", [parents]).help("The route takes its requests from these."),
        section("Rules", [rules]).help("The most specific match wins."),
        labels_and_annotations(),
    ])
}

/// A parent's name and namespace. Gateways are mostly shared, so those of every namespace are offered.
pub(super) fn gateway() -> Field {
    let name = text("name", "Gateway").required().reads(GATEWAY).options_from(|scope| {
        offered(scope.snapshot.seen(GATEWAY).map(|it| Choice::from(&*it.meta.name).detail(&*it.meta.namespace)))
    });
    let name = name.then(|name, scope| {
        let stated = scope.here.stated("namespace").unwrap_or(scope.namespace());
        let named = scope.snapshot.seen(GATEWAY).filter(|it| *it.meta.name == *name);
        // The one in the namespace that is stated already comes first.
        match named.sorted_by_key(|it| *it.meta.namespace != *stated).find(|_| true) {
            Ok(Some(found)) if *found.meta.namespace != *stated => vec![scope.set("namespace", &*found.meta.namespace)],
            _ => Vec::new(),
        }
    });
    group("", "", [name, reference("namespace", "Gateway's namespace", NAMESPACE).placeholder("The route's own")])
}

/// A rule that sends every path to one Service.
pub(super) fn rule_to(service: &str, port: Option<i64>) -> Value {
    json!({"matches": [every_path()], "backendRefs": [{"name": service, "port": port}]})
}

fn every_path() -> Value {
    json!({"path": {"type": "PathPrefix", "value": "/"}})
}

fn rule() -> [Field; 4] {
    let types = [("PathPrefix", "Prefix"), ("Exact", "Exact"), ("RegularExpression", "Regular expression")];
    let request = [
        text("path.value", "Path").placeholder("/"),
        choice("path.type", "Match", types).placeholder("Prefix").narrow(),
        choice("method", "Method", METHODS).placeholder("Any").narrow(),
        named_values("headers", "Headers", "header").rare(),
        named_values("queryParams", "Query parameters", "parameter").rare(),
    ];
    let weight = number("weight", "Weight").placeholder("1");
    let backends = rows("backendRefs", "Backends", [backend(), weight]).noun("backend").initial(first_backend());
    let is_redirected = |rule: &Value| rule.list("filters").iter().any(|it| it.text("type") == "RequestRedirect");
    let timeouts =
        [text("request", "Request timeout").placeholder("e.g. 30s"), text("backendRequest", "Backend timeout")];
    [
        rows("matches", "Matches", request).noun("match").initial(every_path()),
        backends.when(move |scope| !scope.value.is_null() || !is_redirected(scope.here)),
        list("filters", "Filters", filter())
            .noun("filter")
            .titled_by("type")
            .initial(json!({"type": "RequestHeaderModifier", "requestHeaderModifier": {}}))
            .rare(),
        group("timeouts", "Timeouts", timeouts).rare(),
    ]
}

fn named_values(path: &str, label: &str, noun: &str) -> Field {
    rows(path, label, [text("name", "Name").required(), text("value", "Value").required()])
        .noun(noun)
        .initial(json!({"name": "", "value": ""}))
}

fn first_backend() -> Value {
    json!({"name": "", "port": 80})
}

/// A Service and its port. Choosing a Service that lacks the stated port takes its first.
fn backend() -> Field {
    fn ports(scope: &Scope, name: &str) -> Vec<i64> {
        let namespace = scope.here.stated("namespace").unwrap_or(scope.namespace());
        let service = scope.snapshot.look_up(SERVICE, namespace, name).unwrap_or_default();
        let ports = service.and_then(Entry::summary::<Service>).into_iter().flat_map(|service| &service.ports);
        ports.filter_map(|port| port.port).collect()
    }
    let name = namespaced_reference("name", "Service", SERVICE).required().then(|name, scope| {
        let ports = ports(scope, name);
        let is_among = scope.here.int("port").is_some_and(|port| ports.contains(&port));
        Vec::from_iter(ports.first().filter(|_| !is_among).map(|first| scope.set("port", *first)))
    });
    let port = number("port", "Service port").required().options_from(|scope| {
        ports(scope, scope.here.text("name")).iter().map(|port| port.to_string().into()).collect()
    });
    let namespace = reference("namespace", "Service's namespace", NAMESPACE).help("It needs a ReferenceGrant there.");
    group("", "", [name, port, namespace.when(|scope| !scope.value.is_null())])
}

fn filter() -> Vec<Field> {
    let kind = type_choice(
        "Filter",
        vec![
            ("RequestHeaderModifier", "Change request headers", "requestHeaderModifier", json!({})),
            ("ResponseHeaderModifier", "Change response headers", "responseHeaderModifier", json!({})),
            ("URLRewrite", "Rewrite the URL", "urlRewrite", json!({})),
            ("RequestMirror", "Copy to a Service", "requestMirror", json!({"backendRef": first_backend()})),
            ("RequestRedirect", "Redirect", "requestRedirect", json!({"scheme": "https"})),
        ],
    );
    let without_backends = button("Remove the backends", |scope| {
        let rule = scope.here_path.parent().and_then(|filters| filters.parent()).unwrap_or_default();
        vec![Edit::Remove { path: rule.key("backendRefs") }]
    });
    let is_in_conflict = |scope: &Scope| scope.here.has("requestRedirect") && scope.above(2).has("backendRefs");
    let headers = || {
        let removed = strings("remove", "Removed headers").noun("header name");
        [
            named_values("set", "Set headers", "header"),
            named_values("add", "Added headers", "header").rare(),
            removed.rare(),
        ]
    };
    let host = || text("hostname", "New host").placeholder("The same");
    let statuses = [("301", "301, permanent"), ("302", "302, temporary")];
    let redirect = [
        choice("scheme", "Scheme", ["https", "http"]).placeholder("The same").narrow(),
        host(),
        number("port", "Port"),
        number("statusCode", "Status").widget(Widget::Choice).options(statuses).placeholder("302, temporary").half(),
        new_path(),
    ];
    let settings = |key, fields: Vec<Field>| group(key, "", fields).keep_empty().when(|scope| !scope.value.is_null());
    vec![
        kind,
        without_backends.help("A rule that redirects can have none.").when(is_in_conflict),
        settings("requestHeaderModifier", headers().into()),
        settings("responseHeaderModifier", headers().into()),
        settings("urlRewrite", vec![host(), new_path()]),
        settings("requestMirror", vec![group("backendRef", "", [backend()])]),
        settings("requestRedirect", redirect.into()),
    ]
}

fn new_path() -> Field {
    let cases = vec![
        ("ReplacePrefixMatch", "The prefix that matched", "replacePrefixMatch", json!("/")),
        ("ReplaceFullPath", "The whole path", "replaceFullPath", json!("/")),
    ];
    let fields = [
        type_choice("Replaces", cases),
        text("replacePrefixMatch", "New prefix").keep_empty().when_is("type", &["ReplacePrefixMatch"]),
        text("replaceFullPath", "Full path").required().when_is("type", &["ReplaceFullPath"]),
    ];
    optional("path", "New path", fields).initial(json!({"type": "ReplacePrefixMatch", "replacePrefixMatch": "/"}))
}

pub(crate) fn blank(namespace: &str) -> String {
    let spec = json!({"parentRefs": [{"name": ""}], "rules": [rule_to("", Some(80))]});
    metadata::blank(API_VERSION, "HTTPRoute", namespace, &qd_manifest::write(&json!({"spec": spec})))
}
