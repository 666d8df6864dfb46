//! What the store keeps of an object.

use qd_manifest::Json;

use crate::interner::shared_text;
use crate::kubeadmiral::{self, Workload};
use crate::kubernetes::{
    ConfigMap, DataKeys, Deployment, GATEWAY_CLASS, Secret, WorkloadSummary, gateway_dependencies,
};
use crate::summary::AnySummary;
use crate::{Action, Dependencies, Dependency, Key, KindId, Meta, Model, Object, RawObject, Row, catalog};

/// An object's metadata, its table row and its [`Model::Summary`].
#[derive(Debug)]
pub struct Entry {
    pub kind: KindId,
    pub key: Key,
    pub meta: Meta,
    pub row: Row,
    pub actions: &'static [Action],
    /// For an object of any kind that names a propagation policy.
    pub federated: Option<Box<Workload>>,
    pub dependencies: Dependencies,
    summary: AnySummary,
}

impl Entry {
    /// `model` is that of `object`. A namespaced object that states no namespace is in `default`.
    pub fn new<M: Model>(object: &RawObject, model: M, namespaced: bool, row: Row, actions: &'static [Action]) -> Self {
        let dependencies =
            gateway_dependencies(&object.kind, || object.value()).unwrap_or_else(|| model.dependencies());
        let mut meta = model.meta();
        // Only a file can hold such an object: a server completes the name.
        if meta.name.is_empty() {
            meta.name = object.value().text("metadata.generateName").into();
        }
        let summary = (meta, dependencies, AnySummary::new(model.summary()));
        Self {
            row,
            actions,
            ..Self::of(&object.kind, &object.key, summary, namespaced, || Some(Workload::read(&object.value())))
        }
    }

    /// As [`Self::new`], for a stored object of which there is no document. It is never [federated](Self::federated).
    pub fn without_document<M: Model>(
        kind: &KindId,
        key: &Key,
        model: M,
        namespaced: bool,
        row: Row,
        actions: &'static [Action],
    ) -> Self {
        let summary = (model.meta(), model.dependencies(), AnySummary::new(model.summary()));
        Self { row, actions, ..Self::of(kind, key, summary, namespaced, || None) }
    }

    /// An object's metadata and summary, for rules and previews. Only its kind knows its row and actions.
    pub fn without_row(object: &Object) -> Self {
        let known = catalog::known(&object.kind);
        let (meta, own, summary) = (known.summary)(&object.value);
        let summary = (meta, gateway_dependencies(&object.kind, || &object.value).unwrap_or(own), summary);
        let namespaced = known.resource.namespaced && object.kind != GATEWAY_CLASS;
        Self::of(&object.kind, &object.key, summary, namespaced, || Some(Workload::read(&object.value)))
    }

    fn of(
        kind: &KindId,
        key: &Key,
        (mut meta, dependencies, summary): (Meta, Vec<Dependency>, AnySummary),
        namespaced: bool,
        workload: impl FnOnce() -> Option<Workload>,
    ) -> Self {
        meta.namespace = shared_text(match &*meta.namespace {
            _ if !namespaced => "",
            "" => "default",
            stated => stated,
        });
        let is_federated = kubeadmiral::names_policy(&meta.labels) && kind.group() != kubeadmiral::GROUP;
        let federated = is_federated.then(workload).flatten().map(Box::new);
        let (kind, key, dependencies) = (kind.clone(), key.clone(), dependencies.into());
        Self { kind, key, meta, row: Row::default(), actions: &[], federated, dependencies, summary }
    }

    /// `None` unless the entry's kind has the same type of summary as `M`.
    pub fn summary<M: Model>(&self) -> Option<&M::Summary> {
        self.summary.get()
    }

    /// The summary that Deployments share with every other kind that runs pods from a template.
    pub fn workload(&self) -> Option<&WorkloadSummary> {
        self.summary::<Deployment>()
    }

    /// The keys of a ConfigMap or a Secret, where their names are known.
    pub fn data_keys(&self) -> Option<&DataKeys> {
        self.summary::<ConfigMap>().or_else(|| Some(&self.summary::<Secret>()?.keys))?.as_ref()
    }

    /// Its namespace and name, for display and for matching by name. In a folder its own key also names its file.
    pub fn named_key(&self) -> Key {
        Key::named(&self.meta.namespace, &self.meta.name)
    }

    /// Whether it has this namespace and name. A cluster-wide object's namespace is empty.
    pub fn is_named(&self, namespace: &str, name: &str) -> bool {
        *self.meta.name == *name && *self.meta.namespace == *namespace
    }
}
