//! History: the journal as the user reads it.

use std::sync::Arc;
use std::time::Duration;

use qd_spec::plan::StepState;
use qd_spec::row::timestamp;
use qd_spec::{ConnectionId, Finding, Reference};
use rusqlite::OptionalExtension;
use serde::Serialize;
use specta::Type;

use super::journal::Entry;
use super::{ChangeId, ChangedConnection, StepDiff, StepVerb};
use crate::{Console, Error, Result, ViewId};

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

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ChangeStep {
    pub connection: ConnectionId,
    pub verb: StepVerb,
    pub title: String,
    pub namespace: String,
    /// As the connection gave it, where it made one up.
    pub name: String,
    /// The file that it wrote, in a folder.
    pub file: Option<String>,
    /// The object, where the step left one to look at.
    pub reference: Option<Reference>,
    pub state: StepState,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ChangeSummary {
    pub id: ChangeId,
    pub title: String,
    pub time: String,
    pub state: ChangeState,
    pub connections: Vec<ChangedConnection>,
    pub steps: Vec<ChangeStep>,
    /// What the server held against the saved text, for the editor to show on its fields.
    pub refusals: Vec<Finding>,
    /// Whether its reverse has been applied.
    pub undone: bool,
    /// Whether a later change took up its remaining steps.
    pub continued: bool,
    /// Whether its connection has come to lead to another cluster since.
    pub on_other_cluster: bool,
    pub can_undo: bool,
    pub can_continue: bool,
}

impl Console {
    /// The latest changes that touched the connection or its cluster, or any, newest first.
    pub fn history(&self, connection: Option<&ConnectionId>, limit: u32) -> Result<Vec<ChangeSummary>> {
        // The conditions on the cluster are those of `ClusterIdentity::is_same`.
        let query = "SELECT id FROM changes
                     WHERE ?1 IS NULL OR id IN (
                         SELECT change FROM change_steps
                         WHERE connection = ?1
                             OR entry ->> '$.cluster.uid' = ?2
                             OR (entry ->> '$.cluster.server' = ?3 AND entry ->> '$.cluster.authority' = ?4
                                 AND (?2 IS NULL OR entry ->> '$.cluster.uid' IS NULL)))
                     ORDER BY rowid DESC LIMIT ?5";
        let cluster = connection.and_then(|id| self.profile(id).ok()?.cluster).unwrap_or_default();
        let parameters = (connection.map(|id| &**id), cluster.uid, cluster.server, cluster.authority, limit);
        self.change_ids(query, parameters)?.iter().map(|id| self.change(id)).collect()
    }

    /// The change with this id, or the only one whose id starts so.
    pub fn change_called(&self, start: &str) -> Result<ChangeId> {
        let found = self.change_ids("SELECT id FROM changes WHERE ?1 != '' AND instr(id, ?1) = 1", [start])?;
        match <[ChangeId; 1]>::try_from(found) {
            Ok([only]) => Ok(only),
            Err(found) if found.is_empty() => {
                Err(Error::not_found(format!("History holds no change with the id {start}.")))
            }
            Err(_) => Err(Error::invalid(format!("The ids of several changes start with {start}. Give more of it."))),
        }
    }

    pub fn watch_history(
        self: &Arc<Self>,
        connection: Option<ConnectionId>,
        limit: u32,
        sink: impl Fn(Vec<ChangeSummary>) + Send + 'static,
    ) -> Result<ViewId> {
        let (console, mut written) = (self.clone(), self.changes.written.subscribe());
        sink(self.history(connection.as_ref(), limit)?);
        Ok(self.start_view(None, async move {
            while written.changed().await.is_ok() {
                match console.history(connection.as_ref(), limit) {
                    Ok(changes) => sink(changes),
                    Err(cause) => tracing::warn!(%cause, "history could not be read"),
                }
                tokio::time::sleep(super::progress::BATCH).await;
            }
        }))
    }

    pub fn change(&self, id: &ChangeId) -> Result<ChangeSummary> {
        self.change_with_entries(id).map(|(summary, _)| summary)
    }

    pub(super) fn change_with_entries(&self, id: &ChangeId) -> Result<(ChangeSummary, Vec<Entry>)> {
        let query = "SELECT title, time FROM changes WHERE id = ?";
        let found = self.database.with(|db| db.query_row(query, [&id.0], |row| row.try_into()).optional())?;
        let (title, time): (String, i64) =
            found.ok_or_else(|| Error::not_found("This change is not in the history."))?;
        let (state, entries) = self.state_of(id)?;
        let (mut undone, mut reversible) = (false, false);
        let parts = self.parts_of(id)?;
        for part in &parts {
            for undoing in self.change_ids("SELECT id FROM changes WHERE undoes = ?", [&part.0])? {
                undone |= matches!(self.state_of(&undoing)?.0, ChangeState::Applied | ChangeState::Accepted);
            }
            let has_reverse = |entry: &Entry| {
                entry.state.may_have_happened() && !entry.was_gone && entry.label.verb != StepVerb::Action
            };
            reversible |= self.entries(part, false)?.iter().any(has_reverse);
        }
        let continued = parts.last() != Some(id);
        let open = state != ChangeState::Running && !undone && !continued;
        let unfinished = entries.iter().any(|entry| !entry.state.is_done());

        let mut connections: Vec<ChangedConnection> = Vec::new();
        for entry in &entries {
            if connections.iter().all(|known| known.id != entry.connection) {
                connections.push(self.badge(entry));
            }
        }
        let summary = ChangeSummary {
            id: id.clone(),
            title,
            time: timestamp(time),
            state,
            connections,
            steps: entries.iter().map(step_of).collect(),
            refusals: entries.iter().flat_map(|entry| entry.refusals.clone()).collect(),
            undone,
            continued,
            on_other_cluster: entries.iter().any(|entry| {
                let now = self.profile(&entry.connection).ok().and_then(|profile| profile.cluster);
                entry.cluster.iter().zip(&now).any(|(then, now)| !then.is_same(now))
            }),
            can_undo: open && reversible,
            can_continue: open && unfinished,
        };
        Ok((summary, entries))
    }

    /// The object before and after one step of a change.
    pub async fn change_diff(&self, id: &ChangeId, position: u32) -> Result<StepDiff> {
        let entry = self.entries(id, false)?.into_iter().nth(position as usize);
        let entry = entry.ok_or_else(|| Error::not_found("This step is not in the history."))?;
        let bodies = self.bodies(id, position).await?;
        let answer = bodies.after.as_ref().filter(|_| entry.state == StepState::Applied);
        Ok(StepDiff::new(&bodies.step, answer.map(|body| &body.value), entry.live))
    }

    /// The change, once it has stopped.
    pub async fn settled(&self, id: &ChangeId) -> Result<ChangeSummary> {
        let mut written = self.changes.written.subscribe();
        while self.is_running(id) {
            // Another instance does not say when it is done.
            tokio::time::timeout(Duration::from_secs(1), written.changed()).await.ok();
        }
        self.change(id)
    }

    pub(super) fn finished(&self, id: &ChangeId) -> Result<ChangeSummary> {
        if self.is_running(id) {
            return Err(Error::invalid("This change is still being applied. Cancel it, or wait for it to finish."));
        }
        self.change(id)
    }

    /// A change that stopped and those that continued it, oldest first. They are undone as one.
    pub(super) fn parts_of(&self, id: &ChangeId) -> Result<Vec<ChangeId>> {
        let query = "WITH first (id) AS (SELECT coalesce(continues, id) FROM changes WHERE id = ?)
                     SELECT id FROM changes WHERE id IN first OR continues IN first ORDER BY rowid";
        self.change_ids(query, [&id.0])
    }

    fn state_of(&self, id: &ChangeId) -> Result<(ChangeState, Vec<Entry>)> {
        let running = self.is_running(id);
        let entries = self.entries(id, running)?;
        let any = |state: StepState| entries.iter().any(|entry| entry.state == state);
        let done = entries.iter().filter(|entry| entry.state.is_done()).count();
        let state = match done {
            _ if running => ChangeState::Running,
            _ if any(StepState::Unknown) => ChangeState::Unknown,
            0 if any(StepState::Failed) => ChangeState::Failed,
            0 => ChangeState::Cancelled,
            _ if done < entries.len() => ChangeState::Partial,
            _ if any(StepState::Accepted) => ChangeState::Accepted,
            _ => ChangeState::Applied,
        };
        Ok((state, entries))
    }

    fn badge(&self, entry: &Entry) -> ChangedConnection {
        self.profile(&entry.connection)
            .map(Into::into)
            .unwrap_or_else(|_| ChangedConnection { id: entry.connection.clone(), name: entry.connection_name.clone() })
    }

    pub(super) fn change_ids(&self, query: &str, parameters: impl rusqlite::Params) -> Result<Vec<ChangeId>> {
        self.database.with(|db| db.prepare(query)?.query_map(parameters, |row| row.get(0).map(ChangeId))?.collect())
    }
}

fn step_of(entry: &Entry) -> ChangeStep {
    let key = entry.key.clone().filter(|_| !(entry.removes && entry.state.is_done()));
    ChangeStep {
        connection: entry.connection.clone(),
        verb: entry.label.verb,
        title: entry.label.title.clone(),
        namespace: entry.label.namespace.clone(),
        name: entry.label.name.clone(),
        file: entry.label.file.clone(),
        reference: key.map(|key| Reference { connection: entry.connection.clone(), kind: entry.kind.clone(), key }),
        state: entry.state,
        message: entry.message.clone(),
    }
}
