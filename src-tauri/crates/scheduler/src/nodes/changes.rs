//! The hypothetical changes of a what-if, and their effect on the nodes.

use std::borrow::Cow;
use std::collections::HashMap;

use qd_model::kubernetes::{CORDON_TAINT, HOSTNAME_LABEL, Resources, Taint};
use qd_model::{Key, KindId, Labels, Quantity, QuantityError};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::node::Node;

/// One hypothetical change to a node, or to a workload's replica count.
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
    /// Adds a schedulable node with the capacity, labels, taints and daemon pods of the node `like`.
    Add {
        node: String,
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
}

/// Why a [`NodeChange`] cannot be applied.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChangeError {
    #[error("There is no node named `{0}`")]
    UnknownNode(String),
    #[error("A new node needs a name that no other node has, which `{0}` is not")]
    NameTaken(String),
    #[error("There is no workload {0} to scale")]
    UnknownWorkload(Key),
    #[error(transparent)]
    Amount(#[from] QuantityError),
}

/// The nodes after the changes, with no pods on them yet.
pub(super) struct ChangedNodes<'s> {
    pub nodes: Vec<Node<'s>>,
    pub drained: Vec<&'s str>,
    /// Maps each added node to the existing node that it is a copy of.
    pub added: HashMap<&'s str, &'s str>,
}

impl<'s> ChangedNodes<'s> {
    pub fn new(nodes: Vec<Node<'s>>, changes: &'s [NodeChange]) -> Result<Self, ChangeError> {
        let mut changed = Self { nodes: nodes.clone(), drained: Vec::new(), added: HashMap::new() };
        changes.iter().try_for_each(|change| changed.apply(change, &nodes))?;
        Ok(changed)
    }

    fn node(&mut self, name: &str) -> Result<&mut Node<'s>, ChangeError> {
        self.nodes.iter_mut().find(|node| node.name == name).ok_or_else(|| ChangeError::UnknownNode(name.to_owned()))
    }

    fn apply(&mut self, change: &'s NodeChange, original: &[Node<'s>]) -> Result<(), ChangeError> {
        match change {
            NodeChange::Cordon { node } => self.node(node)?.summary.to_mut().unschedulable = true,
            NodeChange::Uncordon { node } => uncordon(self.node(node)?),
            NodeChange::Drain { node } => {
                self.node(node)?.summary.to_mut().unschedulable = true;
                self.drained.push(node);
            }
            NodeChange::Remove { node } => {
                self.node(node)?;
                self.nodes.retain(|own| own.name != node);
            }
            NodeChange::Add { node, like } => {
                let named = |name: &str| self.nodes.iter().chain(original).find(|own| own.name == name);
                if node.is_empty() || named(node).is_some() {
                    return Err(ChangeError::NameTaken(node.clone()));
                }
                let model = named(like).ok_or_else(|| ChangeError::UnknownNode(like.clone()))?;
                let labels = relabelled(&model.labels, HOSTNAME_LABEL, Some(node));
                self.nodes.push(Node::empty(node, labels, Cow::Owned(model.summary.fresh())));
                self.added.insert(node, self.added.get(&**like).copied().unwrap_or(like));
            }
            NodeChange::Capacity { node, resource, amount } => {
                let amount = Resources::amount(resource, amount.trim().parse::<Quantity>()?);
                let summary = self.node(node)?.summary.to_mut();
                if resource == "pods" { summary.max_pods = amount } else { summary.allocatable.set(resource, amount) }
            }
            NodeChange::Label { node, key, value } => {
                let node = self.node(node)?;
                node.labels = relabelled(&node.labels, key, value.as_deref());
            }
            NodeChange::Taint { node, taint } => {
                let taints = &mut self.node(node)?.summary.to_mut().taints;
                taints.retain(|own| (&own.key, own.effect) != (&taint.key, taint.effect));
                taints.push(taint.clone());
            }
            NodeChange::Untaint { node, key } => self.node(node)?.summary.to_mut().taints.retain(|own| own.key != *key),
            NodeChange::Scale { .. } => {}
        }
        Ok(())
    }
}

/// Makes the node schedulable, and removes the taint that Kubernetes puts on a cordoned node.
fn uncordon(node: &mut Node) {
    let summary = node.summary.to_mut();
    summary.unschedulable = false;
    summary.taints.retain(|taint| taint.key != CORDON_TAINT);
}

fn relabelled(labels: &Labels, key: &str, value: Option<&str>) -> Cow<'static, Labels> {
    Cow::Owned(labels.iter().filter(|(own, _)| *own != key).chain(value.map(|value| (key, value))).collect())
}
