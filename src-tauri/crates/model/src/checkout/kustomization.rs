//! The fields of a kustomization that say what other files are, and how their objects are changed.

use std::path::Path;

use qd_manifest::{FieldPath, Json};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::role::Role;
use crate::{KindId, Labels, Selector, from_value};

/// Flux's Kustomization, which is an object of a cluster.
pub(super) const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";

/// The objects that a patch or a replacement applies to. An empty field matches any.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PatchTarget {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub name: String,
    label_selector: String,
    annotation_selector: String,
}

/// A patch that is written as text inside another document.
pub struct InlinePatch<'a> {
    /// The field that holds the text.
    pub path: FieldPath,
    pub text: &'a str,
    pub target: Option<PatchTarget>,
}

impl PatchTarget {
    /// The `target` of one entry of `patches`.
    pub(super) fn of(entry: &Value) -> Option<Self> {
        entry.at("target").is_object().then(|| from_value(entry.at("target")))
    }

    /// `names` are those that the object has had, since a target may use any of them.
    pub(super) fn selects(&self, object: &Value, names: &[String]) -> bool {
        let kind = KindId::stated_by(object).unwrap_or_default();
        let has = |selector: &str, field: &str| {
            selector.is_empty()
                || selector.parse::<Selector>().is_ok_and(|own| own.matches(&Labels::from_json(object.at(field))))
        };
        is_match(&self.kind, kind.name())
            && is_match(&self.group, kind.group())
            && names.iter().any(|name| is_match(&self.name, name))
            && has(&self.label_selector, "metadata.labels")
            && has(&self.annotation_selector, "metadata.annotations")
    }
}

/// Kustomize reads a target's fields as regular expressions that must match whole.
fn is_match(pattern: &str, text: &str) -> bool {
    let is_plain = !pattern.contains(['*', '+', '?', '|', '(', '[', '^', '$', '\\']);
    pattern.is_empty()
        || pattern == text
        || !is_plain && Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|pattern| pattern.is_match(text))
}

/// Whether kustomize would read a file of this name as its folder's kustomization.
pub fn is_kustomization_file(path: &Path) -> bool {
    ["kustomization.yaml", "kustomization.yml", "Kustomization"].iter().any(|name| path.ends_with(name))
}

/// The entries that each hold a patch or name its file, in a kustomization, a transformer, or an object of Flux or
/// Argo CD.
pub(super) fn patch_entries(document: &Value) -> Vec<(FieldPath, &Value)> {
    let kind = KindId::stated_by(document).unwrap_or_default();
    let listed = |owner: &'_ FieldPath, field: &str| {
        let (path, list) = (owner.field(field), owner.field(field).get(document));
        let items = list.map_or(&[][..], |list| list.list("")).iter().enumerate();
        items.map(|(index, entry)| (path.index(index), entry)).collect::<Vec<_>>()
    };
    let root = FieldPath::root();
    match (kind.name(), kind.group()) {
        ("PatchTransformer" | "PatchJson6902Transformer", "") => vec![(root, document)],
        ("PatchStrategicMergeTransformer", "") => listed(&root, "paths"),
        ("Kustomization", FLUX_GROUP) => listed(&root, "spec.patches"),
        ("Application", "argoproj.io") => listed(&root, "spec.source.kustomize.patches"),
        ("HelmRelease", "helm.toolkit.fluxcd.io") => {
            listed(&root, "spec.postRenderers").iter().flat_map(|(path, _)| listed(path, "kustomize.patches")).collect()
        }
        ("" | "Kustomization" | "Component", "" | "kustomize.config.k8s.io") => {
            ["patchesStrategicMerge", "patches", "patchesJson6902"]
                .iter()
                .flat_map(|field| listed(&root, field))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Kustomize takes either a path or a document's own text in some lists.
pub(super) fn is_inline(entry: &str) -> bool {
    entry.contains('\n') || entry.starts_with('{')
}

/// The file that an entry of [`patch_entries`] names.
pub(super) fn patch_file(entry: &Value) -> Option<&str> {
    entry.stated("path").or(entry.stated("").filter(|text| !is_inline(text)))
}

/// The text that an entry of [`patch_entries`] holds, with the field of the entry that it is in.
pub(super) fn patch_text(entry: &Value) -> Option<(&'static str, &str)> {
    let own = entry.stated("").filter(|text| is_inline(text)).map(|text| ("", text));
    own.or_else(|| ["patch", "jsonOp"].into_iter().find_map(|field| Some((field, entry.stated(field)?))))
}

/// The patches that a document holds as text.
pub fn inline_patches(document: &Value) -> Vec<InlinePatch<'_>> {
    let entries = patch_entries(document).into_iter();
    entries
        .filter_map(|(path, entry)| {
            let (field, text) = patch_text(entry)?;
            Some(InlinePatch { path: path.field(field), text, target: PatchTarget::of(entry) })
        })
        .collect()
}

/// The files and folders that a kustomization or a transformer names, each with the field that names it and the role
/// that this gives it. Remote ones are left out.
pub fn local_paths(document: &Value) -> Vec<(FieldPath, &str, Role)> {
    const FIELDS: &[(&str, Role)] = &[
        ("resources.*", Role::Manifest),
        ("bases.*", Role::Manifest),
        ("components.*", Role::Manifest),
        ("transformers.*", Role::Configuration),
        ("generators.*", Role::Configuration),
        ("validators.*", Role::Configuration),
        ("configurations.*", Role::Configuration),
        ("crds.*", Role::Configuration),
        ("openapi.path", Role::Configuration),
        ("replacements.*.path", Role::Configuration),
        ("configMapGenerator.*.files.*", Role::Data),
        ("configMapGenerator.*.envs.*", Role::Data),
        ("secretGenerator.*.files.*", Role::Data),
        ("secretGenerator.*.envs.*", Role::Data),
        ("helmCharts.*.valuesFile", Role::Values),
        ("helmCharts.*.additionalValuesFiles.*", Role::Values),
    ];
    let own: &[_] = match document.text("kind") {
        "ConfigMapGenerator" | "SecretGenerator" => &[("files.*", Role::Data), ("envs.*", Role::Data)],
        "HelmChartInflationGenerator" => &[("valuesFile", Role::Values), ("additionalValuesFiles.*", Role::Values)],
        _ => FIELDS,
    };
    let mut found = Vec::new();
    for (pattern, role) in own {
        for (path, text) in texts_at(document, pattern) {
            // A generator's file may be given a key, as in `key=path`.
            let text = text.split_once('=').filter(|_| *role == Role::Data).map_or(text, |(_, file)| file);
            found.push((path, text, *role));
        }
    }
    for (path, entry) in patch_entries(document) {
        let field = if entry.is_object() { "path" } else { "" };
        found.extend(patch_file(entry).map(|file| (path.field(field), file, Role::Patch)));
    }
    found.retain(|(_, text, _)| !is_inline(text) && !is_remote(text));
    found
}

/// The texts at a dotted path, in which `*` stands for each item of a list.
fn texts_at<'a>(document: &'a Value, pattern: &str) -> Vec<(FieldPath, &'a str)> {
    let mut found = vec![(FieldPath::root(), document)];
    for step in pattern.split('.') {
        let below = |(path, value): (FieldPath, &'a Value)| match step {
            "*" => value.list("").iter().enumerate().map(|(index, item)| (path.index(index), item)).collect(),
            key => Vec::from_iter(value.get(key).map(|field| (path.key(key), field))),
        };
        found = found.into_iter().flat_map(below).collect();
    }
    found.into_iter().filter_map(|(path, value)| Some((path, value.stated("")?))).collect()
}

fn is_remote(path: &str) -> bool {
    path.contains("://") || path.contains(['?', '@']) || path.starts_with("github.com") || path.starts_with("git::")
}
