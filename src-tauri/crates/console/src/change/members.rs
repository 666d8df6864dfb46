//! The deletions that a change to a fleet's members depends on. KubeAdmiral needs a member's Secret to let it leave,
//! and never joins a cluster that still has the namespace of an earlier join.

use std::time::Duration;

use qd_model::kubeadmiral::{CLUSTER, Cluster, FederatedCluster, JOINED_AS, SYSTEM_NAMESPACE};
use qd_model::kubernetes::{NAMESPACE, ObjectMeta, SECRET};
use qd_model::step::{Operation, Step};
use qd_model::{ConnectionId, Entry, Key, Note, NoteLevel, Reference, Snapshot, from_value};
use qd_spec::plan::{Change, Planned};

use super::waiting::deletion;
use crate::connection::{Connections, is_address_of};
use crate::{ErrorCode, Result};

/// How long a member may take to answer before Review goes on without it.
const MEMBER_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) async fn await_members(connections: &Connections, change: &mut Change) -> Result<()> {
    // Last first, since a step may move behind a later one.
    for position in (0..change.steps.len()).rev() {
        let step = &change.steps[position].step;
        let joins = step.kind == CLUSTER && matches!(step.operation, Operation::Create { .. });
        if !joins && !takes_credentials(step) {
            continue;
        }
        let host = connections.session(&step.connection).await?;
        if !host.site().is_cluster() || host.served(CLUSTER).is_none() {
            continue;
        }
        let snapshot = host.snapshot(&[CLUSTER]).await;
        if joins {
            let deleted: Vec<_> = change.steps[..position].iter().filter_map(|own| deletion(&own.step)).collect();
            await_namespace(connections, &snapshot, &deleted, &mut change.steps[position]).await;
        } else {
            await_leaving(&snapshot, change, position);
        }
    }
    Ok(())
}

/// Whether a step deletes a Secret that may be a member's, or puts its former values back.
fn takes_credentials(step: &Step) -> bool {
    let before = step.operation.before().filter(|_| step.kind == SECRET);
    before.is_some_and(|body| ObjectMeta::of(&body.value).namespace == SYSTEM_NAMESPACE)
        && (deletion(step).is_some() || step.restores.is_some())
}

fn member_on(host: &ConnectionId, entry: &Entry) -> Reference {
    Reference { connection: host.clone(), kind: CLUSTER.into(), key: entry.key.clone() }
}

fn await_leaving(snapshot: &Snapshot, change: &mut Change, position: usize) {
    let step = &change.steps[position].step;
    let secret = step.operation.before().map(|body| ObjectMeta::of(&body.value).name).unwrap_or_default();
    let (mut awaits, mut notes, mut last) = (Vec::new(), Vec::new(), position);
    let users = snapshot.seen_summaries::<FederatedCluster>().filter(|(_, member)| member.secret == secret);
    let users = users.reporting(|gap| notes.push(Note::unchecked("Whether a member needs this Secret", &gap)));
    for (entry, member) in users {
        let reference = member_on(&step.connection, entry);
        match change.steps.iter().position(|own| deletion(&own.step).as_ref() == Some(&reference)) {
            Some(leaves) => last = last.max(leaves),
            None if member.terminating || deletion(step).is_none() => {}
            None => {
                let text = format!(
                    "KubeAdmiral needs this Secret to reach the member {}, and to let it leave. Delete the member \
                     instead, which takes the Secret with it.",
                    member.name
                );
                notes.push(Note::new(NoteLevel::Danger, text));
            }
        }
        awaits.push(reference);
    }
    change.steps[position].awaits.extend(awaits);
    change.steps[position].notes.extend(notes);
    change.postpone(position, last);
}

async fn await_namespace(connections: &Connections, snapshot: &Snapshot, deleted: &[Reference], planned: &mut Planned) {
    let Some(body) = planned.step.operation.body() else { return };
    let member = Cluster::from(&from_value::<FederatedCluster>(&body.value));
    let name = &member.name;
    let (namespace, found) = match namespace_in(connections, &member).await {
        Ok(answer) => answer,
        Err(cause) => {
            let text = format!(
                "Whether {name} has the namespace {SYSTEM_NAMESPACE} of an earlier join is not known. If it has, even \
                 one that is being deleted, this join fails for good. {cause}"
            );
            planned.notes.push(Note::new(NoteLevel::Unchecked, text));
            return;
        }
    };
    if let Some(found) = found.filter(|found| !found.is_deleting()) {
        let owner = snapshot.seen(CLUSTER).find(|entry| found.annotations.get(JOINED_AS) == Some(&*entry.meta.uid));
        let owner = owner.ok().flatten().map(|entry| (member_on(&planned.step.connection, entry), entry));
        let cause = match owner {
            Some((owner, entry)) if entry.meta.deleting || deleted.contains(&owner) => {
                if !planned.awaits.contains(&owner) {
                    planned.awaits.push(owner);
                }
                None
            }
            Some((_, entry)) => Some(format!("it is in this fleet already, as {}", entry.meta.name)),
            None => Some(format!("it has a namespace {SYSTEM_NAMESPACE}, as a host or another fleet's member does")),
        };
        let text = cause.map(|cause| format!("{name} will never join: {cause}."));
        planned.notes.extend(text.map(|text| Note::new(NoteLevel::Danger, text)));
    }
    planned.awaits.push(namespace);
}

/// KubeAdmiral's namespace in a member, through the first of the user's connections that can read it.
async fn namespace_in(connections: &Connections, member: &Cluster) -> Result<(Reference, Option<ObjectMeta>), String> {
    let mut cause = "None of your connections leads to it.".to_owned();
    let mut profiles = connections.profiles();
    profiles.retain(|profile| profile.problem.is_none() && is_address_of(member, &profile.address));
    for profile in profiles {
        let namespace =
            Reference { connection: profile.id, kind: NAMESPACE.into(), key: Key::named("", SYSTEM_NAMESPACE) };
        let read = async {
            connections.session(&namespace.connection).await?.connection.get(&namespace.kind, &namespace.key).await
        };
        let answer = tokio::time::timeout(MEMBER_TIMEOUT, read).await;
        cause = match answer {
            Ok(Ok(body)) => return Ok((namespace, Some(ObjectMeta::of(&body.value)))),
            Ok(Err(error)) if error.code == ErrorCode::NotFound => return Ok((namespace, None)),
            Ok(Err(error)) => error.message,
            Err(_) => return Err(format!("{} does not answer.", profile.name)),
        };
    }
    Err(cause)
}
