//! CustomResourceDefinitions: their names, versions, printer columns and conversion.

use std::collections::HashSet;

use qd_manifest::Json;

use super::syntax::Syntax;
use super::{CONFLICT, FORMAT, Field, REQUIRED, UNDECLARED, UNSUPPORTED, metadata, structural, webhooks};

const APPROVAL: &str = "api-approved.kubernetes.io";

pub(crate) fn check(crd: &Field) {
    let spec = crd.get("spec");
    group(crd);
    names(crd);
    spec.required_choice("scope", &["Namespaced", "Cluster"]);
    if spec.flag("preserveUnknownFields") {
        spec.forbid("preserveUnknownFields", "to true. Use `x-kubernetes-preserve-unknown-fields` in the schema");
    }
    let versions = spec.items("versions");
    Field::distinct_names(&versions, Syntax::ServiceName);
    versions.iter().for_each(version);
    if versions.iter().filter(|version| version.flag("storage")).count() != 1 {
        spec.get("versions").report(CONFLICT, "Exactly one version must have `storage: true`.");
    }
    spec.given("conversion").inspect(conversion);
}

fn group(crd: &Field) {
    let Some(group) = crd.required("spec.group") else { return };
    group.is(Syntax::Subdomain);
    if !group.str().contains('.') {
        group.report(FORMAT, "A group is a domain with at least one dot, like example.com.");
    }
    let is_protected = [".k8s.io", ".kubernetes.io"].iter().any(|end| format!(".{}", group.str()).ends_with(end));
    let approval = crd.get("metadata.annotations").key(APPROVAL);
    if is_protected && !approval.str().starts_with("unapproved") && !approval.str().contains("://") {
        let message = format!(
            "This group belongs to Kubernetes, so the annotation `{APPROVAL}` must hold the URL of its approval, or a \
             reason that starts with `unapproved`."
        );
        approval.report(REQUIRED, message);
    }
}

fn names(crd: &Field) {
    let Some(names) = crd.required("spec.names") else { return };
    names.required_text("plural", Syntax::ServiceName);
    names.optional_text("singular", Syntax::ServiceName);
    names.each("shortNames", Syntax::ServiceName);
    names.each("categories", Syntax::ServiceName);
    let (kind, list_kind) = (names.required("kind"), names.filled("listKind"));
    // The list's kind is the kind with `List` added, unless it is stated.
    let is_too_long = list_kind.is_none() && names.text("kind").len() > 59;
    for name in kind.iter().chain(&list_kind) {
        if is_too_long || !Syntax::ServiceName.holds(&name.str().to_lowercase()) {
            name.report(
                FORMAT,
                "Write a kind like CronTab: a short word of letters and digits, starting with a letter.",
            );
        }
    }
    if let Some(list_kind) = list_kind.filter(|it| it.str() == names.text("kind")) {
        list_kind.refuse("to the same as `kind`");
    }
    if let Some((plural, group)) = names.stated("plural").zip(crd.stated("spec.group")) {
        metadata::fixed_name(crd, format!("{plural}.{group}"), "the plural and the group");
    }
}

fn version(version: &Field) {
    if let Some(schema) = version.required("schema.openAPIV3Schema") {
        structural::check(&schema, version.has("subresources.status"));
    }
    if let Some(warning) = version.given("deprecationWarning") {
        if !version.flag("deprecated") {
            warning.refuse("unless `deprecated` is true");
        } else if !(1..=256).contains(&warning.str().len()) || warning.str().contains(char::is_control) {
            warning.report(FORMAT, "The warning is one line of 1 to 256 characters.");
        }
    }
    for column in version.items("additionalPrinterColumns") {
        column.require(&["name"]);
        column.required_choice("type", &["string", "integer", "number", "boolean", "date"]);
        let formats = ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];
        column.optional_choice("format", &formats);
        column.required("jsonPath").inspect(|path| starts_with(path, &["."]));
    }
    if let Some(scale) = version.given("subresources.scale") {
        scale.required("specReplicasPath").inspect(|path| starts_with(path, &[".spec."]));
        scale.required("statusReplicasPath").inspect(|path| starts_with(path, &[".status."]));
        scale.filled("labelSelectorPath").inspect(|path| starts_with(path, &[".status.", ".spec."]));
    }
    selectable_fields(version);
}

fn starts_with(path: &Field, starts: &[&str]) {
    let is_right = |text: &str| starts.iter().any(|start| text.starts_with(start));
    if !is_right(path.str()) {
        let meant = Some(format!(".{}", path.str())).filter(|meant| is_right(meant));
        path.correct(FORMAT, format!("The path must start with `{}`.", starts.join("` or `")), meant);
    }
}

fn selectable_fields(version: &Field) {
    version.at_most_items("selectableFields", 8);
    let mut seen = HashSet::new();
    for path in version.items("selectableFields").iter().filter_map(|field| field.required("jsonPath")) {
        path.unique_text(&mut seen);
        let found = structural::field_at(version.at("schema.openAPIV3Schema"), path.str());
        match found.filter(|_| !path.str().contains('[')).map(|schema| schema.text("type")) {
            None => drop(path.report(UNDECLARED, "The schema has no such field. Write its path like .spec.colour.")),
            Some("string" | "integer" | "boolean") if !path.str().starts_with(".metadata.") => {}
            Some(_) => {
                path.report(UNSUPPORTED, "Only text, whole numbers and booleans outside `metadata` can be selected.");
            }
        }
    }
}

fn conversion(conversion: &Field) {
    conversion.required_choice("strategy", &["None", "Webhook"]);
    if conversion.text("strategy") == "Webhook" {
        let Some(webhook) = conversion.required("webhook") else { return };
        webhooks::client(&webhook);
        webhooks::review_versions(&webhook, "conversionReviewVersions");
    } else if ["webhook.clientConfig", "webhook.conversionReviewVersions"]
        .iter()
        .any(|it| conversion.filled(it).is_some())
    {
        conversion.forbid("webhook", "unless `strategy` is `Webhook`");
    }
}
