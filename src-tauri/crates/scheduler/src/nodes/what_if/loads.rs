//! How full each node is, before and after a what-if.

use qd_model::Health;
use qd_model::kubernetes::Resources;
use rustc_hash::FxHashSet;
use serde::Serialize;
use specta::Type;

use crate::nodes::cluster::Cluster;
use crate::nodes::node::Node;
use crate::nodes::to_u32;

/// Requests as a share of what the node offers, in percent.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Fullness {
    pub now: u32,
    pub previewed: u32,
    /// Of the previewed share.
    pub health: Health,
    /// The previewed amounts: `1.5 of 4`.
    pub caption: String,
}

/// One node's pods, CPU and memory, before and after a what-if.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct NodeLoad {
    pub name: String,
    pub zone: String,
    pub state: String,
    pub health: Health,
    pub changed: bool,
    pub pods_now: u32,
    pub pods: u32,
    pub cpu: Fullness,
    pub memory: Fullness,
}

impl NodeLoad {
    /// The load of every node, with changed nodes first. `lost` names those that have stopped answering.
    pub(super) fn all(before: &Cluster, after: &Cluster, lost: &FxHashSet<&str>) -> Vec<Self> {
        let old = |node: &Node| before.node_named(node.name).map(|index| &before.nodes[index]);
        let removed = before.nodes.iter().filter(|node| after.node_named(node.name).is_none());
        let remaining = after.nodes.iter().map(|node| match lost.contains(node.name) {
            true => Self { state: "Lost".to_owned(), health: Health::Failing, ..Self::new(node, old(node), None) },
            false => Self::new(node, old(node), Some(node)),
        });
        let mut loads: Vec<_> = removed.map(|node| Self::new(node, Some(node), None)).chain(remaining).collect();
        loads.sort_by(|a, b| (!a.changed, &a.name).cmp(&(!b.changed, &b.name)));
        loads
    }

    fn new(node: &Node, old: Option<&Node>, new: Option<&Node>) -> Self {
        let amounts = |node: &Node, resource| (node.requested.get(resource), node.summary.allocatable.get(resource));
        let percent = |node: Option<&Node>, resource| match node.map(|node| amounts(node, resource)) {
            Some((used, total @ 1..)) => (used as f64 * 100.0 / total as f64).round() as u32,
            _ => 0,
        };
        let fullness = |resource| Fullness {
            now: percent(old, resource),
            previewed: percent(new, resource),
            health: Health::of_fullness(percent(new, resource)),
            caption: new.map_or_else(String::new, |node| {
                let (used, total) = amounts(node, resource);
                format!("{} of {}", Resources::show(resource, used), Resources::show(resource, total))
            }),
        };
        let (health, state) = match (old, new) {
            (_, None) => (Health::Neutral, "Removed"),
            (None, _) => (Health::Working, "Added"),
            _ if node.summary.ready == Some(false) => (Health::Failing, "Not ready"),
            _ if node.summary.unschedulable => (Health::Warning, "Cordoned"),
            _ => (Health::Healthy, "Open"),
        };
        let is_same = |(old, new): (&Node, &Node)| {
            (old.pods, &old.requested, &old.labels, &old.summary)
                == (new.pods, &new.requested, &new.labels, &new.summary)
        };
        Self {
            name: node.name.to_owned(),
            zone: node.zone().to_owned(),
            state: state.to_owned(),
            health,
            changed: !old.zip(new).is_some_and(is_same),
            pods_now: old.map_or(0, |node| to_u32(node.pods)),
            pods: new.map_or(0, |node| to_u32(node.pods)),
            cpu: fullness("cpu"),
            memory: fullness("memory"),
        }
    }
}
