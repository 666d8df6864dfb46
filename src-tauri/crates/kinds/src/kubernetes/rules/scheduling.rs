//! Where a pod may run: affinity, tolerations and topology spread.

use std::collections::HashSet;

use qd_manifest::Json;
use serde_json::Value;

use super::selectors::{label_selector, node_term};
use super::syntax::Syntax;
use super::{CONFLICT, Field, metadata};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// `labels` are those of a new pod, and null for a template or a pod that exists.
pub(crate) fn check(spec: &Field, labels: &Value) {
    metadata::labels(spec, "nodeSelector");
    spec.items("tolerations").iter().for_each(toleration);
    if let Some(affinity) = spec.given("affinity.nodeAffinity") {
        if let Some(selector) = affinity.given(REQUIRED) {
            selector.require(&["nodeSelectorTerms"]);
            selector.items("nodeSelectorTerms").iter().for_each(|term| node_term(term, true));
        }
        for preference in affinity.items(PREFERRED) {
            preference.get("weight").within(1..=100);
            node_term(&preference.get("preference"), false);
        }
    }
    for affinity in ["affinity.podAffinity", "affinity.podAntiAffinity"].iter().filter_map(|keys| spec.given(keys)) {
        affinity.items(REQUIRED).iter().for_each(|term| pod_term(term, labels));
        for preference in affinity.items(PREFERRED) {
            preference.get("weight").within(1..=100);
            pod_term(&preference.get("podAffinityTerm"), labels);
        }
    }
    let mut seen = HashSet::new();
    for constraint in spec.items("topologySpreadConstraints") {
        let (key, action) = (constraint.value.text("topologyKey"), constraint.value.text("whenUnsatisfiable"));
        constraint.unique(&mut seen, (key, action), || format!("`{key}` with `{action}`"));
        constraint.get("maxSkew").within(1..=i64::MAX);
        constraint.require(&["topologyKey", "whenUnsatisfiable"]);
        constraint.optional_number("minDomains", 1..=i64::MAX);
        if action == "ScheduleAnyway" {
            constraint.forbid("minDomains", "with `ScheduleAnyway`");
        }
        pod_selection(&constraint, labels);
    }
}

pub(crate) fn toleration(toleration: &Field) {
    toleration.optional_text("key", Syntax::QualifiedName);
    let operator = toleration.get("operator");
    if operator.str() != "Exists" {
        toleration.optional_text("value", Syntax::LabelValue);
        if toleration.stated("key").is_none() {
            operator.correct(CONFLICT, "With no key, the operator must be `Exists`.", Some("Exists"));
        }
    } else if toleration.stated("value").is_some() {
        operator.correct(CONFLICT, "`Exists` takes no value. Use `Equal`, or remove the value.", Some("Equal"));
    }
    if toleration.has("tolerationSeconds") && toleration.text("effect") != "NoExecute" {
        let message = "`tolerationSeconds` only goes with the effect `NoExecute`.";
        toleration.get("effect").correct(CONFLICT, message, Some("NoExecute"));
    }
}

fn pod_term(term: &Field, labels: &Value) {
    term.required_text("topologyKey", Syntax::QualifiedName);
    term.each("namespaces", Syntax::Label);
    label_selector(term, "namespaceSelector");
    pod_selection(term, labels);
}

fn pod_selection(term: &Field, labels: &Value) {
    label_selector(term, "labelSelector");
    for list in ["matchLabelKeys", "mismatchLabelKeys"] {
        term.each(list, Syntax::QualifiedName);
        if !term.has("labelSelector") {
            term.filled(list).inspect(|keys| keys.refuse("without a `labelSelector`"));
        }
    }
    for key in term.items("matchLabelKeys") {
        let name = key.str();
        let expressions =
            term.list("labelSelector.matchExpressions").iter().filter(|it| it.text("key") == name).count();
        // The server adds each key that the pod has a label for to the selector, and then refuses repeats.
        let added =
            if labels.get(name).is_some() { term.texts("matchLabelKeys").filter(|it| *it == name).count() } else { 0 };
        if usize::from(term.at("labelSelector.matchLabels").get(name).is_some()) + expressions + added > 1 {
            key.report(CONFLICT, format!("`{name}` is in the `labelSelector` already."));
        }
        if term.texts("mismatchLabelKeys").any(|other| other == name) {
            key.report(CONFLICT, format!("`{name}` is in `mismatchLabelKeys` too."));
        }
    }
}
