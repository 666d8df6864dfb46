//! A pod's spec, in a Pod or in a template.

use std::collections::HashSet;

use qd_manifest::Json;
use serde_json::Value;

use super::syntax::{Syntax, decimal};
use super::{FORMAT, Field, RANGE, UNDECLARED, container, metadata, resources, scheduling, security, volumes};
use crate::kubernetes::rules::pod_context::PodContext;

/// `claims` are a StatefulSet's claim templates, which become volumes.
pub(crate) fn template<'a>(template: &Field<'a>, claims: &[&'a str]) {
    metadata::labels_and_annotations(&template.get("metadata"));
    template.filled("spec.ephemeralContainers").inspect(|field| field.refuse("in a template"));
    check(template, true, claims);
}

/// An object of the kind PodTemplate.
pub(crate) fn stored_template(object: &Field) {
    template(&object.get("template"), &[]);
}

pub(crate) fn check<'a>(holder: &Field<'a>, is_template: bool, claims: &[&'a str]) {
    let spec = holder.get("spec");
    let mut own = spec.items("volumes");
    own.retain(|volume| !claims.contains(&volume.text("name")));
    volumes::check(&own);
    let is_claim = |volume: &Field| volume.has("persistentVolumeClaim") || volume.has("ephemeral");
    let own = own.iter().map(|volume| (volume.value.text("name"), is_claim(volume)));
    let pod = PodContext {
        volumes: own.chain(claims.iter().map(|name| (*name, true))).collect(),
        spec: spec.clone(),
        is_template,
    };

    spec.require(&["containers"]);
    container::check_all(&pod);
    resources::of_pod(&pod);
    security::of_pod(&pod);
    let is_new_pod = !is_template && !holder.has("metadata.uid");
    scheduling::check(&spec, if is_new_pod { holder.at("metadata.labels") } else { &Value::Null });
    annotations(holder, &pod);
    names(&spec);
    dns(&spec);
    resource_claims(&spec);
    spec.optional_number("activeDeadlineSeconds", 1..=i32::MAX.into());
    spec.items("readinessGates").iter().for_each(|gate| gate.required_text("conditionType", Syntax::QualifiedName));
    Field::distinct_names(&spec.items("schedulingGates"), Syntax::QualifiedName);
    spec.gated("hostnameOverride", "HostnameOverride");
}

fn names(spec: &Field) {
    let account = if spec.stated("serviceAccountName").is_some() { "serviceAccountName" } else { "serviceAccount" };
    for key in [account, "nodeName", "priorityClassName"] {
        spec.optional_text(key, Syntax::Subdomain);
    }
    spec.given("runtimeClassName").inspect(|name| name.is(Syntax::Subdomain));
    spec.optional_text("hostname", Syntax::Label);
    spec.optional_text("subdomain", Syntax::Label);
}

fn dns(spec: &Field) {
    for alias in spec.items("hostAliases") {
        alias.required_text("ip", Syntax::Ip);
        alias.each("hostnames", Syntax::Subdomain);
    }
    let config = spec.get("dnsConfig");
    if spec.text("dnsPolicy") == "None" && config.filled("nameservers").is_none() {
        config
            .get("nameservers")
            .report(super::REQUIRED, "With `dnsPolicy: None`, at least one name server is needed.");
    }
    config.at_most_items("nameservers", 3);
    config.each("nameservers", Syntax::Ip);
    config.at_most_items("searches", 32);
    config.each("searches", Syntax::SearchDomain);
    if config.texts("searches").map(|domain| domain.len() + 1).sum::<usize>() > 2049 {
        config.get("searches").report(RANGE, "The search domains can have at most 2048 characters in all.");
    }
    config.items("options").iter().for_each(|option| option.require(&["name"]));
}

fn resource_claims(spec: &Field) {
    let claims = spec.items("resourceClaims");
    Field::distinct_names(&claims, Syntax::Label);
    for claim in &claims {
        claim
            .one_of(&["resourceClaimName", "resourceClaimTemplateName"])
            .iter()
            .for_each(|(_, name)| name.is(Syntax::Subdomain));
    }
}

/// Checks the annotations that the API server itself interprets.
fn annotations(holder: &Field, pod: &PodContext) {
    let containers: HashSet<_> = pod.containers().iter().map(|container| container.value.text("name")).collect();
    for (key, value) in holder.pairs("metadata.annotations") {
        let text = value.str();
        let is_profile = |others: &[&str]| text.starts_with("localhost/") || others.contains(&text);
        let (valid, expected) = match key.split_once('/').unwrap_or_default() {
            ("controller.kubernetes.io", "pod-deletion-cost") => {
                let plain = text == "0" || text.starts_with('-') || decimal(text).is_some() && !text.starts_with('0');
                (plain && text.parse::<i32>().is_ok(), "a whole number")
            }
            ("container.apparmor.security.beta.kubernetes.io", container) => {
                if !containers.contains(container) {
                    value.report(UNDECLARED, format!("The pod has no container named `{container}`."));
                }
                (is_profile(&["", "runtime/default", "unconfined"]), "runtime/default, unconfined or localhost/NAME")
            }
            ("seccomp.security.alpha.kubernetes.io", "pod") | ("container.seccomp.security.alpha.kubernetes.io", _) => {
                let others = ["runtime/default", "docker/default", "unconfined"];
                (is_profile(&others), "runtime/default, unconfined or localhost/PATH")
            }
            _ => continue,
        };
        if !valid {
            value.report(FORMAT, format!("This annotation must be {expected}."));
        }
    }
}
