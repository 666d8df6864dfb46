//! What a simulation notes of each pod that it touches.

use std::rc::Rc;

use qd_model::wording::counted;
use qd_model::{Entry, Meta};
use serde::Serialize;
use specta::Type;

use crate::nodes::snapshot::StoredPod;

/// What a what-if does to a pod, from most to least serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum PodFate {
    Pending,
    /// The API server would not create it, or its replacement.
    Refused,
    /// Evicted, with no controller to replace it.
    Lost,
    /// Down with its node, and not replaced until someone steps in.
    Stuck,
    /// A disruption budget never lets the drain evict it.
    Held,
    /// Keeps running, but could not be scheduled on its node again.
    Stranded,
    /// Evicted, and started again on the same node.
    Returns,
    Moves,
    Starts,
    Stops,
}

/// Why a simulation touches a pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// It has no node yet.
    Waiting,
    Evicted,
    NodeRemoved,
    NodeLost,
    /// A `NoExecute` taint evicts it, at once or after this many seconds.
    Tainted(i64),
    NodeShrunk,
    /// Its DaemonSet no longer selects the node.
    Unselected,
    /// Its node would not take it again, but another would.
    Unwelcome,
    /// No node would take it again.
    Cornered,
    Preempted,
    /// A DaemonSet creates it for a node that it did not select before.
    NewNode,
    /// No number of new nodes would place it.
    Hopeless,
    /// Its workload is scaled or gets a new template.
    Rollout,
}

/// The pods that a record is about.
#[derive(Clone)]
pub(super) enum Pods<'s> {
    Stored(StoredPod<'s>),
    /// Some that a workload would create.
    New {
        workload: Rc<Meta>,
        count: u32,
    },
}

/// What happens to one existing pod, or to a group of new ones.
#[derive(Clone)]
pub(super) struct Record<'s> {
    pub pods: Pods<'s>,
    pub fate: PodFate,
    pub cause: Cause,
    /// The index of the node that it ends up on.
    pub to: Option<usize>,
    pub reason: Rc<str>,
}

impl<'s> Record<'s> {
    pub fn count(&self) -> u32 {
        match self.pods {
            Pods::Stored(_) => 1,
            Pods::New { count, .. } => count,
        }
    }

    /// `None` for pods that do not exist yet.
    pub fn entry(&self) -> Option<&'s Entry> {
        match self.pods {
            Pods::Stored((entry, _)) => Some(entry),
            Pods::New { .. } => None,
        }
    }

    /// That of the pod, or of the workload whose new pods these are.
    pub fn meta(&self) -> &Meta {
        match &self.pods {
            Pods::Stored((entry, _)) => &entry.meta,
            Pods::New { workload, .. } => workload,
        }
    }

    pub fn name(&self) -> String {
        match self.pods {
            Pods::Stored(_) => self.meta().name.to_string(),
            Pods::New { count, .. } => format!("{} ({})", self.meta().name, counted(count, "new pod")),
        }
    }

    /// False for a pod that is pending now and stays so: the change does nothing to it.
    pub fn is_effect(&self) -> bool {
        (self.cause, self.fate) != (Cause::Waiting, PodFate::Pending)
    }
}

/// How many pods the records stand for.
pub(super) fn total<'r, 's: 'r>(records: impl IntoIterator<Item = &'r Record<'s>>) -> u64 {
    records.into_iter().map(|record| u64::from(record.count())).sum()
}
