//! Warnings about other objects: what is referred to but is not there.

use std::collections::HashSet;
use std::sync::Arc;

use qd_manifest::Json;
use qd_model::kubernetes::{CLAIM, ConfigMap, DataKeys, ROOT_CERTIFICATE, Secret};
use qd_model::{Entry, Model, Seen};
use qd_spec::RuleContext;
use qd_spec::validate::fixes::closest;
use serde_json::Value;

use super::neighbour_index::Names;
use super::{Field, MISSING_KEY, MISSING_OBJECT, SHADOWED};

/// The objects in the namespace of the document that is checked.
pub(crate) struct Neighbours<'a> {
    context: &'a RuleContext<'a>,
    pub namespace: &'a str,
}

impl<'a> Neighbours<'a> {
    pub fn of(document: &'a Value, context: &'a RuleContext) -> Self {
        Self { context, namespace: document.stated("metadata.namespace").unwrap_or("default") }
    }

    pub fn seen(&self, kind: &str) -> Seen<impl Iterator<Item = &'a Entry>> {
        let near = self.context.snapshot.seen_covering(kind, self.namespace).map(|entry| &**entry);
        near.filter(|entry| *entry.meta.namespace == *self.namespace)
    }

    /// Whether a missing object is worth a warning. A lone manifest is expected to refer to objects in its cluster.
    pub fn expects(&self, kind: &str) -> bool {
        let RuleContext { connected, snapshot, documents, .. } = self.context;
        if *connected { snapshot.serves(kind) } else { documents.len() > 1 }
    }

    pub fn place(&self) -> String {
        let among = if self.context.connected { "" } else { " among these documents" };
        format!("in namespace `{}`{among}", self.namespace)
    }

    /// The object that `name` refers to. Reports a missing one.
    pub fn find(&self, kind: &str, name: &Field) -> Option<Arc<Entry>> {
        let names = Names::of(kind, self.context);
        let found = names.find(kind, self.namespace, name.str(), self.context).ok()?;
        if found.is_none() && self.expects(kind) && !matches!(name.str(), "" | ROOT_CERTIFICATE) {
            let meant = closest(name.str(), names.near(self.namespace, name.str()));
            name.correct(MISSING_OBJECT, format!("There is no {kind} `{}` {}.", name.str(), self.place()), meant);
        }
        found
    }

    /// Checks that a referenced ConfigMap or Secret exists, and has the keys that are read from it.
    fn data<M: Model>(&self, reference: Option<Field>) {
        let kind = M::TYPE.id;
        let Some(reference) = reference.filter(|reference| !reference.flag("optional")) else { return };
        let name = reference.given("secretName").unwrap_or_else(|| reference.get("name"));
        let found = self.find(kind, &name);
        let Some(DataKeys(known)) = found.as_deref().and_then(Entry::data_keys) else { return };
        for key in reference.items("items").iter().chain([&reference]).filter_map(|holder| holder.filled("key")) {
            if !known.iter().any(|own| **own == *key.str()) {
                let message = format!("The {kind} `{}` has no key `{}`.", name.str(), key.str());
                key.correct(MISSING_KEY, message, closest(key.str(), known.iter().map(|own| &**own)));
            }
        }
    }
}

/// Checks what a pod, or a workload's pod template, refers to.
pub(crate) fn pod_spec<M: Model>(document: &Field, context: &RuleContext) {
    let template = M::POD_TEMPLATE.unwrap_or_default();
    let neighbours = Neighbours::of(document, context);
    let spec = if template.is_empty() { document.get("spec") } else { document.get(template).get("spec") };
    for container in [spec.items("initContainers"), spec.items("containers")].concat() {
        let mut names = HashSet::new();
        for variable in container.items("env") {
            neighbours.data::<ConfigMap>(variable.given("valueFrom.configMapKeyRef"));
            neighbours.data::<Secret>(variable.given("valueFrom.secretKeyRef"));
            if let Some(name) = variable.filled("name").filter(|name| !names.insert(name.str()))
                && !variable.text("value").contains(&format!("$({})", name.str()))
            {
                name.report(SHADOWED, format!("`{}` is set above too. This value replaces that one.", name.str()));
            }
        }
        for source in container.items("envFrom") {
            neighbours.data::<ConfigMap>(source.given("configMapRef"));
            neighbours.data::<Secret>(source.given("secretRef"));
        }
    }
    for volume in spec.items("volumes") {
        for source in volume.items("projected.sources").iter().chain([&volume]) {
            neighbours.data::<ConfigMap>(source.given("configMap"));
            neighbours.data::<Secret>(source.given("secret"));
        }
        volume.given("persistentVolumeClaim.claimName").and_then(|name| neighbours.find(CLAIM, &name));
    }
    spec.items("imagePullSecrets").into_iter().for_each(|secret| neighbours.data::<Secret>(Some(secret)));
}
