//! Indexes for the rules that look at other objects. Each is built once for an input, which keeps validation linear.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use qd_manifest::Json;
use qd_model::{Entry, Incomplete, Object, Selector};
use qd_spec::RuleContext;
use serde_json::Value;

/// How many names a mistaken one is compared with.
pub(crate) const MAX_CANDIDATES: usize = 64;

/// What is known of one kind's objects, in the order of their namespaces and names.
pub(super) struct Names(Vec<Arc<Entry>>);

impl Names {
    pub fn of(kind: &str, context: &RuleContext) -> Arc<Self> {
        context.memo.get(kind, || {
            #[expect(clippy::disallowed_methods, reason = "`find` asks whether the list is whole before it says no")]
            let mut entries = context.snapshot.seen(kind).so_far().to_vec();
            entries.sort_by(|one, other| name_of(one).cmp(&name_of(other)));
            Self(entries)
        })
    }

    /// As `Snapshot::look_up`, without reading the whole list.
    pub fn find(
        &self,
        kind: &str,
        namespace: &str,
        name: &str,
        context: &RuleContext,
    ) -> Result<Option<Arc<Entry>>, Incomplete> {
        let next = self.0.get(self.0.partition_point(|entry| name_of(entry) < (namespace, name)));
        match next.filter(|entry| entry.is_named(namespace, name)) {
            None => context.snapshot.list_covering(kind, namespace).map(|_| None),
            found => Ok(found.cloned()),
        }
    }

    /// The names in a namespace. Of very many, only those that sort next to `name`.
    pub fn near(&self, namespace: &str, name: &str) -> impl Iterator<Item = &str> {
        let own = &self.0[self.0.partition_point(|entry| name_of(entry).0 < namespace)..];
        let own = &own[..own.partition_point(|entry| name_of(entry).0 == namespace)];
        let first = own.partition_point(|entry| name_of(entry).1 < name).saturating_sub(MAX_CANDIDATES / 2);
        own[first.min(own.len().saturating_sub(MAX_CANDIDATES))..].iter().take(MAX_CANDIDATES).map(|it| name_of(it).1)
    }
}

fn name_of(entry: &Entry) -> (&str, &str) {
    (&entry.meta.namespace, &entry.meta.name)
}

/// The positions of the input's pods and pod templates: by namespace, then by label as `key=value`.
pub(crate) struct Templates(HashMap<String, HashMap<String, Vec<usize>>>);

/// The names of the ports that the selected templates declare. `None` if none is selected.
pub(crate) struct SelectedPorts(pub Option<BTreeSet<String>>);

impl Templates {
    pub fn of(context: &RuleContext) -> Arc<Self> {
        context.memo.get("", || {
            let mut namespaces: HashMap<String, HashMap<String, Vec<usize>>> = HashMap::new();
            for (position, object) in context.documents.iter().enumerate() {
                let Some(template) = object.pod_template_document() else { continue };
                let namespace = object.value.stated("metadata.namespace").unwrap_or("default");
                let labels = namespaces.entry(namespace.to_owned()).or_default();
                for (key, value) in template.entries("metadata.labels") {
                    labels.entry(format!("{key}={}", value.text(""))).or_default().push(position);
                }
            }
            Self(namespaces)
        })
    }

    pub fn has_any_in(&self, namespace: &str) -> bool {
        self.0.contains_key(namespace)
    }

    /// For a Service's selector, whose terms are all `key=value`. Only the templates with its rarest label are read,
    /// and only once however many Services share it.
    pub fn ports(&self, namespace: &str, selector: &Selector, context: &RuleContext) -> Arc<SelectedPorts> {
        context.memo.get(&format!("{namespace} {selector}"), || {
            let labelled =
                selector.0.iter().flat_map(|term| term.values.iter().map(move |value| format!("{}={value}", term.key)));
            let labelled = labelled.map(|label| self.0.get(namespace)?.get(&label));
            let rarest = labelled.min_by_key(|positions| positions.map_or(0, Vec::len)).flatten().into_iter().flatten();
            let is_selected = |template: &&Value| {
                let labels = template.at("metadata.labels");
                selector.0.iter().all(|term| term.holds_for(labels[&*term.key].as_str()))
            };
            let templates =
                rarest.map(|position| &context.documents[*position]).filter_map(Object::pod_template_document);
            let mut selected = templates.filter(is_selected).peekable();
            SelectedPorts(selected.peek().is_some().then(|| selected.flat_map(port_names).collect()))
        })
    }
}

fn port_names(template: &Value) -> impl Iterator<Item = String> {
    let containers = template.list("spec.containers").iter().chain(template.list("spec.initContainers"));
    containers.flat_map(|container| container.list("ports")).map(|port| port.text("name").to_owned())
}
