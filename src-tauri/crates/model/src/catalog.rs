//! The kinds that have a model, by id. Any other is read as a plain Kubernetes object.

use std::collections::HashMap;
use std::sync::LazyLock;

use qd_manifest::FieldPath;
use serde_json::Value;

use crate::kubernetes::{AnyObject, ObjectMeta};
use crate::{
    KindId, KnownType, Meta, ResourceType, Verb, fate, helm, kubeadmiral, kubernetes, podagent, podling, storage,
};

/// Kinds that are installed together.
const SYSTEMS: &[&[KnownType]] = &[
    kubernetes::TYPES,
    kubernetes::GATEWAY_API,
    kubernetes::METRICS,
    kubernetes::REPORTS,
    helm::TYPES,
    kubeadmiral::TYPES,
    storage::TYPES,
    fate::TYPES,
    fate::flow::TYPES,
    podling::TYPES,
    podagent::TYPES,
];

static BY_ID: LazyLock<HashMap<&str, &KnownType>> =
    LazyLock::new(|| SYSTEMS.iter().copied().flatten().map(|known| (known.resource.id, known)).collect());

/// Every kind that has a model.
pub fn all() -> impl Iterator<Item = &'static ResourceType> {
    SYSTEMS.iter().copied().flatten().map(|known| &known.resource)
}

/// `None` for a kind without a model of its own.
pub fn find(kind: &str) -> Option<&'static ResourceType> {
    BY_ID.get(kind).map(|known| &known.resource)
}

/// The kinds that are served wherever this one is, itself included.
pub fn installed_with(kind: &str) -> impl Iterator<Item = &'static ResourceType> + use<> {
    let system = SYSTEMS.iter().copied().find(|system| system.iter().any(|known| known.resource.id == kind));
    system.into_iter().flatten().map(|known| &known.resource)
}

/// A kind without a model counts as namespaced.
pub fn is_namespaced(kind: &str) -> bool {
    known(kind).resource.namespaced
}

/// Whether a running system lets objects of the kind be deleted. A kind without a model counts as one that does.
pub fn is_deletable(kind: &str) -> bool {
    known(kind).resource.info().verbs.contains(&Verb::Delete)
}

/// The field that holds the pod which a kind runs: empty for Pod, and `None` for a kind that runs no pods.
pub fn pod_template_path(kind: &str) -> Option<&'static str> {
    known(kind).pod_template
}

/// As [`pod_template_path`], for the pod's spec.
pub fn pod_spec_path(kind: &str) -> Option<String> {
    pod_template_path(kind).map(|template| if template.is_empty() { "spec".into() } else { format!("{template}.spec") })
}

/// Whether the kind exists to hold secrets.
pub fn is_secret(kind: &str) -> bool {
    known(kind).is_secret
}

/// Whether a secret field of the kind is stored in base64.
pub fn is_base64(kind: &str, field: &FieldPath) -> bool {
    known(kind).base64_secrets.is_some_and(|holder| field.starts_with(&FieldPath::of(holder)))
}

/// The kind of a document in a file or a draft.
pub fn identify(document: &Value) -> Option<KindId> {
    // A DAG may state the `kind` of its protocol.
    if fate::job_spec::is_job(document) {
        return Some(fate::flow::FLOW_JOB.into());
    }
    KindId::stated_by(document).or_else(|| fate::is_cluster_yaml(document).then(|| fate::CLUSTER.into()))
}

/// The name, labels and owner of a document, wherever its kind keeps them.
pub fn meta(kind: &str, document: &Value) -> Meta {
    match BY_ID.get(kind).filter(|known| known.resource.api_version.is_empty()) {
        Some(known) => (known.meta)(document),
        // Every Kubernetes kind keeps them in `metadata`, so the rest of its model is not read.
        None => Meta::from(&ObjectMeta::of(document)),
    }
}

pub(crate) fn known(kind: &str) -> &'static KnownType {
    BY_ID.get(kind).copied().unwrap_or(&const { KnownType::of::<AnyObject>() })
}
