//! A federated workload's copy in each member: how it is doing, and the way to it.

use std::sync::Arc;

use qd_connect::{Capability, Query};
use qd_kinds::kubernetes::causes::{self, Cause, NAMESPACED_READS};
use qd_model::kubeadmiral::{CLUSTER, Federation, HEALTH_READS, MemberHealth};
use qd_model::kubernetes::{POD, Pod, STORAGE_CLASS};
use qd_model::{Cell, CellView, ConnectionId, Entry, Health, Key, Link, Reference, Snapshot};
use serde::Serialize;
use specta::Type;

use super::follow::watch_with_members;
use crate::Result;
use crate::connection::{Connections, Members, Reach, Session};
use crate::view::ViewId;

const MOST_CAUSES: usize = 3;

/// Where a federated workload runs.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetCopies {
    /// What holds for the workload as a whole, unless its row gives that as its problem.
    pub note: Option<String>,
    pub members: Vec<MemberCopy>,
}

/// The copy in one member.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct MemberCopy {
    pub cluster: String,
    /// The member, on the host.
    pub link: Link,
    pub status: CellView,
    /// As in `2/3`.
    pub ready: Option<String>,
    pub cause: Option<String>,
    pub access: CopyAccess,
}

/// Whether the user can open a copy.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum CopyAccess {
    Reached {
        reference: Reference,
        /// The label selector of its pods.
        pods: Option<String>,
        /// What its pods say. The links are to the member's connection.
        causes: Vec<Cause>,
    },
    Searching,
    Unreached {
        why: String,
    },
    /// The host is a folder.
    Saved,
}

impl FleetCopies {
    fn new(host: &Snapshot, entry: &Entry, live: bool, members: &mut Members) -> Option<Self> {
        let fleet = Federation::new(host).health_of(entry)?;
        let copy = |member: &MemberHealth| {
            let access = if live { access(host, entry, member, members) } else { CopyAccess::Saved };
            let has_failing_pod = matches!(&access, CopyAccess::Reached { causes, .. }
                if causes.iter().any(|cause| cause.health == Health::Failing));
            let status = match member.health {
                Health::Working if has_failing_pod => Cell::status(Health::Failing, "Stalled"),
                health => Cell::status(health, member.status),
            };
            MemberCopy {
                cluster: member.cluster.clone(),
                link: member_link(&member.cluster),
                status: status.view(),
                ready: member.ready.and(member.ratio()),
                cause: member.cause.clone(),
                access,
            }
        };
        let is_problem = fleet.health <= Health::Warning && entry.workload().is_some();
        Some(Self {
            note: fleet.cause.clone().filter(|_| !is_problem),
            members: fleet.members.iter().map(copy).collect(),
        })
    }
}

pub(crate) fn member_link(name: &str) -> Link {
    Link { kind: CLUSTER.into(), key: Key::named("", name) }
}

fn access(host: &Snapshot, entry: &Entry, member: &MemberHealth, members: &mut Members) -> CopyAccess {
    match members.reach(host, &member.cluster) {
        Reach::Searching => CopyAccess::Searching,
        Reach::Unreached(why) => CopyAccess::Unreached { why },
        Reach::Reached(session) => CopyAccess::Reached {
            reference: Reference { connection: session.id.clone(), kind: entry.kind.clone(), key: entry.named_key() },
            pods: entry.workload().and_then(|_| {
                let own = Query::from(&entry.kind).in_namespace(&entry.meta.namespace).named(&entry.meta.name);
                let copies = members.read(&session, &[own]);
                let copy = copies.look_up(&entry.kind, &entry.meta.namespace, &entry.meta.name).ok()??;
                Some(copy.workload()?.selector.as_ref()?.to_string())
            }),
            causes: pod_causes(&session, entry, member, members),
        },
    }
}

/// What is wrong with the pods of a copy that is not healthy. Its collected status says only how many are missing.
pub(crate) fn pod_causes(
    session: &Arc<Session>,
    entry: &Entry,
    member: &MemberHealth,
    members: &mut Members,
) -> Vec<Cause> {
    if member.health >= Health::Healthy || member.report.is_none() || entry.workload().is_none() {
        return Vec::new();
    }
    let (kind, namespace) = (&*entry.kind, &*entry.meta.namespace);
    let namespaced = NAMESPACED_READS.iter().chain([&kind]).map(|kind| Query::from(kind).in_namespace(namespace));
    let snapshot = members.read(session, &namespaced.chain([Query::from(STORAGE_CLASS)]).collect::<Vec<_>>());
    let copy = snapshot.look_up(kind, namespace, &entry.meta.name).ok().flatten();
    let Some(selector) = copy.and_then(Entry::workload).and_then(|copy| copy.selector.as_ref()) else {
        return Vec::new();
    };
    let pods = snapshot.seen_covering(POD, namespace).matching(namespace, selector).whole().unwrap_or_default();
    let unready = pods.into_iter().filter(|pod| pod.summary::<Pod>().is_some_and(|it| !it.ready && !it.finished));
    let mut found: Vec<_> = unready.flat_map(|pod| causes::of_pod(&snapshot, pod)).collect();
    found.retain(|cause| cause.health <= Health::Warning);
    found.sort_by(|one, other| (one.health, &one.title).cmp(&(other.health, &other.title)));
    found.dedup_by(|one, other| one.title == other.title);
    found.truncate(MOST_CAUSES);
    found
}

/// The query for one object, or for its whole kind where the connection's keys are no names.
pub(crate) fn query_for(session: &Session, Reference { kind, key, .. }: &Reference) -> Query {
    match session.connection.name_of(key) {
        Some((namespace, name)) => Query::from(kind).in_namespace(namespace).named(name),
        None => Query::from(kind),
    }
}

/// What decides whether the object is federated, and how it is doing.
pub(crate) fn health_queries(session: &Session, reference: &Reference) -> Vec<Query> {
    let is_host = session.served(CLUSTER).is_some();
    HEALTH_READS.iter().map(Query::from).chain([query_for(session, reference)]).filter(|_| is_host).collect()
}

/// Follows the copies of an object. They are `None` if it is not federated.
pub async fn watch_copies(
    connections: &Connections,
    reference: Reference,
    sink: impl Fn(Option<FleetCopies>) + Send + 'static,
) -> Result<ViewId> {
    let host: ConnectionId = reference.connection.clone();
    let session = connections.session(&host).await?;
    let (queries, live) = (health_queries(&session, &reference), session.can(Capability::Live));
    let copies = move |snapshot: &Snapshot, members: &mut Members| {
        FleetCopies::new(snapshot, snapshot.look_up_key(&reference.kind, &reference.key).ok()??, live, members)
    };
    watch_with_members(connections, &host, &queries, copies, sink).await
}
