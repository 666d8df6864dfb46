//! The pods that a pod, a workload or a service stands for.

use std::sync::Arc;

use qd_connect::Containers;
use qd_spec::kubernetes::placement::PodSummary;
use qd_spec::kubernetes::{POD, SERVICE};
use qd_spec::snapshot::Meta;
use qd_spec::{Entry, Json, Key, KindId, Reference, Selector, Snapshot};
use serde_json::Value;

use crate::connection::Session;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct PodSet {
    /// The object that was asked for.
    pub subject: Value,
    pub namespace: String,
    named: Option<Key>,
    selector: Option<Selector>,
}

impl PodSet {
    pub async fn of(session: &Session, reference: &Reference) -> Result<Self> {
        containers(session)?;
        let subject = fetch(session, &reference.kind, &reference.key).await?;
        let named = (reference.kind == POD).then(|| reference.key.clone());
        let selector = selector_of(&reference.kind, &subject);
        if named.is_none() && selector.is_none() {
            let name = subject.text("metadata.name");
            return Err(Error::invalid(format!("{name} has no selector, so it has no pods.")).on(&session.id));
        }
        Ok(Self { namespace: subject.text("metadata.namespace").to_owned(), subject, named, selector })
    }

    /// Extends a single pod's set to the pods that its controller may replace it with.
    pub async fn with_replacements(mut self, session: &Session) -> Self {
        let mut owner = self.named.as_ref().and_then(|_| Meta::kubernetes(&self.subject).owner);
        // A pod's ReplicaSet, then that one's Deployment.
        for _ in 0..2 {
            let Some(next) = owner else { break };
            let Ok(object) = fetch(session, &next.kind, &Key::named(&self.namespace, &next.name)).await else { break };
            // A StatefulSet's pod comes back under its own name, and a DaemonSet's siblings are on other nodes.
            if !["ReplicaSet", "Deployment", "ReplicationController"].contains(&next.kind.name()) {
                break;
            }
            self.selector = selector_of(&next.kind, &object).or(self.selector);
            owner = Meta::kubernetes(&object).owner;
        }
        self
    }

    pub fn members<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Arc<Entry>> {
        snapshot.entries(POD).iter().filter(|pod| {
            let selected = || self.selector.as_ref().is_some_and(|selector| selector.matches(&pod.meta.labels));
            *pod.meta.namespace == self.namespace && (self.is_named(pod) || selected())
        })
    }

    /// Picks the pod that was asked for by name, ready or not. Otherwise it picks a ready one, preferring `current`.
    pub fn pick(&self, snapshot: &Snapshot, current: Option<&Key>) -> Option<Arc<Entry>> {
        let usable = self.members(snapshot).filter(|pod| {
            let runs = |summary: &PodSummary| {
                summary.node.is_some() && !summary.finished && (summary.ready || self.is_named(pod))
            };
            !pod.meta.deleting && pod.summary().is_some_and(runs)
        });
        usable.min_by_key(|pod| (!self.is_named(pod), Some(&pod.key) != current)).cloned()
    }

    /// The spec that its pods have or are made from. A service has none.
    pub fn pod_spec(&self) -> &Value {
        self.subject.at(if self.named.is_some() { "spec" } else { "spec.template.spec" })
    }

    fn is_named(&self, pod: &Entry) -> bool {
        self.named.as_ref() == Some(&pod.key)
    }
}

fn selector_of(kind: &KindId, object: &Value) -> Option<Selector> {
    let selector = object.at("spec.selector");
    let is_plain_map = *kind == SERVICE || *kind == "ReplicationController";
    let selector = if is_plain_map { Some(Selector::from_map(selector)) } else { Selector::from_json(selector) };
    selector.filter(|selector| !selector.is_empty())
}

pub(super) async fn fetch(session: &Session, kind: &KindId, key: &Key) -> Result<Value> {
    Ok(session.connection.get(kind, key).await.map_err(|cause| cause.on(&session.id))?.value)
}

pub(super) fn container_names(pod: &Value) -> Vec<String> {
    let lists = ["spec.containers", "spec.initContainers", "spec.ephemeralContainers"];
    lists.iter().flat_map(|list| pod.list(list)).map(|container| container.shown("name")).collect()
}

pub(super) fn container_status<'a>(pod: &'a Value, name: &str) -> &'a Value {
    let lists = ["status.containerStatuses", "status.initContainerStatuses", "status.ephemeralContainerStatuses"];
    lists.iter().flat_map(|list| pod.list(list)).find(|status| status.text("name") == name).unwrap_or(&Value::Null)
}

/// The connection's logs, terminals and port forwards, if it offers them.
pub(super) fn containers(session: &Session) -> Result<&dyn Containers> {
    session
        .connection
        .containers()
        .ok_or_else(|| Error::unsupported("logs, terminals or port forwards").on(&session.id))
}
