//! The form of a NetworkPolicy, and the text that a new one starts as.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::{Direction, NAMESPACE, NAMESPACE_NAME_LABEL, NetworkPolicy, POD};
use qd_model::{Selector, from_value};
use qd_spec::form::*;
use serde_json::{Value, json};

use crate::kubernetes::forms::container::PROTOCOLS;
use crate::kubernetes::forms::selected_pods::selected_pods;
use crate::kubernetes::forms::{identity, labels_and_annotations, metadata};

pub(super) fn form() -> Form {
    let directions = [("Ingress", "Incoming connections"), ("Egress", "Outgoing connections")];
    let restricts = multi_choice("spec.policyTypes", "Restricts", directions)
        .help("These are blocked unless a rule of this or another policy allows them.");
    let allow_dns = button("Allow DNS", |scope| {
        let rules = scope.document.list("spec.egress").len();
        let path = FieldPath::of("spec.egress");
        vec![if rules == 0 { Edit::set(path, json!([dns_rule()])) } else { Edit::set(path.index(rules), dns_rule()) }]
    });
    let lacks_dns = |scope: &Scope| {
        restricts_now(scope, Direction::Egress) && !scope.document.list("spec.egress").contains(&dns_rule())
    };
    Form::new([
        section("Basics", [identity(true), selected_pods("spec.podSelector"), restricts]),
        section("Allow in", [rules(Direction::Ingress)]).when(|scope| is_shown(scope, Direction::Ingress)),
        section("Allow out", [rules(Direction::Egress), allow_dns.when(lacks_dns)])
            .when(|scope| is_shown(scope, Direction::Egress)),
        labels_and_annotations(),
    ])
}

fn restricts_now(scope: &Scope, direction: Direction) -> bool {
    let listed = scope.document.list("spec.policyTypes").iter().any(|it| *it == format!("{direction:?}"));
    listed || from_value::<NetworkPolicy>(scope.document).spec.rules(direction).is_some()
}

fn is_shown(scope: &Scope, direction: Direction) -> bool {
    restricts_now(scope, direction) || !scope.document["spec"].list(direction.field()).is_empty()
}

fn rules(direction: Direction) -> Field {
    let (key, label, noun) = match direction {
        Direction::Ingress => ("from", "From", "source"),
        Direction::Egress => ("to", "To", "destination"),
    };
    let port = [
        int_or_string("port", "Port").placeholder("All"),
        number("endPort", "Up to").narrow(),
        choice("protocol", "Protocol", PROTOCOLS).placeholder("TCP").narrow(),
    ];
    let if_empty = |text: &'static str| move |scope: &Scope| scope.value.list("").is_empty().then(|| text.to_owned());
    let rule = [
        list(key, label, peer()).noun(noun).note(if_empty("Every pod and address")),
        rows("ports", "Ports", port).noun("port").initial(json!({"protocol": "TCP"})).note(if_empty("All ports")),
    ];
    list(direction.field(), "", rule)
        .under("spec")
        .noun(format!("{} rule", direction.field()))
        .initial(json!({key: [{}]}))
}

/// Pods by either selector or both, or else a range of addresses.
fn peer() -> [Field; 3] {
    let selector = |path, label, kind| {
        let operators = ["In", "NotIn", "Exists", "DoesNotExist"];
        let fields = [
            label_pairs("matchLabels", "Match labels", kind),
            expressions("matchExpressions", "Match expressions", kind, &operators).rare(),
        ];
        // Pods of other namespaces are counted on the Reach page, and not here.
        let is_near = move |scope: &Scope| kind == NAMESPACE || !scope.here.has("namespaceSelector");
        optional(path, label, fields)
            .when(|scope| !scope.value.is_null() || !scope.here.has("ipBlock"))
            .note(move |scope| matches(scope, kind, &Selector::from_json(scope.value).filter(|_| is_near(scope))?))
    };
    let range = [text("cidr", "Range").required().placeholder("10.0.0.0/8"), strings("except", "Except").noun("range")];
    let has_selector = |peer: &Value| peer.has("podSelector") || peer.has("namespaceSelector");
    [
        selector("podSelector", "Pod selector", POD).help("With no labels, all pods."),
        selector("namespaceSelector", "Namespace selector", NAMESPACE)
            .help("With no labels, all namespaces. Without the selector, only the policy's own."),
        optional("ipBlock", "Address range", range)
            .initial(json!({"cidr": "0.0.0.0/0"}))
            .when(move |scope| !scope.value.is_null() || !has_selector(scope.here)),
    ]
}

fn dns_rule() -> Value {
    json!({
        "to": [{
            "namespaceSelector": {"matchLabels": {NAMESPACE_NAME_LABEL: "kube-system"}},
            "podSelector": {"matchLabels": {"k8s-app": "kube-dns"}},
        }],
        "ports": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}],
    })
}

pub(super) fn blank(namespace: &str) -> String {
    let rest = "spec:\n  podSelector: {}\n  policyTypes:\n    - Ingress\n";
    metadata::blank("networking.k8s.io/v1", "NetworkPolicy", namespace, rest)
}
