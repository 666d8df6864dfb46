//! The checks of a service.

use std::collections::HashSet;

use qd_manifest::{FieldPath, Json};
use qd_model::podling::{SERVICE, Service};
use qd_model::{Report, from_value_strict};
use qd_spec::RuleContext;
use serde_json::Value;

use crate::podling::enums::{AFFINITIES, PROTOCOLS, SERVICE_TYPES};
use crate::podling::rules::{CLEARED, Check, NAME_TAKEN, REPEATED, REQUIRED};

pub(super) fn check(document: &Value, context: &RuleContext, report: &mut Report) {
    let Ok(service) = from_value_strict::<Service>(document) else { return };
    let (mut check, is_new) = (Check::new(context, report), !document.has("serviceId"));
    check.required(FieldPath::of("name"), &service.name, "Give the service a name.");
    check.length(FieldPath::of("namespace"), &service.namespace);
    if is_new {
        check.spelling(FieldPath::of("type"), &service.r#type, &SERVICE_TYPES);
    }
    check.spelling(FieldPath::of("sessionAffinity"), &service.session_affinity, &AFFINITIES);
    for (field, is_empty, needed, cleared) in [
        (
            "selector",
            service.selector.is_empty(),
            "Choose the labels of the pods to serve.",
            "With no selector the endpoints freeze, deleted pods included.",
        ),
        (
            "ports",
            service.ports.is_empty(),
            "A service needs at least one port.",
            "This leaves the service with no ports.",
        ),
    ] {
        if is_empty {
            check.report.add(
                if is_new { REQUIRED } else { CLEARED },
                FieldPath::of(field),
                if is_new { needed } else { cleared },
            );
        }
    }
    let mut names = HashSet::new();
    for (index, port) in service.ports.iter().enumerate() {
        let path = FieldPath::of("ports").index(index);
        check.port(path.field("port"), port.port, 1);
        check.port(path.field("targetPort"), port.target_port, 0);
        check.port(path.field("nodePort"), port.node_port, 0);
        check.spelling(path.field("protocol"), &port.protocol, &PROTOCOLS);
        if !port.name.is_empty() && !names.insert(&port.name) {
            check.report.add(REPEATED, path.field("name"), format!("Another port is already named {}.", port.name));
        }
    }
    let namespace = if service.namespace.is_empty() { "default" } else { &service.namespace };
    if is_new && matches!(context.stored.look_up(SERVICE, namespace, &service.name), Ok(Some(_))) {
        report.add(
            NAME_TAKEN,
            FieldPath::of("name"),
            format!("{namespace} already has a service of this name. This makes a second one."),
        );
    }
}
