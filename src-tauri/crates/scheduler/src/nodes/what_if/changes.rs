//! The changes that a what-if can suppose.

use qd_model::kubernetes::Taint;
use qd_model::{Key, KindId, QuantityError};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::requests::{ContainerRequests, RequestsError};

/// One supposed change to nodes or to a workload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum NodeChange {
    Cordon {
        node: String,
    },
    Uncordon {
        node: String,
    },
    /// Cordons the node and evicts its pods, except DaemonSet pods and static pods.
    Drain {
        node: String,
    },
    Remove {
        node: String,
    },
    /// Every node of the zone stops answering at once. The Node objects stay.
    LoseZone {
        zone: String,
    },
    /// Adds a schedulable node with the capacity, labels, taints and daemon pods of the node `like`.
    Add {
        node: String,
        like: String,
    },
    /// Adds the fewest such nodes that place every pending pod which they can help.
    AddEnough {
        like: String,
    },
    /// Sets the node's allocatable amount of a resource, which may be `pods`.
    Capacity {
        node: String,
        resource: String,
        amount: String,
    },
    /// Sets a label, or removes it if `value` is absent.
    Label {
        node: String,
        key: String,
        value: Option<String>,
    },
    Taint {
        node: String,
        taint: Taint,
    },
    Untaint {
        node: String,
        key: String,
    },
    Scale {
        kind: KindId,
        key: Key,
        replicas: u32,
    },
    /// Scales a workload to as many replicas as fit once every other change is made.
    Fill {
        kind: KindId,
        key: Key,
    },
    Requests {
        kind: KindId,
        key: Key,
        requests: ContainerRequests,
    },
}

impl NodeChange {
    /// The workload that it changes.
    pub fn workload(&self) -> Option<(&KindId, &Key)> {
        match self {
            Self::Scale { kind, key, .. } | Self::Fill { kind, key } | Self::Requests { kind, key, .. } => {
                Some((kind, key))
            }
            _ => None,
        }
    }

    /// The one node that it changes.
    pub fn node(&self) -> Option<&str> {
        match self {
            Self::Cordon { node }
            | Self::Uncordon { node }
            | Self::Drain { node }
            | Self::Remove { node }
            | Self::Add { node, .. }
            | Self::Capacity { node, .. }
            | Self::Label { node, .. }
            | Self::Taint { node, .. }
            | Self::Untaint { node, .. } => Some(node),
            _ => None,
        }
    }

    /// The nodes that these changes drain, sorted.
    pub fn drained(changes: &[Self]) -> Vec<&str> {
        let drains = changes.iter().filter(|change| matches!(change, Self::Drain { .. }));
        let mut nodes: Vec<_> = drains.filter_map(Self::node).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }
}

/// Why a [`NodeChange`] cannot be applied.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChangeError {
    #[error("There is no node named `{0}`")]
    UnknownNode(String),
    #[error("No node is in the zone `{0}`")]
    UnknownZone(String),
    #[error("A new node needs a name that no other node has, which `{0}` is not")]
    NameTaken(String),
    #[error("A node like `{0}` would be in the zone that is lost, so it must be like a node of another zone")]
    InLostZone(String),
    #[error("The nodes that are needed can be counted for only one sort of node at a time")]
    SecondNodeCount,
    #[error("There is no workload {0}")]
    UnknownWorkload(Key),
    #[error("{0} has no number of replicas to set")]
    NotScalable(Key),
    #[error("The pod template of {0} cannot be read: {1}")]
    UnreadableTemplate(Key, String),
    #[error(transparent)]
    Requests(#[from] RequestsError),
    #[error(transparent)]
    Amount(#[from] QuantityError),
}
