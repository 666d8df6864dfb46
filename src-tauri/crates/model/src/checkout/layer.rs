//! What one kustomization does to the objects that it includes.

use std::path::PathBuf;

use qd_manifest::Json;
use serde_json::{Map, Value, json};

use super::kustomization::PatchTarget;
use super::patch;
use crate::kubernetes::{NAMESPACE, SERVICE};
use crate::{KindId, catalog, from_value};

/// A kustomization, a component, or a Flux Kustomization.
#[derive(Debug, Default)]
pub(super) struct Layer {
    /// The folder by which others include it. Nothing includes a Flux Kustomization.
    pub folder: Option<PathBuf>,
    pub is_component: bool,
    pub components: Vec<PathBuf>,
    pub patches: Vec<(Option<PatchTarget>, Value)>,
    namespace: String,
    affixes: (String, String),
    /// Each set, and whether it also goes into selectors and pod templates.
    labels: Vec<(Value, bool, bool)>,
    /// The `targets` of its replacements.
    replaced: Vec<Value>,
}

/// An object on its way through layers.
#[derive(Clone)]
pub(super) struct Build {
    pub object: Value,
    /// Every name that it has had.
    pub names: Vec<String>,
}

impl Layer {
    /// Takes in the settings of a kustomization, of a transformer, or of a Flux Kustomization's `spec`.
    pub fn configure(&mut self, settings: &Value) {
        let namespace = match settings.text("kind") {
            "NamespaceTransformer" => settings.stated("metadata.namespace"),
            _ => settings.stated("namespace").or(settings.stated("targetNamespace")),
        };
        if let Some(namespace) = namespace {
            self.namespace = namespace.to_owned();
        }
        self.affixes.0.insert_str(0, settings.text("namePrefix"));
        self.affixes.1.push_str(settings.text("nameSuffix"));
        for labels in [settings.at("commonLabels"), settings.at("labels")] {
            self.labels.extend(labels.is_object().then(|| (labels.clone(), true, true)));
        }
        for entry in settings.list("labels").iter().filter(|entry| entry.at("pairs").is_object()) {
            let selectors = entry.flag("includeSelectors") || entry.has("fields");
            self.labels.push((entry["pairs"].clone(), selectors, selectors || entry.flag("includeTemplates")));
        }
        // A file of replacements holds one, or a list.
        let replacements = settings.list("replacements").iter().chain(settings.list("")).chain([settings]);
        self.replaced.extend(replacements.flat_map(|replacement| replacement.list("targets")).cloned());
    }

    /// Changes the object as kustomize would. It becomes null if a patch deletes it.
    pub fn apply(&self, Build { object, names }: &mut Build) {
        for (target, change) in &self.patches {
            let is_namesake =
                || change["kind"] == object["kind"] && names.iter().any(|name| name == change.text("metadata.name"));
            if !target.as_ref().map_or_else(is_namesake, |target| target.selects(object, names)) {
                continue;
            }
            if let Value::Array(operations) = change {
                operations.iter().for_each(|operation| patch::operate(object, operation));
                names.push(object.text("metadata.name").to_owned());
            } else {
                let identity = json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": {"name": object["metadata"]["name"]}});
                patch::merge(object, change);
                if !object.is_object() {
                    return;
                }
                patch::merge(object, &identity);
            }
        }
        let Some(kind) = KindId::stated_by(object) else { return };
        if !self.namespace.is_empty() {
            set(object, if kind == NAMESPACE { "metadata.name" } else { "metadata.namespace" }, &json!(self.namespace));
            for reference in references(object, kind.name()).into_iter().filter(|own| own.is_object()) {
                reference["namespace"] = json!(self.namespace);
            }
        }
        let (prefix, suffix) = &self.affixes;
        if !prefix.is_empty() || !suffix.is_empty() {
            names.extend(names.last().map(|name| format!("{prefix}{name}{suffix}")));
        }
        for (labels, in_selectors, in_templates) in &self.labels {
            set(object, "metadata.labels", labels);
            let template = catalog::pod_template_path(&kind).filter(|path| !path.is_empty());
            if let Some(template) = template.filter(|_| *in_templates) {
                set(object, &format!("{template}.metadata.labels"), labels);
            }
            match kind.group() {
                "apps" if *in_selectors && template.is_some() => set(object, "spec.selector.matchLabels", labels),
                "" if *in_selectors && (kind == SERVICE || template.is_some()) => set(object, "spec.selector", labels),
                _ => {}
            }
        }
        for target in &self.replaced {
            let selects = |selector: &Value| from_value::<PatchTarget>(selector).selects(object, names);
            if selects(target.at("select")) && !target.list("reject").iter().any(selects) {
                let paths: Vec<_> = target.texts("fieldPaths").collect();
                let paths = if paths.is_empty() { vec!["metadata.name"] } else { paths };
                paths.into_iter().for_each(|path| patch::replace(object, path));
            }
        }
    }
}

/// The references to accounts and Services that kustomize moves into its namespace along with what they name.
fn references<'a>(object: &'a mut Value, kind: &str) -> Vec<&'a mut Value> {
    let items =
        |object: &'a mut Value, field: &str| object.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten();
    match kind {
        "RoleBinding" | "ClusterRoleBinding" => {
            items(object, "subjects").filter(|own| own["kind"] == "ServiceAccount").collect()
        }
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            items(object, "webhooks").filter_map(|own| own.pointer_mut("/clientConfig/service")).collect()
        }
        "APIService" => Vec::from_iter(object.pointer_mut("/spec/service")),
        "CustomResourceDefinition" => {
            Vec::from_iter(object.pointer_mut("/spec/conversion/webhook/clientConfig/service"))
        }
        _ => Vec::new(),
    }
}

/// Merges a value in at a dotted path.
fn set(object: &mut Value, path: &str, value: &Value) {
    let wrap = |inner, key: &str| Value::Object(Map::from_iter([(key.to_owned(), inner)]));
    patch::merge(object, &path.rsplit('.').fold(value.clone(), wrap));
}
