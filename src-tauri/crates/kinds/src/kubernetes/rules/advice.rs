//! Warnings about other objects: what is referred to but is not there.

use std::collections::HashSet;

use serde_json::Value;

use super::{Field, MISSING_KEY, MISSING_OBJECT, SELECTS_NOTHING, SHADOWED, UNKNOWN_PORT, WORKLOADS, ingress};
use crate::kubernetes::dashboard::DataKeys;
use crate::kubernetes::placement::{WorkloadSummary, template_path};
use crate::kubernetes::{CLAIM, CONFIG_MAP, POD, SECRET, SERVICE};
use crate::registry::RuleContext;
use crate::validate::fixes::closest;
use crate::{Entry, Json, Object, Selector};

/// The cluster puts this ConfigMap in every namespace.
const ROOT_CERTIFICATE: &str = "kube-root-ca.crt";

/// The objects in the namespace of the document that is checked.
struct Neighbours<'a> {
    context: &'a RuleContext<'a>,
    namespace: &'a str,
}

impl<'a> Neighbours<'a> {
    fn of(document: &'a Value, context: &'a RuleContext) -> Self {
        Self { context, namespace: document.stated("metadata.namespace").unwrap_or("default") }
    }

    fn entries(&self, kind: &str) -> impl Iterator<Item = &'a Entry> {
        self.context
            .snapshot
            .entries(kind)
            .iter()
            .map(|entry| &**entry)
            .filter(|entry| *entry.meta.namespace == *self.namespace)
    }

    /// Whether an object that is not in sight is worth a word. A lone manifest is expected to lean on its cluster.
    fn sees_all(&self, kind: &str) -> bool {
        let RuleContext { connected, snapshot, documents, .. } = self.context;
        if *connected { snapshot.is_complete(kind) } else { documents.len() > 1 }
    }

    fn place(&self) -> String {
        let among = if self.context.connected { "" } else { " among these documents" };
        format!("in namespace `{}`{among}", self.namespace)
    }

    /// The object that `name` refers to. Reports a missing one.
    fn find(&self, kind: &str, name: &Field) -> Option<&'a Entry> {
        let found = self.entries(kind).find(|entry| *entry.meta.name == *name.str());
        if found.is_none() && self.sees_all(kind) && !matches!(name.str(), "" | ROOT_CERTIFICATE) {
            let meant = closest(name.str(), self.entries(kind).map(|entry| &*entry.meta.name));
            name.correct(MISSING_OBJECT, format!("There is no {kind} `{}` {}.", name.str(), self.place()), meant);
        }
        found
    }

    /// A reference to a ConfigMap or a Secret, and to any keys in it.
    fn data(&self, kind: &str, reference: Option<Field>) {
        let Some(reference) = reference.filter(|reference| !reference.flag("optional")) else { return };
        let name = reference.given("secretName").unwrap_or_else(|| reference.get("name"));
        let Some(DataKeys(known)) = self.find(kind, &name).and_then(Entry::summary) else { return };
        for key in reference.items("items").iter().chain([&reference]).filter_map(|holder| holder.filled("key")) {
            if !known.iter().any(|own| **own == *key.str()) {
                let message = format!("The {kind} `{}` has no key `{}`.", name.str(), key.str());
                key.correct(MISSING_KEY, message, closest(key.str(), known.iter().map(|own| &**own)));
            }
        }
    }

    /// The pods and pod templates of the input.
    fn templates(&self) -> impl Iterator<Item = &'a Value> {
        let is_near =
            |object: &&Object| object.value.stated("metadata.namespace").unwrap_or("default") == self.namespace;
        self.context.documents.iter().filter(is_near).filter_map(|object| match &*object.kind {
            POD => Some(&object.value),
            kind if WORKLOADS.contains(&kind) => Some(object.value.at(template_path(&object.value))),
            _ => None,
        })
    }
}

pub(super) fn pod(pod: &Field, context: &RuleContext) {
    pod_spec(&pod.get("spec"), &Neighbours::of(pod, context));
}

pub(super) fn workload(workload: &Field, context: &RuleContext) {
    pod_spec(&workload.get(template_path(workload)).get("spec"), &Neighbours::of(workload, context));
}

fn pod_spec(spec: &Field, neighbours: &Neighbours) {
    for container in [spec.items("initContainers"), spec.items("containers")].concat() {
        let mut names = HashSet::new();
        for variable in container.items("env") {
            neighbours.data(CONFIG_MAP, variable.given("valueFrom.configMapKeyRef"));
            neighbours.data(SECRET, variable.given("valueFrom.secretKeyRef"));
            if let Some(name) = variable.filled("name").filter(|name| !names.insert(name.str()))
                && !variable.text("value").contains(&format!("$({})", name.str()))
            {
                name.report(SHADOWED, format!("`{}` is set above too. This value replaces that one.", name.str()));
            }
        }
        for source in container.items("envFrom") {
            neighbours.data(CONFIG_MAP, source.given("configMapRef"));
            neighbours.data(SECRET, source.given("secretRef"));
        }
    }
    for volume in spec.items("volumes") {
        for source in volume.items("projected.sources").iter().chain([&volume]) {
            neighbours.data(CONFIG_MAP, source.given("configMap"));
            neighbours.data(SECRET, source.given("secret"));
        }
        volume.given("persistentVolumeClaim.claimName").and_then(|name| neighbours.find(CLAIM, &name));
    }
    spec.items("imagePullSecrets").into_iter().for_each(|secret| neighbours.data(SECRET, Some(secret)));
}

pub(super) fn service(service: &Field, context: &RuleContext) {
    let neighbours = Neighbours::of(service, context);
    let selector = Selector::from_map(service.at("spec.selector"));
    if selector.is_empty() || service.text("spec.type") == "ExternalName" {
        return;
    }
    let is_selected = |template: &&Value| {
        let labels = template.at("metadata.labels");
        selector.0.iter().all(|requirement| requirement.holds_for(labels[&*requirement.key].as_str()))
    };
    let selected: Vec<_> = neighbours.templates().filter(is_selected).collect();
    if !selected.is_empty() {
        return target_ports(service, &selected);
    }
    // Of a workload that runs no pod now, only the selector is known.
    let promises = |entry: &Entry| {
        let own = entry.summary::<WorkloadSummary>().and_then(|workload| workload.selector.as_ref());
        own.is_some_and(|own| selector.0.iter().all(|requirement| own.0.contains(requirement)))
    };
    let matched = neighbours.entries(POD).any(|pod| selector.matches(&pod.meta.labels))
        || WORKLOADS.iter().any(|kind| neighbours.entries(kind).any(promises));
    if !matched && neighbours.sees_all(POD) && (context.connected || neighbours.templates().next().is_some()) {
        let message = format!("`{selector}` matches no pod {}, so nothing would answer.", neighbours.place());
        service.get("spec.selector").report(SELECTS_NOTHING, message);
    }
}

fn target_ports(service: &Field, pods: &[&Value]) {
    let containers =
        || pods.iter().flat_map(|pod| pod.list("spec.containers").iter().chain(pod.list("spec.initContainers")));
    let names = || containers().flat_map(|container| container.list("ports")).map(|port| port.text("name"));
    for target in service.items("spec.ports").iter().filter_map(|port| port.filled("targetPort")) {
        if super::syntax::Syntax::PortName.holds(target.str()) && !names().any(|name| name == target.str()) {
            let message = format!("The selected pods declare no port named `{}`.", target.str());
            target.correct(UNKNOWN_PORT, message, closest(target.str(), names()));
        }
    }
}

pub(super) fn ingress(ingress: &Field, context: &RuleContext) {
    let neighbours = Neighbours::of(ingress, context);
    for name in ingress::backends(&ingress.get("spec")).iter().filter_map(|backend| backend.given("service.name")) {
        neighbours.find(SERVICE, &name);
    }
}
