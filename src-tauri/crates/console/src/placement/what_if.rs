//! The what-if for nodes, with the choices that its form offers.

use std::collections::BTreeSet;

use qd_model::kubernetes::{DEPLOYMENT, NODE, Node, STATEFUL_SET};
use qd_model::{ConnectionId, KindId, Link, Object, Snapshot};
use qd_scheduler::nodes::{self, NodeChange, NodeWhatIf};
use serde::Serialize;
use specta::Type;

use crate::connection::Connections;
use crate::view::ViewId;
use crate::{ErrorCode, Result};

/// The outcome of a what-if, and the options of its form.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct NodeWhatIfView {
    pub outcome: Option<NodeWhatIf>,
    /// Why there is no outcome, if one of the changes is invalid.
    pub refusal: Option<String>,
    /// The names of the nodes after the changes.
    pub nodes: Vec<String>,
    pub unused_name: String,
    pub resources: Vec<String>,
    pub workloads: Vec<ScalableWorkload>,
}

/// A workload that a what-if can scale.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ScalableWorkload {
    pub link: Link,
    pub label: String,
}

/// Follows how pods would be placed after these changes to nodes and workloads.
pub async fn watch_what_if(
    connections: &Connections,
    connection: &ConnectionId,
    changes: Vec<NodeChange>,
    sink: impl Fn(NodeWhatIfView) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(connection).await?;
    let mut scaled = Vec::new();
    for change in &changes {
        let NodeChange::Scale { kind, key, .. } = change else { continue };
        match session.connection.get(kind, key).await {
            Ok(body) => scaled.push(Object { kind: kind.clone(), key: key.clone(), value: body.value }),
            Err(cause) if cause.code == ErrorCode::NotFound => {}
            Err(cause) => return Err(cause),
        }
    }
    connections.watch(connection, nodes::READS, move |snapshot| view(snapshot, &changes, &scaled), sink).await
}

fn view(snapshot: &Snapshot, changes: &[NodeChange], scaled: &[Object]) -> NodeWhatIfView {
    let mut names: BTreeSet<_> = snapshot.entries(NODE).iter().map(|node| node.meta.name.to_string()).collect();
    names.extend(
        changes.iter().filter_map(|it| if let NodeChange::Add { node, .. } = it { Some(node.clone()) } else { None }),
    );
    let unused_name =
        (1..).map(|number| format!("new-{number}")).find(|name| !names.contains(name)).unwrap_or_default();
    names.retain(|name| !changes.iter().any(|it| matches!(it, NodeChange::Remove { node } if node == name)));

    let offered = snapshot.all::<Node>().flat_map(|(_, node)| node.allocatable.iter().map(|(name, _)| name));
    let resources: BTreeSet<_> = offered.chain(["cpu", "memory", "pods"]).collect();
    let workloads = [DEPLOYMENT, STATEFUL_SET].into_iter().flat_map(|kind| {
        let workloads = snapshot.entries(kind).iter().filter_map(|entry| Some((entry, entry.workload()?)));
        workloads.map(move |(entry, workload)| ScalableWorkload {
            label: format!("{} ({}, {} now)", entry.named_key(), KindId::from(kind).name(), workload.replicas),
            link: Link { kind: kind.into(), key: entry.key.clone() },
        })
    });
    let outcome = nodes::what_if(snapshot, changes, scaled);
    NodeWhatIfView {
        refusal: outcome.as_ref().err().map(ToString::to_string),
        outcome: outcome.ok().map(NodeWhatIf::shortened),
        nodes: names.into_iter().collect(),
        unused_name,
        resources: resources.into_iter().map(str::to_owned).collect(),
        workloads: workloads.collect(),
    }
}
