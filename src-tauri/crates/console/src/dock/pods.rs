//! The pods that a pod, a workload or a service stands for.

use std::sync::Arc;

use qd_connect::{Containers, Query};
use qd_model::kubeadmiral::Federation;
use qd_model::kubernetes::{ContainerState, POD, Pod, PodSummary, ReplicaSet, SERVICE, Service};
use qd_model::{Entry, Key, KindId, Meta, Reference, Seen, Selector, Snapshot, catalog, from_value};
use serde_json::Value;

use crate::connection::Session;
use crate::fleet::copies::health_queries;
use crate::{Error, Result};

/// The object that was asked for.
pub(super) enum Subject {
    Pod(Box<Pod>),
    Service(Box<Service>),
    /// The pod template of a workload.
    Workload(Box<Pod>),
}

pub(super) struct PodSet {
    pub subject: Subject,
    /// The subject's name, namespace and owner.
    pub meta: Meta,
    named: Option<Key>,
    selector: Option<Selector>,
}

impl PodSet {
    pub async fn of(session: &Session, reference: &Reference) -> Result<Self> {
        containers(session)?;
        let object = fetch(session, &reference.kind, &reference.key).await?;
        let meta = catalog::meta(&reference.kind, &object);
        if Federation::new(&session.snapshot(&health_queries(session, reference)).await)
            .is_federated(&reference.kind, &meta)
        {
            let message =
                format!("{} runs in the fleet's members, not on this host. Open its copy in one of them.", meta.name);
            return Err(Error::invalid(message).on(&session.id));
        }
        let named = (reference.kind == POD).then(|| reference.key.clone());
        let selector = selector_of(&reference.kind, &object);
        if named.is_none() && selector.is_none() {
            return Err(Error::invalid(format!("{} has no selector, so it has no pods.", meta.name)).on(&session.id));
        }
        let subject = match &*reference.kind {
            POD => Subject::Pod(Box::new(from_value(&object))),
            SERVICE => Subject::Service(Box::new(from_value(&object))),
            // Every kind of workload has its template and its selector where a ReplicaSet does.
            _ => Subject::Workload(Box::new(from_value::<ReplicaSet>(&object).spec.template.pod)),
        };
        Ok(Self { subject, meta, named, selector })
    }

    /// Extends a single pod's set to the pods that its controller may replace it with.
    pub async fn with_replacements(mut self, session: &Session) -> Self {
        let mut owner = self.named.as_ref().and_then(|_| self.meta.owner.clone());
        // A pod's ReplicaSet, then that one's Deployment.
        for _ in 0..2 {
            let Some(next) = owner else { break };
            let Ok(object) = fetch(session, &next.kind, &Key::named(&self.meta.namespace, &next.name)).await else {
                break;
            };
            // A StatefulSet's pod comes back under its own name, and a DaemonSet's siblings are on other nodes.
            if !["ReplicaSet", "Deployment", "ReplicationController"].contains(&next.kind.name()) {
                break;
            }
            self.selector = selector_of(&next.kind, &object).or(self.selector);
            owner = catalog::meta(&next.kind, &object).owner;
        }
        self
    }

    /// The pods to read in order to find the members.
    pub fn query(&self) -> Query {
        let pods = Query::from(POD).in_namespace(&self.meta.namespace);
        match (&self.named, &self.selector) {
            (Some(_), None) => pods.named(&self.meta.name),
            (None, Some(selector)) => pods.matching(selector.clone()),
            // The named pod stays a member even if its labels no longer match the selector.
            _ => pods,
        }
    }

    /// The members among the pods of [`Self::query`].
    pub fn members<'a>(&'a self, snapshot: &'a Snapshot) -> Seen<impl Iterator<Item = &'a Arc<Entry>>> {
        snapshot.seen_as_asked(POD).filter(|pod| {
            let selected = || self.selector.as_ref().is_some_and(|selector| selector.matches(&pod.meta.labels));
            pod.meta.namespace == self.meta.namespace && (self.is_named(pod) || selected())
        })
    }

    /// Picks the pod that was asked for by name, ready or not. Otherwise it picks a ready one, preferring `current`.
    pub fn pick(&self, snapshot: &Snapshot, current: Option<&Key>) -> Result<Option<Arc<Entry>>, qd_model::Incomplete> {
        let usable = self.members(snapshot).filter(|pod| {
            let runs = |summary: &PodSummary| {
                summary.node.is_some() && !summary.finished && (summary.ready || self.is_named(pod))
            };
            !pod.meta.deleting && pod.summary::<Pod>().is_some_and(runs)
        });
        usable.sorted_by_key(|pod| (!self.is_named(pod), Some(&pod.key) != current)).map(Arc::clone).find(|_| true)
    }

    fn is_named(&self, pod: &Entry) -> bool {
        self.named.as_ref() == Some(&pod.key)
    }
}

fn selector_of(kind: &KindId, object: &Value) -> Option<Selector> {
    // A ReplicationController's selector is a plain map, as a Service's is.
    let selector = if *kind == SERVICE || *kind == "ReplicationController" {
        from_value::<Service>(object).spec.pod_selector()
    } else {
        from_value::<ReplicaSet>(object).spec.selector
    };
    selector.filter(|selector| !selector.is_empty())
}

pub(super) async fn fetch_pod(session: &Session, key: &Key) -> Result<Pod> {
    Ok(from_value(&fetch(session, &POD.into(), key).await?))
}

async fn fetch(session: &Session, kind: &KindId, key: &Key) -> Result<Value> {
    Ok(session.connection.get(kind, key).await.map_err(|cause| cause.on(&session.id))?.value)
}

pub(super) fn container_names(Pod { spec, .. }: &Pod) -> Vec<String> {
    let all = spec.containers.iter().chain(&spec.init_containers).chain(&spec.ephemeral_containers);
    all.map(|container| container.name.clone()).collect()
}

pub(super) fn container_state<'a>(Pod { status, .. }: &'a Pod, name: &str) -> Option<&'a ContainerState> {
    let lists = [&status.container_statuses, &status.init_container_statuses, &status.ephemeral_container_statuses];
    lists.into_iter().flatten().find(|status| status.name == name).map(|status| &status.state)
}

/// The connection's logs, terminals and port forwards, if it offers them.
pub(super) fn containers(session: &Session) -> Result<&dyn Containers> {
    session
        .connection
        .containers()
        .ok_or_else(|| Error::unsupported("logs, terminals or port forwards").on(&session.id))
}
