//! A recorded change as History shows it.

use qd_model::{ConnectionId, Finding, Reference, catalog, timestamp};
use qd_spec::plan::StepState;
use serde::Serialize;
use specta::Type;

use super::entry::{ChangeId, Entry, StepVerb};
use super::journal::Journal;
use crate::Result;
use crate::connection::{Connections, Profile};

/// How a change stands as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ChangeState {
    Running,
    Applied,
    /// Every step went through, and at least one was left to a job.
    Accepted,
    /// Some steps were applied and others not.
    Partial,
    /// A step's answer was lost.
    Unknown,
    /// Nothing was applied.
    Failed,
    Cancelled,
}

/// One step of a recorded change.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ChangeStep {
    pub connection: ConnectionId,
    pub verb: StepVerb,
    pub title: String,
    pub namespace: String,
    /// The object's name, which the connection may have generated.
    pub name: String,
    /// The file that it wrote, in a folder.
    pub file: Option<String>,
    /// The object, where the step left one to look at.
    pub reference: Option<Reference>,
    pub state: StepState,
    pub message: Option<String>,
}

/// A recorded change.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ChangeSummary {
    pub id: ChangeId,
    pub title: String,
    pub time: String,
    pub state: ChangeState,
    pub connections: Vec<ChangedConnection>,
    pub steps: Vec<ChangeStep>,
    /// The server's findings in the saved text, for the editor to show on its fields.
    pub refusals: Vec<Finding>,
    /// Whether it has been undone.
    pub undone: bool,
    /// Whether a later change took up its remaining steps.
    pub continued: bool,
    /// Whether its connection has come to lead to another cluster since.
    pub on_other_cluster: bool,
    pub can_undo: bool,
    pub can_continue: bool,
}

/// A connection that a change writes to.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ChangedConnection {
    pub id: ConnectionId,
    pub name: String,
}

impl From<Profile> for ChangedConnection {
    fn from(Profile { id, name, .. }: Profile) -> Self {
        Self { id, name }
    }
}

/// A change's summary, and the journal entries that it was made from.
pub(super) async fn summarize(
    journal: &Journal,
    connections: &Connections,
    id: &ChangeId,
) -> Result<(ChangeSummary, Vec<Entry>)> {
    let (title, time) = journal.title_and_time(id).await?;
    let (state, entries) = state_of(journal, id).await?;
    let (mut undone, mut reversible) = (false, false);
    let parts = journal.parts_of(id).await?;
    for part in &parts {
        for undo in journal.undos_of(part).await? {
            undone |= matches!(state_of(journal, &undo).await?.0, ChangeState::Applied | ChangeState::Accepted);
        }
        reversible |= journal.entries(part, false).await?.iter().any(has_reverse);
    }
    let continued = parts.last() != Some(id);
    let open = state != ChangeState::Running && !undone && !continued;
    let unfinished = entries.iter().any(|entry| !entry.state.is_done());
    let mut changed: Vec<ChangedConnection> = Vec::new();
    for entry in &entries {
        if changed.iter().all(|known| known.id != entry.connection) {
            let name =
                connections.profile(&entry.connection).map_or_else(|_| entry.connection_name.clone(), |now| now.name);
            changed.push(ChangedConnection { id: entry.connection.clone(), name });
        }
    }
    let summary = ChangeSummary {
        id: id.clone(),
        title,
        time: timestamp(time),
        state,
        connections: changed,
        steps: entries.iter().map(step_of).collect(),
        refusals: entries.iter().flat_map(|entry| entry.refusals.clone()).collect(),
        undone,
        continued,
        on_other_cluster: entries.iter().any(|entry| {
            let now = connections.profile(&entry.connection).ok().and_then(|profile| profile.cluster);
            entry.cluster.iter().zip(&now).any(|(then, now)| !then.is_same(now))
        }),
        can_undo: open && reversible,
        can_continue: open && unfinished,
    };
    Ok((summary, entries))
}

async fn state_of(journal: &Journal, id: &ChangeId) -> Result<(ChangeState, Vec<Entry>)> {
    let running = journal.running.contains(id);
    let entries = journal.entries(id, running).await?;
    let any = |state: StepState| entries.iter().any(|entry| entry.state == state);
    let done = entries.iter().filter(|entry| entry.state.is_done()).count();
    let state = match done {
        _ if running => ChangeState::Running,
        _ if any(StepState::Unknown) => ChangeState::Unknown,
        _ if entries.iter().any(|entry| entry.is_partial) => ChangeState::Partial,
        0 if any(StepState::Failed) => ChangeState::Failed,
        0 => ChangeState::Cancelled,
        _ if done < entries.len() => ChangeState::Partial,
        _ if any(StepState::Accepted) => ChangeState::Accepted,
        _ => ChangeState::Applied,
    };
    Ok((state, entries))
}

fn step_of(entry: &Entry) -> ChangeStep {
    let key = entry.key.clone().filter(|_| !(entry.removes && entry.state.is_done()));
    ChangeStep {
        connection: entry.connection.clone(),
        verb: entry.label.verb,
        title: entry.label.title.clone(),
        namespace: entry.namespace().to_owned(),
        name: entry.label.name.clone(),
        file: entry.label.file.clone(),
        reference: key.map(|key| Reference { connection: entry.connection.clone(), kind: entry.kind.clone(), key }),
        state: entry.state,
        message: entry.message.clone(),
    }
}

/// Whether Undo can take a step back.
fn has_reverse(entry: &Entry) -> bool {
    let is_final = match entry.label.verb {
        StepVerb::Action => !entry.has_receipt,
        StepVerb::Create => entry.live && !catalog::is_deletable(&entry.kind),
        StepVerb::Update => entry.live && entry.lets_go,
        StepVerb::Delete => false,
    };
    entry.state.may_have_happened() && !entry.was_gone && !is_final
}
