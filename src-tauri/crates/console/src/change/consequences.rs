//! What a change leads to beyond its own objects: what would run, what would break, and who gains or loses.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::join_all;
use qd_connect::Capability;
use qd_model::fate::{CLUSTER, FATE_CLUSTER};
use qd_model::step::Operation;
use qd_model::{ConnectionId, Note, Object};
use qd_policy::ObjectChange;
use qd_policy::admission::Waiver;
use qd_spec::plan::Planned;

use super::check::DryRun;
use super::disruption;
use super::member_fits;
use super::previews::Previews;
use super::trial_pod;
use crate::connection::{Connections, Session};
use crate::{Result, blocking, checks};

/// A note, and the position of the step that it is about.
type StepNote = (usize, Note);

/// What follows from a change.
pub(super) struct Consequences {
    /// The notes of each step.
    pub notes: Vec<Vec<Note>>,
    /// One for each connection.
    pub previews: Vec<Previews>,
}

/// A list that cannot be read in time gives a note that says so.
pub(super) async fn assess(connections: &Connections, steps: &[Planned], checks: &[DryRun]) -> Result<Consequences> {
    let mut sessions = Vec::new();
    for id in steps.iter().map(|planned| &planned.step.connection).collect::<BTreeSet<_>>() {
        sessions.push(connections.session(id).await?);
    }
    let mut notes = vec![Vec::new(); steps.len()];
    let found = join_all(sessions.iter().map(|session| on_connection(connections, session, steps, checks))).await;
    let (found, previews): (Vec<_>, _) = found.into_iter().unzip();
    for (position, note) in found.into_iter().flatten() {
        if !notes[position].contains(&note) {
            notes[position].push(note);
        }
    }
    Ok(Consequences { notes, previews })
}

/// The object that a step writes. The server's answer to the dry run is preferred, since it has the defaults and
/// whatever a webhook adds.
pub(super) fn object_change(Planned { step, .. }: &Planned, checked: &DryRun) -> Option<ObjectChange> {
    let object = |value: &serde_json::Value| Object::named(step.kind.clone(), value.clone());
    let after = step.operation.body().map(|body| {
        let mut after = object(checked.after().unwrap_or(&body.value));
        // A new claim's first status is Pending, which says nothing of whether it will be bound.
        if let (Some(fields), None) = (after.value.as_object_mut(), body.value.get("status"))
            && step.operation.before().is_none()
        {
            fields.shift_remove("status");
        }
        after
    });
    let change = ObjectChange::new(step.operation.before().map(|body| object(&body.value)), after)?;
    Some(ObjectChange { keeps_dependents: matches!(step.operation, Operation::Delete { orphan: true, .. }), ..change })
}

async fn on_connection(
    connections: &Connections,
    session: &Arc<Session>,
    steps: &[Planned],
    checks: &[DryRun],
) -> (Vec<StepNote>, Previews) {
    let own = steps.iter().zip(checks).enumerate().filter(|(_, (planned, _))| planned.step.connection == session.id);
    let writes: Vec<_> =
        own.filter_map(|(position, (planned, checked))| Some((position, object_change(planned, checked)?))).collect();
    // A party may run on another connection's cluster.
    let has_party = writes.iter().any(|(_, change)| [CLUSTER, FATE_CLUSTER].contains(&&*change.kind));
    let all = steps.iter().zip(checks).filter(|_| has_party);
    let beside: Vec<_> = all
        .filter_map(|(planned, checked)| Some((&planned.step.connection, object_change(planned, checked)?)))
        .collect();
    let (policies, placed, (trials, waivers), nodes, resizes, (in_members, members)) = tokio::join!(
        of_policies(session, &writes),
        of_placement(session, &writes, &beside, &[]),
        trial_pod::assess(connections, session, &writes, checks),
        disruption::of_nodes(session, steps, &writes),
        super::resize::assess(session, &writes),
        member_fits::assess(connections, session, &writes),
    );
    // The server's answer to a trial pod outranks our model of admission.
    let (placement, previews) =
        if waivers.is_empty() { placed } else { of_placement(session, &writes, &beside, &waivers).await };
    ([trials, placement, in_members, nodes, resizes, policies].concat(), Previews { members, ..previews })
}

async fn of_placement(
    session: &Arc<Session>,
    writes: &[(usize, ObjectChange)],
    all: &[(&ConnectionId, ObjectChange)],
    waivers: &[Waiver],
) -> (Vec<StepNote>, Previews) {
    let changes: Vec<_> = writes.iter().map(|(_, change)| change.clone()).collect();
    let previews = Previews::new(session, &changes, all, waivers).await;
    let notes = previews.notes(&changes, session.can(Capability::Live));
    (notes.into_iter().map(|(position, note)| (writes[position].0, note)).collect(), previews)
}

async fn of_policies(session: &Session, writes: &[(usize, ObjectChange)]) -> Vec<StepNote> {
    let site = session.site();
    if !site.has_policies() {
        return Vec::new();
    }
    let changes: Vec<_> = writes.iter().map(|(_, change)| change.clone()).collect();
    let (snapshot, live) = (session.snapshot(&checks::queries(&changes)).await, session.can(Capability::Live));
    let found = blocking::run(move || checks::consequences(&snapshot, changes, live)).await;
    found.into_iter().map(|consequence| (writes[consequence.change].0, consequence.note)).collect()
}
