//! What a file or a document is, as far as its own name and content tell.

use std::path::Path;

use qd_manifest::Json;
use serde_json::Value;

use super::unknown::{is_ciphertext, is_encrypted};
use crate::catalog;

/// What a file, or one document of it, is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// An object for a cluster.
    Manifest,
    /// A part of an object, or a list of JSON Patch operations.
    Patch,
    /// A kustomization or a component.
    Kustomization,
    /// A chart's `Chart.yaml`.
    Chart,
    /// Text that is YAML only once a tool has rendered it.
    Template,
    /// A chart's values.
    Values,
    /// The content of a generated ConfigMap or Secret, in any format.
    Data,
    /// A tool's own configuration, such as a kubeconfig or a Kustomize transformer.
    Configuration,
    /// A SOPS document in which even the kind is encrypted.
    Encrypted,
    /// None of these, and not an object of any kind.
    Unknown,
}

/// API groups that tools use for their own files, and that no cluster serves. Each covers its subgroups.
const TOOL_GROUPS: &[&str] = &[
    "apiserver.k8s.io",
    "audit.k8s.io",
    "backstage.io",
    "builtin",
    "chainsaw.kyverno.io",
    "cli.kyverno.io",
    "client.authentication.k8s.io",
    "config.k8s.io",
    "config.kubernetes.io",
    "controller-runtime.sigs.k8s.io",
    "ctlptl.dev",
    "eksctl.io",
    "k0sctl.k0sproject.io",
    "k3d.io",
    "kbld.k14s.io",
    "kind.sigs.k8s.io",
    "kind.x-k8s.io",
    "kpt.dev",
    "kubeadm.k8s.io",
    "kuttl.dev",
    "meta.pkg.crossplane.io",
    "skaffold",
    "vendir.k14s.io",
    "viaduct.ai",
];

/// The subgroups of those that a cluster does serve.
const SERVED_GROUPS: &[&str] = &["flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io", "porch.kpt.dev"];

/// The starts of the names that tools give their own files.
const TOOL_FILES: &[&str] = &[
    ".",
    "azure-pipelines",
    "cloudbuild",
    "compose.",
    "devcontainer",
    "docker-compose",
    "helmfile",
    "mkdocs",
    "package.",
    "renovate",
    "talconfig",
    "Taskfile",
    "tsconfig",
];

impl Role {
    /// What a document is by its content alone.
    pub fn of(document: &Value) -> Self {
        let is_operation = |item: &Value| item.has("op") && item.has("path");
        if document.list("").iter().any(is_operation) {
            Self::Patch
        } else if is_encrypted(document) && document.stated("kind").is_none_or(is_ciphertext) {
            Self::Encrypted
        } else if document.text("apiVersion").starts_with("kustomize.config.k8s.io/") {
            Self::Kustomization
        } else if is_configuration(document) {
            Self::Configuration
        } else if !is_object(document) {
            Self::Unknown
        } else if has_directive(document) {
            Self::Patch
        } else {
            Self::Manifest
        }
    }

    /// What a file is by its name alone. This counts only where its content is no manifest.
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let is_ci = path.iter().any(|part| [".github", ".circleci", ".forgejo", ".gitea"].iter().any(|ci| part == *ci));
        if is_ci || TOOL_FILES.iter().any(|start| name.starts_with(start)) {
            return Some(Self::Configuration);
        }
        has_word(path, &["values"]).then_some(Self::Values)
    }

    /// What a file that does not parse is, if it was never meant to parse as a manifest.
    pub(super) fn of_unreadable(path: &Path, text: &str, is_in_chart: bool) -> Option<Self> {
        let has_markup = ["{{", "{%", "%{"].iter().any(|mark| text.contains(mark));
        let is_named_template = has_word(path, &["template", "tmpl", "tpl", "gotmpl", "j2", "jinja"])
            || path.parent().is_some_and(|folder| folder.ends_with("templates"));
        let looks_like_manifest = text.contains("apiVersion") || text.contains("kind:") || text.contains("partyId");
        let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let is_tools_own = Self::of_name(path) == Some(Self::Configuration);
        if has_markup && (is_in_chart || is_named_template || is_tools_own || !looks_like_manifest) {
            Some(Self::Template)
        } else {
            (!looks_like_manifest && (is_json || is_tools_own)).then_some(Self::Configuration)
        }
    }

    /// What it is called in a sentence, after "this is".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Manifest => "a manifest",
            Self::Patch => "a patch",
            Self::Kustomization => "a kustomization",
            Self::Chart => "a Helm chart",
            Self::Template => "a template",
            Self::Values => "a chart's values",
            Self::Data => "the input of a generator",
            Self::Configuration => "a tool's own configuration",
            Self::Encrypted => "a document that is all encrypted with SOPS",
            Self::Unknown => "a document that states no kind",
        }
    }
}

/// Whether a file of this name is read when its folder is.
pub fn is_manifest_name(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known)) || path.ends_with("Kustomization")
}

/// Whether one of these words is a part of the file's name, as `values` is of `prod-values.yaml`.
pub(super) fn has_word(path: &Path, words: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split(['-', '_', '.']).any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
}

/// Whether it is meant as an object, even if it lacks its `kind` or its `apiVersion`.
fn is_object(document: &Value) -> bool {
    let has = |key: &str| document.get(key).is_some();
    match has("kind") {
        true => has("apiVersion") || has("metadata") || has("spec"),
        false => has("metadata") && (has("apiVersion") || has("spec")) || catalog::identify(document).is_some(),
    }
}

fn is_configuration(document: &Value) -> bool {
    let (api_version, kind) = (document.text("apiVersion"), document.text("kind"));
    let group = api_version.split('/').next().unwrap_or_default();
    let is_within =
        |parent: &&str| group.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let annotations = document.at("metadata.annotations");
    let is_local =
        annotations.get("config.kubernetes.io/local-config").is_some_and(|stated| stated.shown("") != "false")
            || annotations.get("config.kubernetes.io/function").is_some();
    let is_talos =
        document.text("version") == "v1alpha1" || ["machine", "cluster"].iter().any(|key| document.at(key).is_object());
    if TOOL_GROUPS.iter().any(is_within) && !SERVED_GROUPS.iter().any(is_within)
        || is_local
        || kind.is_empty() && is_talos && catalog::identify(document).is_none()
    {
        return true;
    }
    // Every object has metadata. Where the kind could be a cluster's, their absence is a mistake to report.
    let has_settings = document.entries("").any(|(key, _)| !["apiVersion", "kind"].contains(&key));
    let may_be_served = ["", "v1", "apps", "batch", "autoscaling", "policy"].contains(&group)
        || group.ends_with(".k8s.io")
        || catalog::all().any(|known| known.id.split('.').next() == Some(kind));
    let is_kubernetes_own = matches!((api_version, kind), ("v1" | "", "Config") | ("v1", "Policy"));
    !kind.is_empty()
        && !document.has("metadata")
        && (is_kubernetes_own || has_settings && !document.has("spec") && !may_be_served)
}

/// Whether it holds a key that only a strategic merge patch has.
fn has_directive(value: &Value) -> bool {
    match value {
        Value::Object(fields) => {
            fields.get("$patch").is_some_and(Value::is_string) || fields.values().any(has_directive)
        }
        Value::Array(items) => items.iter().any(has_directive),
        _ => false,
    }
}
