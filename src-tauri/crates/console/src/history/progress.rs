//! The health of the objects that a change wrote, and the causes if they are not ready.

use std::collections::{BTreeSet, HashMap, HashSet};

use qd_kinds::kubernetes::actions::evictable;
use qd_model::kubeadmiral::{self as ka, FederatedCluster, Federation, HEALTH_READS, Taint};
use qd_model::kubernetes::{EVENT, Event, JOB, NODE, POD, REPLICA_SET, WORKLOADS};
use qd_model::{Availability, ConnectionId, Entry as StoreEntry, Health, Incomplete, Key, KindId, Link, Snapshot};
use serde::Serialize;
use specta::Type;

use super::entry::{Entry, StepVerb};
use super::fleet_progress;
use super::summary::{ChangeState, ChangeSummary};
use crate::connection::{Connections, Members};
use crate::store::Lease;

const MAX_CAUSES: usize = 4;

/// Why an object is not ready, with the object that says so.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StallCause {
    pub link: Link,
    pub name: String,
    pub text: String,
}

/// The health of the object that a step wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StepProgress {
    pub health: Health,
    pub status: String,
    pub causes: Vec<StallCause>,
}

/// A change, with the current health of its objects.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ChangeProgress {
    pub change: ChangeSummary,
    /// One for each step: nothing until it has gone through, or on saved files.
    pub objects: Vec<Option<StepProgress>>,
    pub health: Health,
    pub headline: String,
}

/// Leases the kinds that show the steps' progress. It uses only open sessions, so that history opens no connection.
pub(super) fn lease_for(connections: &Connections, entries: &[Entry]) -> Vec<(ConnectionId, Lease)> {
    let leases = connections.open_sessions().into_iter().filter_map(|session| {
        let is_here = |entry: &Entry| entry.cluster.iter().zip(&session.cluster()).all(|(then, now)| then.is_same(now));
        let own = entries.iter().filter(|entry| entry.live && entry.connection == session.id && is_here(entry));
        let mut kinds: BTreeSet<&str> = BTreeSet::new();
        for entry in own {
            kinds.insert(entry.job.as_ref().map_or(&*entry.kind, |job| &job.kind));
            kinds.extend(entry.workloads.iter().map(|workload| &*workload.kind));
        }
        if kinds.iter().any(|kind| *kind == NODE || WORKLOADS.contains(kind)) {
            kinds.extend([POD, REPLICA_SET, JOB]);
        }
        if !kinds.is_empty() && session.served(ka::CLUSTER).is_some() {
            kinds.extend(HEALTH_READS);
        }
        let kinds: Vec<_> = kinds.into_iter().collect();
        (!kinds.is_empty()).then(|| (session.id.clone(), session.store.lease(&[&kinds[..], &[EVENT]].concat())))
    });
    leases.collect()
}

impl ChangeProgress {
    pub(super) fn new(
        change: ChangeSummary,
        entries: &[Entry],
        snapshots: &HashMap<ConnectionId, Snapshot>,
        members: &mut Members,
    ) -> Self {
        let hosts: HashMap<_, _> = snapshots.iter().map(|(id, snapshot)| (id, Federation::new(snapshot))).collect();
        let of = |entry: &Entry| {
            let snapshot = snapshots.get(&entry.connection).filter(|_| entry.live && entry.state.is_done())?;
            let own = undrained(entry, entries, snapshot).or_else(|| follow(entry, snapshot));
            let own = in_fleet(entry, snapshot, &hosts[&entry.connection], members).or(own);
            let unready = entry.workloads.iter().filter_map(|workload| unready(workload, snapshot));
            own.into_iter().chain(unready).min_by_key(|progress| progress.health)
        };
        let objects: Vec<_> = entries.iter().map(of).collect();
        let done = entries.iter().filter(|entry| entry.state.is_done()).count();
        let worst = objects.iter().flatten().map(|object| object.health).min();
        let (health, headline) = match (change.state, worst) {
            (ChangeState::Running, _) => (Health::Working, format!("Applying: {done} of {} done", entries.len())),
            (ChangeState::Partial, _) if entries.iter().any(|entry| entry.is_partial) => {
                (Health::Failing, "Failed midway: a part may have been applied".into())
            }
            (ChangeState::Partial, _) if entries.last().is_some_and(|last| last.state.is_done()) => {
                (Health::Warning, format!("Only {done} of {} steps went through", entries.len()))
            }
            (ChangeState::Partial, _) => (Health::Warning, format!("Stopped after {done} of {} steps", entries.len())),
            (ChangeState::Unknown, _) => {
                (Health::Warning, "An answer was lost: that step may have gone through".into())
            }
            (ChangeState::Failed, _) => (Health::Failing, "Failed, and nothing was changed".into()),
            (ChangeState::Cancelled, _) => (Health::Neutral, "Cancelled, and nothing was changed".into()),
            (_, Some(health @ (Health::Failing | Health::Warning))) => (health, "Applied, but not ready".into()),
            (_, Some(Health::Working)) => (Health::Working, "Applied, waiting to become ready".into()),
            (_, Some(Health::Healthy)) => (Health::Healthy, "Applied and ready".into()),
            (ChangeState::Accepted, None) => (Health::Working, "Accepted as a job".into()),
            _ if entries.iter().all(|entry| !entry.live) => (Health::Healthy, "Saved".into()),
            _ => (Health::Healthy, "Applied".into()),
        };
        Self { change, objects, health, headline }
    }
}

fn plain(health: Health, status: &str) -> Option<StepProgress> {
    Some(StepProgress { health, status: status.to_owned(), causes: Vec::new() })
}

fn find<'a>(snapshot: &'a Snapshot, kind: &str, key: &Key) -> Result<Option<&'a StoreEntry>, Incomplete> {
    snapshot.seen_covering(kind, key.split_once('/').map_or("", |(namespace, _)| namespace)).by_key(key)
}

fn follow(entry: &Entry, snapshot: &Snapshot) -> Option<StepProgress> {
    let (kind, key) = match &entry.job {
        Some(job) => (&job.kind, &job.key),
        None => (&entry.kind, entry.key.as_ref()?),
    };
    let found = find(snapshot, kind, key);
    let listed =
        found.clone().unwrap_or_default().filter(|listed| entry.job.is_some() || *listed.meta.uid == *entry.uid);
    let removal = entry.removes && entry.job.is_none();
    match (listed, snapshot.availability(kind)) {
        (_, Availability::Loading) => plain(Health::Working, "Checking"),
        (_, Availability::Stale) => plain(Health::Warning, "Not answering"),
        (_, Availability::Forbidden | Availability::Failed | Availability::Absent) => None,
        _ if found.is_err() => None,
        (None, _) if removal || entry.lets_go => plain(Health::Neutral, "Gone"),
        (None, _) => plain(Health::Neutral, "Not listed"),
        (Some(listed), _) if removal && listed.meta.deleting => Some(terminating(kind, listed, snapshot)),
        (Some(_), _) if removal => plain(Health::Working, "Deleting"),
        (Some(member), _) if *kind == ka::CLUSTER && member.row.health == Health::Healthy => {
            ready_member(entry, member, snapshot)
        }
        // A node that was cordoned on purpose is not unhealthy.
        (Some(node), _) if *kind == NODE && node.row.problem.is_none() => plain(Health::Neutral, node.row.status()?),
        (Some(listed), _) => {
            let settled = listed.row.health >= Health::Healthy;
            let (health, causes) =
                if settled { (listed.row.health, Vec::new()) } else { stall_causes(kind, listed, snapshot) };
            let status = if health < listed.row.health { "Stalled" } else { listed.row.status()? };
            Some(StepProgress { health, status: status.to_owned(), causes })
        }
    }
}

/// A custom object's controller says in a warning why it cannot finalize it. A pod's warnings are older than that.
#[expect(clippy::disallowed_methods, reason = "it speaks only of the warning that it finds")]
fn terminating(kind: &KindId, object: &StoreEntry, snapshot: &Snapshot) -> StepProgress {
    let events = snapshot.seen_summaries::<Event>().map(|(_, event)| event).so_far();
    let warnings = events.filter(|event| event.warning && event.concerns(kind, &object.meta));
    let latest = warnings.max_by_key(|event| event.last_seen).filter(|_| kind.group().contains('.'));
    let causes = latest.map(|event| cause(kind.clone(), object, &event.message)).into_iter().collect();
    StepProgress { health: Health::Working, status: "Terminating".to_owned(), causes }
}

/// A join ends once the member is ready, and a drain once nothing is left in it.
fn ready_member(entry: &Entry, listed: &StoreEntry, snapshot: &Snapshot) -> Option<StepProgress> {
    let member = listed.summary::<FederatedCluster>()?;
    if entry.label.verb == StepVerb::Create {
        return plain(Health::Healthy, "Joined and Ready");
    }
    if !member.taints.iter().any(Taint::is_drain) {
        return plain(Health::Healthy, listed.row.status()?);
    }
    let Ok(left) = ka::propagated_to(snapshot, &member.name).whole() else { return plain(Health::Working, "Checking") };
    let stays = |(record, summary): &(&StoreEntry, &ka::FederatedSummary)| {
        let ka::Workload { kind, name, .. } = &summary.source;
        StallCause {
            link: Link { kind: kind.clone(), key: Key::named(&record.meta.namespace, name) },
            name: format!("{} {name}", kind.name()),
            text: format!("It is still in {}.", member.name),
        }
    };
    let (health, status) = if left.is_empty() { (Health::Healthy, "Drained") } else { (Health::Working, "Draining") };
    Some(StepProgress { health, status: status.to_owned(), causes: left.iter().take(MAX_CAUSES).map(stays).collect() })
}

/// `None` unless the step wrote a federated object that the host lists now.
fn in_fleet(entry: &Entry, host: &Snapshot, federation: &Federation, members: &mut Members) -> Option<StepProgress> {
    let key = entry.key.as_ref().filter(|_| !entry.removes && host.availability(&entry.kind) != Availability::Stale)?;
    let listed = find(host, &entry.kind, key).ok()?.filter(|it| *it.meta.uid == *entry.uid && !it.meta.deleting)?;
    let fleet = federation.health_of(listed)?;
    let causes = fleet_progress::causes(listed, &fleet, host, members);
    let health = causes.iter().map(|(health, ..)| *health).fold(fleet.health, Health::min);
    let causes = causes.into_iter().take(MAX_CAUSES).map(|(_, link, name, text)| StallCause { link, name, text });
    let status = if health < fleet.health { "Stalled" } else { fleet.status };
    Some(StepProgress { health, status: status.to_owned(), causes: causes.collect() })
}

/// How a workload that an action wrote stands, unless it is ready.
fn unready(Link { kind, key }: &Link, snapshot: &Snapshot) -> Option<StepProgress> {
    match find(snapshot, kind, key) {
        Ok(Some(listed)) if listed.row.health >= Health::Healthy => None,
        Ok(Some(listed)) => {
            let (health, causes) = stall_causes(kind, listed, snapshot);
            Some(StepProgress { health, status: format!("{} is not ready", listed.meta.name), causes })
        }
        Ok(None) => plain(Health::Working, "Waiting for its objects"),
        Err(gap) if gap.is_loading() => plain(Health::Working, "Checking"),
        Err(_) => plain(Health::Warning, "Its objects cannot be read"),
    }
}

/// Why an object is not ready, from its own problems and events and those of all that it owns.
#[expect(clippy::disallowed_methods, reason = "the causes that are here can only make the object's own health worse")]
fn stall_causes(kind: &KindId, object: &StoreEntry, snapshot: &Snapshot) -> (Health, Vec<StallCause>) {
    let mut family = vec![(kind.clone(), object)];
    for kind in [JOB, REPLICA_SET, POD] {
        let owned = family.iter().flat_map(|(owner_kind, owner)| {
            let is_ours = |listed: &&StoreEntry| listed.meta.owner.as_ref().is_some_and(|it| it.uid == owner.meta.uid);
            snapshot.seen(kind).owned_by(owner_kind, &owner.meta.name).filter(is_ours).collect::<Vec<_>>().so_far()
        });
        let mut owned: Vec<_> = owned.collect();
        owned.sort_by_key(|listed| &listed.key);
        family.extend(owned.into_iter().map(|listed| (kind.into(), listed)));
    }
    family.retain(|(_, member)| member.row.health < Health::Healthy && !member.meta.deleting);
    let warnings: Vec<_> = snapshot.seen_summaries::<Event>().filter(|(_, event)| event.warning).collect().so_far();

    let (mut health, mut causes) = (object.row.health, Vec::<StallCause>::new());
    // Pods come first, since they know the cause and their owners only the effect.
    for (kind, member) in family.into_iter().rev() {
        if kind == REPLICA_SET && !causes.is_empty() {
            continue;
        }
        let events = warnings.iter().map(|(_, event)| event).filter(|event| event.concerns(&kind, &member.meta));
        let latest = events.max_by_key(|event| event.last_seen).map(|event| &event.message);
        let Some(text) = member.row.problem.as_ref().or(latest) else { continue };
        if kind == POD {
            health = health.min(member.row.health);
        }
        if causes.len() < MAX_CAUSES && causes.iter().all(|cause| *cause.text != **text) {
            causes.push(cause(kind, member, text));
        }
    }
    (health, causes)
}

/// Pods that reached a node after its drain was planned, and before it was cordoned.
fn undrained(node: &Entry, entries: &[Entry], snapshot: &Snapshot) -> Option<StepProgress> {
    let key = node.key.as_ref().filter(|_| node.kind == NODE && !node.removes)?;
    let evicted: HashSet<_> = entries.iter().filter(|entry| entry.removes).map(|entry| &*entry.uid).collect();
    let name = &find(snapshot, NODE, key).ok()?.filter(|_| !evicted.is_empty())?.meta.name;
    #[expect(clippy::disallowed_methods, reason = "it speaks only of the pods that it finds")]
    let late = evictable(snapshot, name).filter(|pod| !evicted.contains(&*pod.meta.uid)).so_far();
    let text = "It came to the node after the review. Drain again.";
    let causes: Vec<_> = late.take(MAX_CAUSES).map(|pod| cause(POD.into(), pod, text)).collect();
    (!causes.is_empty()).then(|| StepProgress { health: Health::Warning, status: "Not empty".to_owned(), causes })
}

fn cause(kind: KindId, object: &StoreEntry, text: &str) -> StallCause {
    let name = format!("{} {}", kind.name(), object.meta.name);
    StallCause { link: Link { kind, key: object.key.clone() }, name, text: text.to_owned() }
}
