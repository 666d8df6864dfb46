//! Turns a what-if into a real change, where it is one.

use qd_connect::Query;
use qd_kinds::kubernetes::actions::{self, AdminAction};
use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{NODE, Node, TaintSpec};
use qd_model::{ConnectionId, Key, Object, Reference, Snapshot, from_value};
use qd_scheduler::nodes::{NodeChange, NodeWhatIf};
use qd_spec::plan::Intent;
use serde::Serialize;
use serde_json::json;
use specta::Type;

use super::workloads::get;
use crate::change::{Changes, Review, action_intents};
use crate::connection::Connections;
use crate::{Error, Result};

const REPLICAS: &str = "spec.replicas";

/// Whether a what-if can be made real.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum WhatIfReview {
    /// What to pass to [`propose_what_if`]. Each question has been replaced by its answer.
    Possible {
        changes: Vec<NodeChange>,
    },
    Impossible {
        reason: String,
    },
}

impl WhatIfReview {
    pub(super) fn new(changes: &[NodeChange], outcome: &NodeWhatIf, live: bool) -> Self {
        if let Some(reason) = changes.iter().find_map(|change| why_only_supposed(change, live)) {
            let advice = match changes.iter().any(|change| why_only_supposed(change, live).is_none()) {
                true => " Remove that change to review the rest.",
                false => "",
            };
            return Self::Impossible { reason: format!("{reason}, so there is nothing to review.{advice}") };
        }
        let stated = changes.iter().filter(|change| !matches!(change, NodeChange::Fill { .. }));
        let answered = outcome.answers.iter().filter_map(|answer| answer.change.as_ref());
        let changes: Vec<_> = stated.chain(answered).cloned().collect();
        if changes.is_empty() {
            return Self::Impossible { reason: "Nothing would change, so there is nothing to review.".to_owned() };
        }
        Self::Possible { changes }
    }
}

/// Why no write to the connection would bring this change about.
fn why_only_supposed(change: &NodeChange, live: bool) -> Option<&'static str> {
    match change {
        NodeChange::LoseZone { .. } => Some("Losing a zone is an accident and not a change"),
        NodeChange::Add { .. } | NodeChange::AddEnough { .. } => Some("Nodes are added where their machines are run"),
        NodeChange::Remove { .. } => Some("A node is removed where its machine is run"),
        NodeChange::Capacity { .. } => Some("A node's capacity comes from its machine"),
        NodeChange::Drain { .. } if !live => Some("Only a live cluster can be drained"),
        _ => None,
    }
}

/// Opens a review of a what-if's changes. Every edit comes before the first eviction, so that no pod moves to a node
/// that is about to be drained.
pub async fn propose_what_if(
    connections: &Connections,
    pipeline: &Changes,
    connection: &ConnectionId,
    changes: &[NodeChange],
) -> Result<Review> {
    let session = connections.session(connection).await?;
    let nodes = session.snapshot(&[Query::from(NODE)]).await;
    let mut edited: Vec<(Object, Vec<Edit>)> = Vec::new();
    for change in changes {
        if let Some(reason) = why_only_supposed(change, session.site().live) {
            return Err(Error::invalid(format!("{reason}.")));
        }
        let (kind, key) = match change.workload() {
            Some((kind, key)) => (kind.clone(), key.clone()),
            None => (NODE.into(), node_key(change.node().unwrap_or_default(), &nodes)?),
        };
        let position = match edited.iter().position(|(object, _)| object.kind == kind && object.key == key) {
            Some(position) => position,
            None => {
                edited.push((get(&*session.connection, &kind, &key).await?, Vec::new()));
                edited.len() - 1
            }
        };
        let (object, edits) = &mut edited[position];
        let reference = Reference { connection: connection.clone(), kind, key };
        for edit in edits_for(change, &reference, object)? {
            edit.apply_to(&mut object.value).map_err(|cause| Error::invalid(cause.to_string()))?;
            edits.push(edit);
        }
    }
    let edit = |(Object { kind, key, .. }, edits): (Object, Vec<Edit>)| {
        let (reference, path) = (Reference { connection: connection.clone(), kind, key }, FieldPath::of(REPLICAS));
        let scaled = changes.iter().rev().find_map(|change| match change {
            NodeChange::Scale { kind, key, replicas } if (kind, key) == (&reference.kind, &reference.key) => {
                Some(*replicas)
            }
            _ => None,
        });
        match scaled.filter(|_| edits.iter().all(|edit| *edit.path() == path)) {
            Some(replicas) => Intent::Scale { reference, path, replicas },
            None => Intent::Edit { reference, edits },
        }
    };
    let mut intents: Vec<_> = edited.into_iter().map(edit).collect();
    let drained = NodeChange::drained(changes);
    for name in &drained {
        let node = Reference { connection: connection.clone(), kind: NODE.into(), key: node_key(name, &nodes)? };
        let (_, drain) = action_intents(connections, &[node], &AdminAction::Drain).await?;
        intents.extend(drain.into_iter().filter(|intent| matches!(intent, Intent::Action { .. })));
    }
    pipeline.propose_titled(title(changes, &drained), intents).await
}

fn node_key(name: &str, nodes: &Snapshot) -> Result<Key> {
    match nodes.look_up(NODE, "", name) {
        Ok(Some(node)) => Ok(node.key.clone()),
        Ok(None) => Err(Error::not_found(format!("There is no node named {name}."))),
        Err(cause) => Err(Error::failed(format!("The node {name} cannot be found: {cause}."))),
    }
}

fn edits_for(change: &NodeChange, reference: &Reference, object: &Object) -> Result<Vec<Edit>> {
    let intent = match change {
        NodeChange::Cordon { .. } | NodeChange::Drain { .. } => {
            actions::switching(reference, "spec.unschedulable", true)
        }
        NodeChange::Uncordon { .. } => actions::switching(reference, "spec.unschedulable", false),
        NodeChange::Scale { replicas, .. } => actions::setting(reference, FieldPath::of(REPLICAS), *replicas),
        NodeChange::Label { key, value, .. } => {
            actions::labelling(reference, key, value.as_deref()).map_err(Error::invalid)?
        }
        NodeChange::Requests { requests, .. } => {
            return Ok(requests.edits(object).map_err(|cause| Error::invalid(format!("{cause}.")))?.edits);
        }
        NodeChange::Untaint { key, .. } => return Ok(removing_taints(object, |own| *own.key == **key)),
        NodeChange::Taint { taint, .. } => {
            // A taint's key and value have the syntax of a label's.
            actions::labelling(reference, &taint.key, Some(&taint.value)).map_err(Error::invalid)?;
            let effect = format!("{:?}", taint.effect);
            let taints = from_value::<Node>(&object.value).spec.taints;
            let replaced = taints.iter().position(|own| *own.key == *taint.key && own.effect == effect);
            let stated = match taint.value.is_empty() {
                true => json!({"key": taint.key, "effect": effect}),
                false => json!({"key": taint.key, "value": taint.value, "effect": effect}),
            };
            actions::setting(reference, FieldPath::of("spec.taints").index(replaced.unwrap_or(taints.len())), stated)
        }
        _ => return Err(Error::invalid("A question cannot be reviewed before it has its answer.")),
    };
    Ok(if let Intent::Edit { edits, .. } = intent { edits } else { Vec::new() })
}

fn removing_taints(node: &Object, is_removed: impl Fn(&TaintSpec) -> bool) -> Vec<Edit> {
    let (taints, path) = (from_value::<Node>(&node.value).spec.taints, FieldPath::of("spec.taints"));
    if taints.iter().all(&is_removed) {
        return vec![Edit::Remove { path }];
    }
    let removed = taints.iter().enumerate().rev().filter(|(_, taint)| is_removed(taint));
    removed.map(|(index, _)| Edit::Remove { path: path.index(index) }).collect()
}

/// The title for Review and History.
fn title(changes: &[NodeChange], drained: &[&str]) -> String {
    let name = |key: &Key| key.split(' ').next().unwrap_or_default().to_owned();
    match changes {
        [NodeChange::Drain { node }] => format!("Drain Node {node}"),
        [NodeChange::Cordon { node }] => format!("Cordon Node {node}"),
        [NodeChange::Uncordon { node }] => format!("Uncordon Node {node}"),
        [NodeChange::Label { node, value: Some(_), .. }] => format!("Label Node {node}"),
        [NodeChange::Label { node, .. }] => format!("Remove a label from Node {node}"),
        [NodeChange::Taint { node, .. }] => format!("Taint Node {node}"),
        [NodeChange::Untaint { node, .. }] => format!("Remove a taint from Node {node}"),
        [NodeChange::Scale { kind, key, replicas }] => format!("Scale {} {} to {replicas}", kind.name(), name(key)),
        [NodeChange::Requests { kind, key, .. }] => format!("Change the requests of {} {}", kind.name(), name(key)),
        _ if drained.len() == changes.len() => format!("Drain {} nodes", drained.len()),
        _ => format!("{} changes from a what-if", changes.len()),
    }
}
