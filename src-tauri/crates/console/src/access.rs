//! Questions about who may do what, answered from a connection's roles and bindings.

use qd_connect::{Capability, Extent, Query};
use qd_model::kubernetes::{RoleSubject, SERVICE_ACCOUNT};
use qd_model::{Availability, ConnectionId, Snapshot};
use qd_policy::access::{
    self, Abilities, AccessAnswer, AccessQuestion, Identity, READS, Rbac, Request, RoleHolders, VERBS, WhoCan,
};
use serde::Serialize;
use specta::Type;

use crate::connection::{Connections, Session};
use crate::view::ViewId;
use crate::{Error, Result};

/// What the Access page suggests as the user types.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AccessChoices {
    pub verbs: Vec<&'static str>,
    /// Those that a binding names, and the service accounts.
    pub subjects: Vec<RoleSubject>,
}

/// Follows an answer. It is `None` while roles or bindings are still loading.
async fn watch<T: Clone + PartialEq + Send + 'static>(
    connections: &Connections,
    connection: &ConnectionId,
    answer: impl Fn(&Rbac) -> T + Send + 'static,
    sink: impl Fn(Option<T>) + Send + 'static,
) -> Result<ViewId> {
    let live = connections.session(connection).await?.can(Capability::Live);
    let compute = move |snapshot: &Snapshot| {
        let is_loading = READS.iter().any(|kind| snapshot.availability(kind) == Availability::Loading);

        (!is_loading).then(|| answer(&Rbac::new(snapshot, live)))
    };
    connections.watch(connection, READS, compute, sink).await
}

fn request(session: &Session, question: &AccessQuestion) -> Result<Request> {
    Request::new(question, &session.status().kinds, session.can(Capability::Live))
        .map_err(|cause| Error::invalid(cause.to_string()).with_source(cause))
}

/// Follows who may do what the question describes.
pub async fn watch_who_can(
    connections: &Connections,
    connection: &ConnectionId,
    question: AccessQuestion,
    sink: impl Fn(Option<WhoCan>) + Send + 'static,
) -> Result<ViewId> {
    let request = request(&*connections.session(connection).await?, &question)?;
    watch(connections, connection, move |rbac| access::who_can(rbac, &request), sink).await
}

/// Follows what a subject can do in one namespace, or with an empty `namespace` in all.
pub async fn watch_abilities(
    connections: &Connections,
    connection: &ConnectionId,
    subject: RoleSubject,
    namespace: String,
    sink: impl Fn(Option<Abilities>) + Send + 'static,
) -> Result<ViewId> {
    watch(connections, connection, move |rbac| access::abilities(rbac, &subject, &namespace), sink).await
}

/// Follows who holds a Role, or with an empty `namespace` a ClusterRole.
pub async fn watch_holders(
    connections: &Connections,
    connection: &ConnectionId,
    namespace: String,
    name: String,
    sink: impl Fn(Option<RoleHolders>) + Send + 'static,
) -> Result<ViewId> {
    watch(connections, connection, move |rbac| access::holders(rbac, &namespace, &name), sink).await
}

/// Follows the suggestions.
#[expect(clippy::disallowed_methods, reason = "anything can be typed, so a short list rules nothing out")]
pub async fn watch_choices(
    connections: &Connections,
    connection: &ConnectionId,
    sink: impl Fn(AccessChoices) + Send + 'static,
) -> Result<ViewId> {
    let accounts = Query::from(SERVICE_ACCOUNT).with_extent(Extent::Metadata);
    let queries: Vec<_> = READS.iter().copied().map(Query::from).chain([accounts]).collect();
    let compute = move |snapshot: &Snapshot| {
        let mut subjects = access::subjects(&Rbac::new(snapshot, true));
        subjects.extend(snapshot.metadata(SERVICE_ACCOUNT).so_far().into_iter().map(|meta| {
            RoleSubject::ServiceAccount { namespace: meta.namespace.to_string(), name: meta.name.to_string() }
        }));
        let verbs = VERBS.into_iter().chain(["bind", "escalate", "impersonate", "*"]).collect();
        AccessChoices { verbs, subjects: subjects.into_iter().collect() }
    };
    connections.watch(connection, &queries, compute, sink).await
}

/// Whether `identity` may do what the question describes. Where the user may ask the server itself, its word stands,
/// since it also knows its other authorizers.
pub async fn can(session: &Session, identity: &Identity, question: &AccessQuestion) -> Result<AccessAnswer> {
    let (request, live) = (request(session, question)?, session.can(Capability::Live));
    let spec = request.review_spec(identity);
    let (snapshot, reviewed) = tokio::join!(session.snapshot(READS), session.connection.review_access(&spec));
    let mut answer = access::can(&Rbac::new(&snapshot, live), identity, &request);
    let confirmed = reviewed.ok();
    let remark = match confirmed {
        Some(allowed) if allowed == answer.allowed => "The API server confirms this.",
        Some(true) if !answer.known => "The API server allows it.",
        Some(true) => "The API server allows it all the same, through an authorizer other than RBAC.",
        Some(false) => "The API server refuses it all the same: RBAC does not have the last word there.",
        None if live => "Only RBAC is modelled, and the API server could not be asked to confirm this.",
        None => "Only RBAC is modelled, and only the roles and bindings in this folder count.",
    };
    if let Some(allowed) = confirmed {
        (answer.allowed, answer.known) = (allowed, true);
    }
    answer.because.push(remark.into());
    Ok(answer)
}
