//! What the form of a what-if lets the user pick.

use std::collections::BTreeSet;

use qd_model::kubeadmiral::Federation;
use qd_model::kubernetes::{DAEMON_SET, DEPLOYMENT, Node, STATEFUL_SET, ZONE_LABEL};
use qd_model::{Link, Snapshot};
use qd_scheduler::nodes::NodeChange;
use serde::Serialize;
use specta::Type;

/// The things that a further change can name.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct WhatIfChoices {
    /// The names of the nodes after the changes. Those of a lost zone come last, so that none is picked by default.
    pub nodes: Vec<String>,
    pub zones: Vec<String>,
    pub unused_name: String,
    pub resources: Vec<String>,
    pub workloads: Vec<WorkloadChoice>,
}

/// A workload that a what-if can change.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct WorkloadChoice {
    pub link: Link,
    pub label: String,
    /// Whether it has a number of replicas to set.
    pub scales: bool,
}

impl WhatIfChoices {
    /// `None` unless there are nodes and all of them are known.
    pub(super) fn new(snapshot: &Snapshot, changes: &[NodeChange]) -> Option<Self> {
        let nodes: Vec<_> = snapshot.summaries::<Node>().ok()?.collect();
        let mut names: BTreeSet<_> = nodes.iter().map(|(node, _)| &*node.meta.name).collect();
        names.extend(changes.iter().filter_map(|change| match change {
            NodeChange::Add { node, .. } => Some(node.as_str()),
            _ => None,
        }));
        let unused_name = (1..).map(|number| format!("new-{number}")).find(|name| !names.contains(name.as_str()))?;
        names.retain(|name| !changes.iter().any(|it| matches!(it, NodeChange::Remove { node } if node == name)));

        let zones = nodes.iter().filter_map(|(node, _)| node.meta.labels.get(ZONE_LABEL));
        let offered = nodes.iter().flat_map(|(_, node)| node.allocatable.iter().map(|(name, _)| name));
        let sorted = |names: BTreeSet<&str>| names.into_iter().map(str::to_owned).collect();
        let is_lost = |own| changes.iter().any(|it| matches!(it, NodeChange::LoseZone { zone } if zone == own));
        let lost = nodes.iter().filter(|(node, _)| node.meta.labels.get(ZONE_LABEL).is_some_and(is_lost));
        let lost: BTreeSet<_> = lost.map(|(node, _)| &*node.meta.name).collect();
        (!nodes.is_empty()).then(|| Self {
            nodes: names.difference(&lost).chain(names.intersection(&lost)).map(|name| (*name).to_owned()).collect(),
            zones: sorted(zones.collect()),
            unused_name,
            resources: sorted(offered.chain(["cpu", "memory", "pods"]).collect()),
            workloads: workloads(snapshot),
        })
    }
}

fn workloads(snapshot: &Snapshot) -> Vec<WorkloadChoice> {
    let lists = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET].into_iter().filter_map(|kind| snapshot.list(kind).ok());
    let federation = Federation::new(snapshot);
    let local = lists.flatten().filter(|entry| !federation.is_federated(&entry.kind, &entry.meta));
    let choices = local.filter_map(|entry| {
        let (replicas, scales) = (entry.workload()?.replicas, entry.kind != DAEMON_SET);
        let now = if scales { format!(", {replicas} now") } else { String::new() };
        Some(WorkloadChoice {
            label: format!("{} ({}{now})", entry.named_key(), entry.kind.name()),
            link: Link { kind: entry.kind.clone(), key: entry.key.clone() },
            scales,
        })
    });
    choices.collect()
}
