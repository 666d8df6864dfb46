//! The journal: every step of every change, written before it is sent.

use qd_spec::plan::{Lineage, Planned, Recorded, StepState, may_hold_secret, secret_fields};
use qd_spec::row::Link;
use qd_spec::step::{Body, Operation, Step};
use qd_spec::{ClusterIdentity, ConnectionId, Finding, Key, KindId, registry};
use rusqlite::params;
use rusqlite::types::Type as SqlType;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::ReviewId;
use super::propose::Subject;
use crate::{Console, Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct ChangeId(pub(super) String);

impl std::fmt::Display for ChangeId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum StepVerb {
    Create,
    Update,
    Delete,
    Action,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Label {
    pub verb: StepVerb,
    pub title: String,
    pub namespace: String,
    #[serde(default)]
    pub name: String,
    /// The file that the step writes, in a folder.
    #[serde(default)]
    pub file: Option<String>,
}

impl Label {
    pub fn of(planned: &Planned, file: Option<String>) -> Self {
        let Step { kind, operation, .. } = &planned.step;
        let (verb, word) = match operation {
            Operation::Create { .. } => (StepVerb::Create, "create"),
            Operation::Update { .. } => (StepVerb::Update, "update"),
            Operation::Delete { .. } => (StepVerb::Delete, "delete"),
            Operation::Action { name, .. } => (StepVerb::Action, name.as_str()),
        };
        let object = operation.body().or(operation.before()).map(|body| &body.value).or(planned.target.as_ref());
        let meta = object.map(registry::definition(kind).meta).unwrap_or_default();
        let word: String = word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
        let title = format!("{} {} {}", word.replace('-', " "), kind.name(), meta.name).trim_end().to_owned();
        Self { verb, title, namespace: meta.namespace.into(), name: meta.name.into(), file }
    }
}

/// The part of a step that lists show. It holds names and no values, and is stored plain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub connection: ConnectionId,
    /// For when the connection is no longer listed.
    pub connection_name: String,
    /// Steps of format 1 have none, and neither do those outside Kubernetes.
    #[serde(default)]
    pub cluster: Option<ClusterIdentity>,
    /// The kubeconfig user that the step was sent as.
    #[serde(default)]
    pub user: Option<String>,
    pub live: bool,
    pub kind: KindId,
    pub key: Option<Key>,
    pub uid: String,
    /// For a step that creates an object again, the uid that it had before.
    #[serde(default)]
    pub former_uid: Option<String>,
    /// Whether the step comes from applying files.
    #[serde(default)]
    pub from_files: bool,
    pub label: Label,
    pub state: StepState,
    /// Whether the step takes its object away.
    pub removes: bool,
    /// Whether someone else had taken it away already.
    #[serde(default)]
    pub was_gone: bool,
    pub job: Option<Link>,
    pub message: Option<String>,
    pub refusals: Vec<Finding>,
}

/// The part that is sealed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Bodies {
    pub step: Step,
    pub after: Option<Body>,
    /// See [`qd_connect::Outcome::receipt`].
    #[serde(default)]
    pub receipt: Option<Value>,
}

impl Bodies {
    /// It goes by contents alone: a key names a file, and `secrets/` in a path makes nothing secret.
    fn may_hold_secret(&self) -> Result<bool> {
        let Self { step, after, receipt } = self;
        let objects: Vec<_> = step.operation.before().into_iter().chain(step.operation.body()).chain(after).collect();
        let arguments = if let Operation::Action { arguments, .. } = &step.operation { Some(arguments) } else { None };
        let reversed = step.restores.as_ref().map(|restored| &restored.receipt);
        let text = encode(&(&objects, &step.manifest, arguments, receipt, reversed))?;
        Ok(may_hold_secret(&text) || objects.iter().any(|body| !secret_fields(&step.kind, &body.value).is_empty()))
    }
}

impl Console {
    pub(super) async fn open_journal(
        &self,
        id: &ChangeId,
        title: &str,
        subject: &Subject,
        steps: &[(Entry, Bodies)],
    ) -> Result<()> {
        let mut rows = Vec::new();
        for (position, (entry, bodies)) in (0_u32..).zip(steps) {
            rows.push((position, &*entry.connection, encode(entry)?, self.sealed(id, position, bodies).await?));
        }
        let (undoes, continues) = match subject {
            Subject::Intents(_) | Subject::Files(_) => (None, None),
            Subject::Undo(change) => (Some(&change.0), None),
            Subject::Continue(change) => (None, self.parts_of(change)?.into_iter().next().map(|first| first.0)),
        };
        self.database.with(|db| {
            let transaction = db.transaction()?;
            let change = params![id.0, jiff::Timestamp::now().as_second(), title, undoes, continues];
            transaction.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", change)?;
            for (position, connection, entry, bodies) in rows {
                let step = params![id.0, position, connection, entry, bodies];
                transaction.execute("INSERT INTO change_steps VALUES (?, ?, ?, ?, ?)", step)?;
            }
            transaction.commit()
        })?;
        self.changes.written.send_replace(());
        Ok(())
    }

    pub(super) async fn journal(&self, id: &ChangeId, position: u32, entry: &Entry, bodies: &Bodies) -> Result<()> {
        let row = (encode(entry)?, self.sealed(id, position, bodies).await?, &id.0, position);
        let update = "UPDATE change_steps SET entry = ?, bodies = ? WHERE change = ? AND position = ?";
        let stored = self.database.with(|db| db.execute(update, row).map(drop));
        let (mut unrecorded, step) = (self.changes.unrecorded.lock(), (id.clone(), position));
        match &stored {
            Ok(()) => unrecorded.remove(&step),
            Err(_) => unrecorded.insert(step, (entry.clone(), bodies.clone())),
        };
        self.changes.written.send_replace(());
        stored
    }

    async fn sealed(&self, id: &ChangeId, position: u32, bodies: &Bodies) -> Result<Option<Vec<u8>>> {
        let text = encode(bodies)?;
        let sealed = self.vault.seal(&text, bodies.may_hold_secret()?).await;
        if sealed.is_none() {
            self.changes.unsealed.lock().insert((id.clone(), position), text);
        }
        Ok(sealed)
    }

    /// A step that was being sent when Quarterdeck stopped reads as unknown.
    pub(super) fn entries(&self, id: &ChangeId, running: bool) -> Result<Vec<Entry>> {
        let query = "SELECT entry FROM change_steps WHERE change = ? ORDER BY position";
        let mut entries: Vec<Entry> = self
            .database
            .with(|db| db.prepare(query)?.query_map([&id.0], |row| decode(&row.get::<_, String>(0)?))?.collect())?;
        for ((_, position), (entry, _)) in self.changes.unrecorded.lock().iter().filter(|((of, _), _)| of == id) {
            entries[*position as usize] = entry.clone();
        }
        for entry in entries.iter_mut().filter(|_| !running) {
            if entry.state == StepState::Sending {
                (entry.state, entry.message) =
                    (StepState::Unknown, Some("Quarterdeck stopped before the answer came.".to_owned()));
            } else if entry.state == StepState::Waiting {
                entry.state = StepState::Pending;
            }
        }
        Ok(entries)
    }

    /// Every step that was recorded on a connection, oldest first.
    pub(super) fn entries_on(&self, connection: &ConnectionId) -> Result<Vec<(ChangeId, u32, Entry)>> {
        let query = "SELECT change, position, entry FROM change_steps WHERE connection = ? ORDER BY rowid";
        let read = |row: &rusqlite::Row| Ok((ChangeId(row.get(0)?), row.get(1)?, decode(&row.get::<_, String>(2)?)?));
        self.database.with(|db| db.prepare(query)?.query_map([&**connection], read)?.collect())
    }

    pub(super) fn lineage(&self) -> Result<Lineage> {
        let query = "SELECT entry ->> '$.uid', entry ->> '$.former_uid' FROM change_steps
                     WHERE entry ->> '$.former_uid' > '' AND entry ->> '$.uid' > ''";
        self.database.with(|db| db.prepare(query)?.query_map([], |row| <(String, String)>::try_from(row))?.collect())
    }

    /// Whether a later run could undo a reviewed change. With no keychain, one that may hold a secret is not stored.
    pub async fn would_outlast_this_run(&self, review: &ReviewId) -> Result<bool> {
        let proposal = self.proposal(review)?;
        for (planned, checked) in proposal.change.steps.iter().zip(&proposal.checks) {
            let bodies =
                Bodies { step: planned.step.clone(), after: checked.after().cloned().map(Into::into), receipt: None };
            if bodies.may_hold_secret()? {
                return Ok(self.vault.notice().await.is_none());
            }
        }
        Ok(true)
    }

    pub(super) async fn bodies(&self, id: &ChangeId, position: u32) -> Result<Bodies> {
        if let Some((_, bodies)) = self.changes.unrecorded.lock().get(&(id.clone(), position)) {
            return Ok(bodies.clone());
        }
        let query = "SELECT bodies FROM change_steps WHERE change = ? AND position = ?";
        let stored: Option<Vec<u8>> =
            self.database.with(|db| db.query_row(query, (&id.0, position), |row| row.get(0)))?;
        let text = match stored {
            Some(stored) => self.vault.open(&stored).await?,
            None => self.changes.unsealed.lock().get(&(id.clone(), position)).cloned().ok_or_else(|| {
                Error::not_found("This change may have held a secret, and with no keychain its contents were not kept.")
            })?,
        };
        decode(&text).map_err(|_| Error::failed("The stored change is damaged."))
    }

    /// The receipts of the last few deletes from a file before this change.
    async fn earlier_deletes(&self, id: &ChangeId, connection: &ConnectionId, file: &str) -> Result<Vec<Value>> {
        let query = "SELECT change, position FROM change_steps
                     WHERE connection = ?2 AND rowid < (SELECT min(rowid) FROM change_steps WHERE change = ?1)
                         AND entry ->> '$.label.file' = ?3 AND entry ->> '$.label.verb' = 'delete'
                     ORDER BY rowid DESC LIMIT 16";
        let read = |row: &rusqlite::Row| Ok((ChangeId(row.get(0)?), row.get(1)?));
        let steps: Vec<_> =
            self.database.with(|db| db.prepare(query)?.query_map([&*id.0, connection, file], read)?.collect())?;
        let mut receipts = Vec::new();
        for (change, position) in steps {
            receipts.extend(self.bodies(&change, position).await.ok().and_then(|bodies| bodies.receipt));
        }
        Ok(receipts)
    }

    pub(super) async fn recorded(&self, id: &ChangeId) -> Result<Vec<Recorded>> {
        let mut steps = Vec::new();
        for (position, Entry { state, live, key, label, was_gone, .. }) in (0..).zip(self.entries(id, false)?) {
            let Bodies { step, after, receipt } = self.bodies(id, position).await?;
            let other_receipts = match label.file.filter(|_| label.verb == StepVerb::Delete) {
                Some(file) => self.earlier_deletes(id, &step.connection, &file).await?,
                None => Vec::new(),
            };
            steps.push(Recorded { step, state, live, key, after, receipt, other_receipts, was_gone });
        }
        Ok(steps)
    }
}

fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::failed(format!("Cannot record the change: {cause}")))
}

fn decode<T: DeserializeOwned>(json: &str) -> rusqlite::Result<T> {
    serde_json::from_str(json)
        .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(0, SqlType::Text, cause.into()))
}
