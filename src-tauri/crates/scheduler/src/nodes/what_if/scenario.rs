//! The nodes and workloads as a list of changes leaves them, before any pod has moved.

use std::borrow::Cow;

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{
    CORDON_TAINT, DEPLOYMENT, Effect, HOSTNAME_LABEL, REPLICA_SET, REPLICATION_CONTROLLER, Resources, STATEFUL_SET,
    Taint,
};
use qd_model::{Key, Labels, Note, Object, Quantity};
use rustc_hash::FxHashSet;

use super::changes::{ChangeError, NodeChange};
use crate::nodes::manifest::WorkloadManifest;
use crate::nodes::node::Node;
use crate::nodes::notes;
use crate::nodes::workload::Workload;

/// The taint that the node controller puts on a node that stops answering.
const UNREACHABLE_TAINT: &str = "node.kubernetes.io/unreachable";

/// The input of one simulation.
#[derive(Clone, Default)]
pub(super) struct Scenario<'s> {
    /// With no pods on them yet.
    pub nodes: Vec<Node<'s>>,
    pub drained: FxHashSet<&'s str>,
    /// Pods that are evicted one by one, wherever they are.
    pub evicted: FxHashSet<&'s Key>,
    /// The nodes that have stopped answering.
    pub lost: FxHashSet<&'s str>,
    /// Each added node, and the existing node that it is a copy of.
    pub added: Vec<(&'s str, &'s str)>,
    /// The workloads that are scaled or get a new template.
    pub workloads: Vec<Workload<'s>>,
}

impl<'s> Scenario<'s> {
    /// Applies the changes to the nodes, in order. Those to workloads are left to [`ChangedWorkload`].
    pub fn new(nodes: &[Node<'s>], changes: &'s [NodeChange]) -> Result<Self, ChangeError> {
        let mut scenario = Self { nodes: nodes.to_vec(), ..Self::default() };
        changes.iter().try_for_each(|change| scenario.apply(change, nodes))?;
        match scenario.added.iter().find(|(node, like)| scenario.lost.contains(like) && !scenario.lost.contains(node)) {
            Some((_, like)) => Err(ChangeError::InLostZone((*like).to_owned())),
            None => Ok(scenario),
        }
    }

    /// The node that new ones are to be like. It may be one that a change has removed.
    pub fn model(&self, like: &str, original: &[Node<'s>]) -> Result<Node<'s>, ChangeError> {
        let model = self.nodes.iter().chain(original).find(|node| node.name == like);
        match model {
            _ if self.lost.contains(like) => Err(ChangeError::InLostZone(like.to_owned())),
            Some(model) => Ok(model.clone()),
            None => Err(ChangeError::UnknownNode(like.to_owned())),
        }
    }

    /// Adds empty nodes like `model`. Each label that holds the model's own name holds the new node's instead.
    pub fn add(&mut self, names: impl IntoIterator<Item = &'s str>, model: &Node<'s>) {
        let earlier = self.added.iter().find(|(node, _)| *node == model.name);
        let (like, summary) = (earlier.map_or(model.name, |(_, like)| like), model.summary.fresh());
        for name in names {
            let others = model.labels.iter().filter(|(key, _)| *key != HOSTNAME_LABEL);
            let others = others.map(|(key, value)| (key, if value == model.name { name } else { value }));
            let labels = others.chain([(HOSTNAME_LABEL, name)]).collect();
            self.nodes.push(Node::empty(name, Cow::Owned(labels), Cow::Owned(summary.clone())));
            self.added.push((name, like));
        }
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
                self.drained.insert(node);
            }
            NodeChange::Remove { node } => {
                self.node(node)?;
                self.nodes.retain(|own| own.name != node);
                self.added.retain(|(own, _)| own != node);
            }
            NodeChange::LoseZone { zone } => self.lose(zone)?,
            NodeChange::Add { node, like } => {
                if node.is_empty() || self.nodes.iter().chain(original).any(|own| own.name == node) {
                    return Err(ChangeError::NameTaken(node.clone()));
                }
                self.add([node.as_str()], &self.model(like, original)?);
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
            NodeChange::Taint { node, taint } => set_taint(self.node(node)?, taint.clone()),
            NodeChange::Untaint { node, key } => self.node(node)?.summary.to_mut().taints.retain(|own| own.key != *key),
            NodeChange::AddEnough { .. }
            | NodeChange::Scale { .. }
            | NodeChange::Fill { .. }
            | NodeChange::Requests { .. } => {}
        }
        Ok(())
    }

    /// The nodes stay in the list, so the zone still counts as a domain for topology spread.
    fn lose(&mut self, zone: &str) -> Result<(), ChangeError> {
        let mut nodes = self.nodes.iter_mut().filter(|node| !zone.is_empty() && node.zone() == zone).peekable();
        nodes.peek().ok_or_else(|| ChangeError::UnknownZone(zone.to_owned()))?;
        for node in nodes {
            node.summary.to_mut().ready = Some(false);
            for effect in [Effect::NoSchedule, Effect::NoExecute] {
                set_taint(node, unreachable(effect));
            }
            self.lost.insert(node.name);
        }
        Ok(())
    }
}

/// The taint of a node that has stopped answering.
pub(super) fn unreachable(effect: Effect) -> Taint {
    Taint { key: UNREACHABLE_TAINT.to_owned(), value: String::new(), effect }
}

fn set_taint(node: &mut Node, taint: Taint) {
    let taints = &mut node.summary.to_mut().taints;
    taints.retain(|own| (&own.key, own.effect) != (&taint.key, taint.effect));
    taints.push(taint);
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

/// A workload's manifest with every change to it made.
pub(super) struct ChangedWorkload {
    pub object: Object,
    /// Whether the manifest differs from the stored one.
    pub is_edited: bool,
    /// Whether it is to be scaled to what fits.
    pub fills: bool,
    pub notes: Vec<Note>,
}

impl ChangedWorkload {
    /// Those that `changes` name, from their manifests in `stored`. Of two changes to one field, the last wins.
    pub fn all(changes: &[NodeChange], stored: &[Object]) -> Result<Vec<Self>, ChangeError> {
        let mut seen = FxHashSet::default();
        let named = changes.iter().filter_map(NodeChange::workload).filter(|workload| seen.insert(*workload));
        let changed = named.map(|(kind, key)| {
            let object = stored.iter().find(|object| object.kind == *kind && object.key == *key);
            let own = changes.iter().filter(|change| change.workload() == Some((kind, key)));
            Self::new(object.ok_or_else(|| ChangeError::UnknownWorkload(key.clone()))?, own)
        });
        changed.collect()
    }

    fn new<'c>(stored: &Object, changes: impl Iterator<Item = &'c NodeChange>) -> Result<Self, ChangeError> {
        let mut changed = Self { object: stored.clone(), is_edited: false, fills: false, notes: Vec::new() };
        let mut scaled = None;
        for change in changes {
            match change {
                NodeChange::Requests { requests, .. } => {
                    let edits = requests.edits(&changed.object)?;
                    edits.edits.iter().try_for_each(|edit| changed.edit(edit))?;
                    changed.notes.extend(edits.raised_limits.into_iter().map(notes::warning));
                }
                _ if ![DEPLOYMENT, STATEFUL_SET, REPLICA_SET, REPLICATION_CONTROLLER].contains(&&*stored.kind) => {
                    return Err(ChangeError::NotScalable(stored.key.clone()));
                }
                NodeChange::Scale { replicas, .. } => (scaled, changed.fills) = (Some(*replicas), false),
                _ => (scaled, changed.fills) = (None, true),
            }
        }
        if let Some(replicas) = scaled {
            changed.edit(&Edit::set(FieldPath::of("spec.replicas"), replicas))?;
        }
        let manifest = WorkloadManifest::read(&changed.object);
        let invalid = manifest.and_then(|manifest| notes::for_invalid_quantity(&manifest.pod.spec));
        match invalid.or_else(|| notes::for_misshapen_field(&changed.object)) {
            Some(note) => Err(changed.unreadable(note.text.trim_end_matches('.'))),
            None => Ok(changed),
        }
    }

    fn edit(&mut self, edit: &Edit) -> Result<(), ChangeError> {
        self.is_edited = true;
        edit.apply_to(&mut self.object.value).map_err(|cause| self.unreadable(&cause.to_string()))
    }

    fn unreadable(&self, cause: &str) -> ChangeError {
        ChangeError::UnreadableTemplate(self.object.key.clone(), cause.to_owned())
    }
}
