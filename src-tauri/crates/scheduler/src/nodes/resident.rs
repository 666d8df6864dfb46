//! A pod on a node.

use std::sync::Arc;

use qd_model::{Entry, Owner};

use super::incoming_pod::IncomingPod;

/// A pod that a preview creates, with what is needed to name it and to replace it should it be evicted.
pub(super) struct NewPod {
    pub incoming: IncomingPod,
    pub name: String,
    pub owner: Option<Arc<Owner>>,
}

/// Which pod a resident is.
#[derive(Clone)]
pub(super) enum Identity<'s> {
    Stored(&'s Entry),
    New(Arc<NewPod>),
    /// Only its room is accounted for, as for the daemon pods of a node that a what-if adds.
    Unnamed,
}

/// A pod that takes up room on a node. All that it shares with its replicas is in its group.
#[derive(Clone)]
pub(super) struct Resident<'s> {
    pub identity: Identity<'s>,
    /// Its position in `Cluster::groups`.
    pub group: usize,
    /// As `PodSummary::started`.
    pub started: u32,
}

impl<'s> Resident<'s> {
    pub fn entry(&self) -> Option<&'s Entry> {
        if let Identity::Stored(entry) = self.identity { Some(entry) } else { None }
    }

    pub fn name(&self) -> &str {
        match &self.identity {
            Identity::Stored(entry) => &entry.meta.name,
            Identity::New(pod) => &pod.name,
            Identity::Unnamed => "a new pod",
        }
    }

    pub fn owner(&self) -> Option<&Owner> {
        match &self.identity {
            Identity::Stored(entry) => entry.meta.owner.as_deref(),
            Identity::New(pod) => pod.owner.as_deref(),
            Identity::Unnamed => None,
        }
    }
}

/// Whether the pod serves. One that was written by hand has no uid, age or status, and is taken to.
pub(super) fn is_up((entry, pod): (&Entry, &qd_model::kubernetes::PodSummary)) -> bool {
    pod.node.is_some() && (pod.ready || entry.meta.uid.is_empty() && entry.meta.created.is_none())
}
