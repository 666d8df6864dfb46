//! Storage, volume attribute, priority, ingress and runtime classes, and CSI drivers.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use qd_manifest::Json;

use super::syntax::Syntax;
use super::{CONFLICT, Field, RANGE, REQUIRED, metadata, resources, scheduling};

const HIGHEST_PRIORITY: i64 = 1_000_000_000;
const SYSTEM_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub(crate) fn storage(class: &Field) {
    class.required_text("provisioner", Syntax::AnnotationKey);
    parameters(class);
    class.optional_choice("reclaimPolicy", &["Delete", "Retain"]);
    class.given_choice("volumeBindingMode", &["Immediate", "WaitForFirstConsumer"]);
    let mut terms = HashSet::new();
    for term in class.items("allowedTopologies") {
        let (mut keys, mut meaning) = (HashSet::new(), BTreeMap::new());
        for expression in term.items("matchLabelExpressions") {
            expression.required_text("key", Syntax::QualifiedName);
            expression.get("key").unique_text(&mut keys);
            expression.require(&["values"]);
            let mut values = HashSet::new();
            expression.items("values").iter().for_each(|value| value.unique_text(&mut values));
            meaning.insert(expression.value.text("key"), BTreeSet::from_iter(values));
        }
        // The server compares each term with a list that starts out full of empty ones.
        if meaning.is_empty() {
            term.require(&["matchLabelExpressions"]);
        } else {
            term.unique(&mut terms, meaning, || "This topology".to_owned());
        }
    }
}

pub(crate) fn volume_attributes(class: &Field) {
    class.required_text("driverName", Syntax::AnnotationKey);
    parameters(class);
    if class.entries("parameters").next().is_none() {
        class.get("parameters").report(REQUIRED, "At least one parameter is required.");
    }
}

fn parameters(class: &Field) {
    let parameters = class.pairs("parameters");
    if let Some((_, unnamed)) = parameters.iter().find(|(key, _)| key.is_empty()) {
        unnamed.report(REQUIRED, "A parameter needs a name.");
    }
    let bytes: usize = parameters.iter().map(|(key, value)| key.len() + value.str().len()).sum();
    if parameters.len() > 512 || bytes > 256 * 1024 {
        class.get("parameters").report(RANGE, "There can be at most 512 parameters, of 256 KiB in all.");
    }
}

pub(crate) fn csi_driver(driver: &Field) {
    driver.optional_text("metadata.name", Syntax::DriverName);
    let spec = driver.get("spec");
    spec.given_choice("fsGroupPolicy", &["ReadWriteOnceWithFSType", "File", "None"]);
    spec.items("volumeLifecycleModes").iter().for_each(|mode| mode.among(&["Persistent", "Ephemeral"]));
    spec.gated("nodeAllocatableUpdatePeriodSeconds", "MutableCSINodeAllocatableCount");
    let mut audiences = HashSet::new();
    for request in spec.items("tokenRequests") {
        request.get("audience").unique_text(&mut audiences);
        request.optional_number("expirationSeconds", 600..=1 << 32);
    }
}

pub(crate) fn priority(class: &Field) {
    let name = metadata::full_name(&class.get("metadata"));
    let value = class.int("value").unwrap_or(0);
    if !name.starts_with("system-") {
        if value > HIGHEST_PRIORITY {
            class.get("value").report(RANGE, format!("A priority of your own can be at most {HIGHEST_PRIORITY}."));
        }
    } else if !SYSTEM_PRIORITIES.contains(&(&name, value)) || class.flag("globalDefault") {
        let message = "Names that start with `system-` are kept for Kubernetes' own classes, which cannot be changed.";
        class.get("metadata.name").report(CONFLICT, message);
    }
}

pub(crate) fn ingress(class: &Field) {
    class.required_text("spec.controller", Syntax::DomainPath);
    let Some(parameters) = class.given("spec.parameters") else { return };
    parameters.given_text("apiGroup", Syntax::Subdomain);
    parameters.required_text("kind", Syntax::PathSegment);
    parameters.required_text("name", Syntax::PathSegment);
    parameters.given_choice("scope", &["Cluster", "Namespace"]);
    match parameters.text("scope") {
        "Namespace" => parameters.required_text("namespace", Syntax::Label),
        _ => parameters.forbid("namespace", "unless `scope` is `Namespace`"),
    }
}

pub(crate) fn runtime(class: &Field) {
    class.required_text("handler", Syntax::Label);
    resources::overhead(&class.get("overhead.podFixed"));
    metadata::labels(class, "scheduling.nodeSelector");
    let mut seen = HashSet::new();
    for toleration in class.items("scheduling.tolerations") {
        scheduling::toleration(&toleration);
        let identity = ["key", "operator", "value", "effect"].map(|key| toleration.value.text(key));
        toleration.unique(&mut seen, identity, || "This toleration".to_owned());
    }
}
