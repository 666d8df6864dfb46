//! The list of kinds, and the one place where a kind is looked up by its id.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use qd_model::{Entry, Object, Snapshot};
use qd_spec::AnyKind;
use qd_spec::form::Form;
use qd_spec::schema::Schemas;
use serde_json::Value;

use crate::{fate, helm, kubeadmiral, kubernetes, podagent, podling, storage};

const SYSTEMS: &[&[&dyn AnyKind]] = &[
    kubernetes::KINDS,
    helm::KINDS,
    kubeadmiral::KINDS,
    storage::KINDS,
    fate::KINDS,
    fate::flow::KINDS,
    podling::KINDS,
    podagent::KINDS,
];

/// Every kind, in the order of the navigation.
pub fn all() -> impl Iterator<Item = &'static dyn AnyKind> {
    SYSTEMS.iter().copied().flatten().copied()
}

/// The kind with this id, or the plain one that serves every other Kubernetes kind.
pub fn kind(id: &str) -> &'static dyn AnyKind {
    static BY_ID: LazyLock<HashMap<&str, &dyn AnyKind>> =
        LazyLock::new(|| all().map(|kind| (kind.resource().id, kind)).collect());
    BY_ID.get(id).copied().unwrap_or(kubernetes::OTHER_KIND)
}

/// The entry of an object that no connection has delivered, such as a draft.
pub fn entry(object: &Object) -> Entry {
    kind(&object.kind).entry(&object.into(), None)
}

/// These objects and no others: each kind among them is complete.
pub fn snapshot(objects: &[Object]) -> Snapshot {
    Snapshot::closed(objects.iter().map(entry))
}

/// The schema for an object's kind and version: the connection's, or else the one we know offline.
pub fn schema(object: &Object, served: &Schemas) -> Option<Arc<Value>> {
    qd_spec::schema::find(object, kind(&object.kind), served)
}

/// The designed form of an object's kind, or else the one that its schema gives.
pub fn form(object: &Object, served: &Schemas) -> Form {
    let derived = || kubernetes::forms::derived::form(object, schema(object, served));
    kind(&object.kind).form(&object.value).unwrap_or_else(derived)
}
