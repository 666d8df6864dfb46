//! Questions about which pods can reach which, answered from a connection's network policies.

use qd_connect::Capability;
use qd_model::kubernetes::POD;
use qd_model::{Availability, ConnectionId, Snapshot};
use qd_policy::reach::{self, MatrixQuery, QuestionError, ReachAnswer, ReachMatrix, ReachQuestion};
use serde::Serialize;
use specta::Type;

use crate::connection::{Connections, Session};
use crate::view::ViewId;
use crate::{Error, ErrorCode, Result};

/// The state of a matrix or of an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum ReachView<T> {
    Loading,
    Failed { error: Error },
    Shown { value: T },
}

/// Follows a function of all that reach reads, which is also told whether the connection is live.
async fn watch<T: Clone + PartialEq + Send + 'static>(
    connections: &Connections,
    connection: &ConnectionId,
    compute: impl Fn(&Snapshot, bool) -> Result<T> + Send + 'static,
    sink: impl Fn(ReachView<T>) + Send + 'static,
) -> Result<ViewId> {
    let live = connections.session(connection).await?.can(Capability::Live);
    let view = move |snapshot: &Snapshot| {
        if snapshot.kinds().any(|kind| snapshot.availability(kind) == Availability::Loading) {
            return ReachView::Loading;
        }
        compute(snapshot, live).map_or_else(|error| ReachView::Failed { error }, |value| ReachView::Shown { value })
    };
    connections.watch(connection, &reach::reads(), view, sink).await
}

/// Follows the matrix of a namespace.
pub async fn watch_matrix(
    connections: &Connections,
    connection: &ConnectionId,
    query: MatrixQuery,
    sink: impl Fn(ReachView<ReachMatrix>) + Send + 'static,
) -> Result<ViewId> {
    let compute = move |snapshot: &Snapshot, live| {
        reach::matrix(snapshot, &query, live).map_err(|gap| {
            let is_refused = matches!(gap.availability, Availability::Forbidden | Availability::Partial);
            let code = if is_refused { ErrorCode::Forbidden } else { ErrorCode::Failed };
            Error::new(code, format!("Who can reach whom here is not known: {gap}."))
        })
    };
    watch(connections, connection, compute, sink).await
}

/// Follows the ports and the reasons of one cell of a matrix, by the ids of its row and its column.
pub async fn watch_cell(
    connections: &Connections,
    connection: &ConnectionId,
    namespace: String,
    [from, to]: [String; 2],
    sink: impl Fn(ReachView<ReachAnswer>) + Send + 'static,
) -> Result<ViewId> {
    let compute = move |snapshot: &Snapshot, live| {
        reach::explain_cell(snapshot, &namespace, [&from, &to], live)
            .ok_or_else(|| Error::not_found("One of these two is no longer in the namespace."))
    };
    watch(connections, connection, compute, sink).await
}

/// Follows the answer to a question.
pub async fn watch_answer(
    connections: &Connections,
    connection: &ConnectionId,
    question: ReachQuestion,
    sink: impl Fn(ReachView<ReachAnswer>) + Send + 'static,
) -> Result<ViewId> {
    watch(connections, connection, move |snapshot, _| reach::ask(snapshot, &question).map_err(refusal), sink).await
}

/// Answers a question once, when all that it reads has loaded.
pub async fn ask(session: &Session, question: &ReachQuestion) -> Result<ReachAnswer> {
    let mut lease = session.store.lease(&reach::reads());
    lease.loaded().await;
    let unread = lease.freshness(POD).cause;
    reach::ask(&lease.snapshot(), question).map_err(|cause| match (&cause, unread) {
        (QuestionError::Unread(..), Some(why)) => Error::failed(format!("{cause} {why}")),
        _ => refusal(cause),
    })
}

fn refusal(cause: QuestionError) -> Error {
    let message = cause.to_string();
    match cause {
        QuestionError::NotFound(_) => Error::not_found(message),
        QuestionError::Unread(..) => Error::failed(message),
        _ => Error::invalid(message),
    }
}
