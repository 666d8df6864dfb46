//! The what-if for nodes: its outcome, kept live, and the way from there to Review.

mod choices;
mod review;
mod workloads;

use qd_connect::Capability;
use qd_model::{Availability, ConnectionId, Object, Snapshot};
use qd_policy::admission::{self, Admitter};
use qd_scheduler::nodes::{self, NodeChange, NodeWhatIf, WhatIfError};
use serde::Serialize;
use specta::Type;

use self::choices::WhatIfChoices;
use self::review::WhatIfReview;
pub use self::review::propose_what_if;
use self::workloads::ChangedWorkloads;
pub use self::workloads::container_requests;
use crate::Result;
use crate::connection::Connections;
use crate::view::ViewId;

/// The outcome of a what-if, and the options of its form.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct NodeWhatIfView {
    pub result: WhatIfResult,
    /// `None` unless there are nodes and all of them are known.
    pub choices: Option<WhatIfChoices>,
    /// `None` while there is no outcome.
    pub review: Option<WhatIfReview>,
}

/// The outcome of a what-if, or why there is none.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum WhatIfResult {
    Outcome {
        outcome: NodeWhatIf,
    },
    /// One of the changes makes no sense.
    Refused {
        reason: String,
    },
    /// The nodes or the pods are not all known, or there are no nodes.
    Unknown {
        availability: Availability,
        reason: String,
    },
}

/// Follows how pods would be placed after these changes to nodes and workloads.
pub async fn watch_what_if(
    connections: &Connections,
    connection: &ConnectionId,
    changes: Vec<NodeChange>,
    sink: impl Fn(NodeWhatIfView) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(connection).await?;
    let live = session.can(Capability::Live);
    let mut workloads = ChangedWorkloads::fetch(session.connection.clone(), &changes).await?;
    let compute = move |snapshot: &Snapshot| view(snapshot, &changes, workloads.current(snapshot), live);
    connections
        .watch(connection, &[nodes::READS, admission::READS, &[qd_model::kubeadmiral::CLUSTER]].concat(), compute, sink)
        .await
}

fn view(snapshot: &Snapshot, changes: &[NodeChange], workloads: &[Object], live: bool) -> NodeWhatIfView {
    let outcome = nodes::what_if(snapshot, changes, workloads, &Admitter::new(snapshot, live));
    let review = outcome.as_ref().ok().map(|outcome| WhatIfReview::new(changes, outcome, live));
    let result = match outcome {
        Ok(outcome) => WhatIfResult::Outcome { outcome },
        Err(WhatIfError::Change(cause)) => WhatIfResult::Refused { reason: cause.to_string() },
        Err(WhatIfError::NoNodes) => WhatIfResult::Unknown {
            availability: Availability::Absent,
            reason: "There are no nodes here to place pods on.".to_owned(),
        },
        Err(WhatIfError::Incomplete(cause)) => WhatIfResult::Unknown {
            availability: cause.availability,
            reason: format!("It takes every node and every pod to tell, and {cause}."),
        },
    };
    NodeWhatIfView { result, choices: WhatIfChoices::new(snapshot, changes), review }
}
