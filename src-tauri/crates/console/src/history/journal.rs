//! The journal: every step of every change, written before it is sent. All of history's SQL is here.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use qd_kinds::registry;
use qd_model::{ClusterIdentity, ConnectionId};
use qd_spec::plan::{Lineage, Recorded, StepState};
use rusqlite::{OptionalExtension, Params, Row, params};
use serde_json::Value;
use tokio::sync::watch;

use super::entry::{Bodies, ChangeId, Entry, StepVerb, decode, encode};
use super::retention::Retention;
use super::running::RunningChanges;
use crate::storage::{Database, Vault};
use crate::{Error, Result};

const RETENTION_SETTING: &str = "history/retention";

/// A change, and the position of one of its steps.
type StepId = (ChangeId, u32);

/// Whether a step was sent to the connection `?1`, or to the cluster of uid `?2`, server `?3` and authority `?4`. The
/// conditions on the cluster are those of `ClusterIdentity::is_same`.
macro_rules! step_is_on {
    () => {
        "connection = ?1 OR entry ->> '$.cluster.uid' = ?2
         OR (entry ->> '$.cluster.server' = ?3 AND entry ->> '$.cluster.authority' = ?4
             AND (?2 IS NULL OR entry ->> '$.cluster.uid' IS NULL))"
    };
}

/// A step, with the title and the time of its change.
pub(crate) struct PastStep {
    pub change: ChangeId,
    pub position: u32,
    pub title: String,
    pub time: i64,
    pub entry: Entry,
}

/// How a change relates to an earlier one.
pub(crate) enum Origin<'a> {
    New,
    Undoes(&'a ChangeId),
    Continues(&'a ChangeId),
}

/// The record of changes, which the change pipeline writes and History reads.
pub(crate) struct Journal {
    database: Arc<Database>,
    vault: Arc<Vault>,
    pub running: RunningChanges,
    /// The true state of the steps whose latest write to the database failed.
    unrecorded: Mutex<HashMap<StepId, (Entry, Bodies)>>,
    /// Step bodies that may hold a secret, where there is no keychain to seal them.
    unsealed: Mutex<HashMap<StepId, String>>,
    /// Notified whenever the journal changes.
    pub(super) changed: watch::Sender<()>,
}

impl Journal {
    pub fn new(data_dir: &Path, database: Arc<Database>, vault: Arc<Vault>) -> Self {
        let changed = watch::Sender::new(());
        let running = RunningChanges::new(data_dir.join("running"), changed.clone());
        Self { database, vault, running, unrecorded: Mutex::default(), unsealed: Mutex::default(), changed }
    }

    /// Records a change with all its steps, in one transaction.
    pub async fn insert(
        &self,
        id: &ChangeId,
        title: &str,
        origin: Origin<'_>,
        steps: &[(Entry, Bodies)],
    ) -> Result<()> {
        let mut rows = Vec::new();
        for (position, (entry, bodies)) in (0_u32..).zip(steps) {
            rows.push((position, entry.connection.clone(), encode(entry)?, self.seal(id, position, bodies).await?));
        }
        let (undoes, continues) = match origin {
            Origin::New => (None, None),
            Origin::Undoes(change) => (Some(change.0.clone()), None),
            Origin::Continues(change) => (None, self.parts_of(change).await?.into_iter().next().map(|first| first.0)),
        };
        let (id, title) = (id.0.clone(), title.to_owned());
        let insert = self.database.run(move |db| {
            let transaction = db.transaction()?;
            let change = params![id, jiff::Timestamp::now().as_second(), title, undoes, continues];
            transaction.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", change)?;
            for (position, connection, entry, bodies) in rows {
                let step = params![id, position, &*connection, entry, bodies];
                transaction.execute("INSERT INTO change_steps VALUES (?, ?, ?, ?, ?)", step)?;
            }
            transaction.commit()
        });
        insert.await?;
        self.changed.send_replace(());
        Ok(())
    }

    /// Records a step's new state. If the database fails, the state is still kept in memory.
    pub async fn update(&self, id: &ChangeId, position: u32, entry: &Entry, bodies: &Bodies) -> Result<()> {
        let row = (encode(entry)?, self.seal(id, position, bodies).await?, id.0.clone(), position);
        let update = "UPDATE change_steps SET entry = ?, bodies = ? WHERE change = ? AND position = ?";
        let stored = self.database.run(move |db| db.execute(update, row).map(drop)).await;
        let (mut unrecorded, step) = (self.unrecorded.lock(), (id.clone(), position));
        match &stored {
            Ok(()) => unrecorded.remove(&step),
            Err(_) => unrecorded.insert(step, (entry.clone(), bodies.clone())),
        };
        self.changed.send_replace(());
        stored
    }

    /// Whether these bodies would be written to disk. Without a keychain, those that may hold a secret are not.
    pub async fn would_store(&self, bodies: &Bodies) -> Result<bool> {
        Ok(!bodies.may_hold_secret()? || self.vault.notice().await.is_none())
    }

    /// A change's title, and when it was made in seconds since 1970.
    pub async fn title_and_time(&self, id: &ChangeId) -> Result<(String, i64)> {
        let (query, key) = ("SELECT title, time FROM changes WHERE id = ?", [id.0.clone()]);
        let found = self.database.run(move |db| db.query_row(query, key, |row| row.try_into()).optional()).await?;
        found.ok_or_else(|| Error::not_found("This change is not in the history."))
    }

    /// A change's steps. Unless it is `running`, a step that was being sent has an unknown outcome.
    pub async fn entries(&self, id: &ChangeId, running: bool) -> Result<Vec<Entry>> {
        let query = "SELECT entry FROM change_steps WHERE change = ? ORDER BY position";
        let mut entries: Vec<Entry> =
            self.select(query, [id.0.clone()], |row| decode(&row.get::<_, String>(0)?)).await?;
        for ((_, position), (entry, _)) in self.unrecorded.lock().iter().filter(|((of, _), _)| of == id) {
            // The change may have been inserted after the query ran.
            if let Some(stored) = entries.get_mut(*position as usize) {
                *stored = entry.clone();
            }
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
    pub async fn entries_on(&self, connection: &ConnectionId) -> Result<Vec<(ChangeId, u32, Entry)>> {
        let query = "SELECT change, position, entry FROM change_steps WHERE connection = ? ORDER BY rowid";
        let read = |row: &Row| Ok((ChangeId(row.get(0)?), row.get(1)?, decode(&row.get::<_, String>(2)?)?));
        self.select(query, [connection.to_string()], read).await
    }

    /// The former uid of each object that an undo has created again.
    pub async fn lineage(&self) -> Result<Lineage> {
        let query = "SELECT entry ->> '$.uid', entry ->> '$.former_uid' FROM change_steps
                     WHERE entry ->> '$.former_uid' > '' AND entry ->> '$.uid' > ''";
        Ok(self.select(query, (), |row| <(String, String)>::try_from(row)).await?.into_iter().collect())
    }

    pub async fn bodies(&self, id: &ChangeId, position: u32) -> Result<Bodies> {
        if let Some((_, bodies)) = self.unrecorded.lock().get(&(id.clone(), position)) {
            return Ok(bodies.clone());
        }
        let (query, key) =
            ("SELECT bodies FROM change_steps WHERE change = ? AND position = ?", (id.0.clone(), position));
        let stored: Option<Vec<u8>> = self.database.run(move |db| db.query_row(query, key, |row| row.get(0))).await?;
        let text = match stored {
            Some(stored) => self.vault.open(&stored).await?,
            None => self.unsealed.lock().get(&(id.clone(), position)).cloned().ok_or_else(|| {
                Error::not_found("This change may have held a secret, and with no keychain its contents were not kept.")
            })?,
        };
        // The parser's message is left out, because it could quote a secret.
        decode(&text).map_err(|_| Error::failed("The stored change is damaged."))
    }

    /// A change's steps as the planner needs them, to undo or continue it.
    pub async fn recorded(&self, id: &ChangeId) -> Result<Vec<Recorded>> {
        let mut steps = Vec::new();
        for (position, Entry { state, live, key, label, was_gone, .. }) in (0..).zip(self.entries(id, false).await?) {
            let Bodies { step, after, receipt } = self.bodies(id, position).await?;
            let other_receipts = match label.file.filter(|_| label.verb == StepVerb::Delete) {
                Some(file) => self.earlier_deletes(id, &step.connection, file).await?,
                None => Vec::new(),
            };
            steps.push(Recorded {
                kind: registry::kind(&step.kind),
                step,
                state,
                live,
                key,
                after,
                receipt,
                other_receipts,
                was_gone,
            });
        }
        Ok(steps)
    }

    /// A change that stopped and those that continued it, oldest first. They are undone as one.
    pub async fn parts_of(&self, id: &ChangeId) -> Result<Vec<ChangeId>> {
        let query = "WITH first (id) AS (SELECT coalesce(continues, id) FROM changes WHERE id = ?)
                     SELECT id FROM changes WHERE id IN first OR continues IN first ORDER BY rowid";
        self.select_ids(query, [id.0.clone()]).await
    }

    pub(super) async fn undos_of(&self, id: &ChangeId) -> Result<Vec<ChangeId>> {
        self.select_ids("SELECT id FROM changes WHERE undoes = ?", [id.0.clone()]).await
    }

    pub(super) async fn ids_starting_with(&self, prefix: &str) -> Result<Vec<ChangeId>> {
        self.select_ids("SELECT id FROM changes WHERE ?1 != '' AND instr(id, ?1) = 1", [prefix.to_owned()]).await
    }

    /// The latest changes on this connection or on `cluster`, newest first. With no connection, those on any.
    pub(super) async fn latest(
        &self,
        connection: Option<&ConnectionId>,
        cluster: ClusterIdentity,
        limit: u32,
    ) -> Result<Vec<ChangeId>> {
        let query = concat!(
            "SELECT id FROM changes WHERE ?1 IS NULL OR id IN (SELECT change FROM change_steps WHERE ",
            step_is_on!(),
            ") ORDER BY rowid DESC LIMIT ?5"
        );
        let connection = connection.map(ToString::to_string);
        self.select_ids(query, (connection, cluster.uid, cluster.server, cluster.authority, limit)).await
    }

    /// The latest steps on this connection or on `cluster`, newest first.
    pub(super) async fn latest_steps(
        &self,
        connection: &ConnectionId,
        cluster: ClusterIdentity,
        limit: u32,
    ) -> Result<Vec<PastStep>> {
        let query = concat!(
            "SELECT change, position, title, time, entry FROM change_steps JOIN changes ON change = id WHERE ",
            step_is_on!(),
            " ORDER BY change_steps.rowid DESC LIMIT ?5"
        );
        let read = |row: &Row| {
            let (change, position, title, time) = (ChangeId(row.get(0)?), row.get(1)?, row.get(2)?, row.get(3)?);
            Ok(PastStep { change, position, title, time, entry: decode(&row.get::<_, String>(4)?)? })
        };
        self.select(query, (connection.to_string(), cluster.uid, cluster.server, cluster.authority, limit), read).await
    }

    pub(super) async fn retention(&self) -> Result<Retention> {
        Ok(self.database.setting(RETENTION_SETTING).await?.unwrap_or_default())
    }

    pub(super) async fn set_retention(&self, retention: Retention) -> Result<()> {
        self.database.put_setting(RETENTION_SETTING, &retention).await?;
        self.expire().await
    }

    /// The changes that this retention would delete now. A change is kept as long as one that continued it is.
    pub(super) async fn expired(&self, retention: Retention) -> Result<Vec<ChangeId>> {
        let Some(days) = retention.days else { return Ok(Vec::new()) };
        let oldest_kept = jiff::Timestamp::now().as_second() - i64::from(days) * 24 * 60 * 60;
        let query = "SELECT id FROM changes WHERE coalesce(continues, id) NOT IN
                     (SELECT coalesce(continues, id) FROM changes WHERE time >= ?)";
        let mut expired = self.select_ids(query, [oldest_kept]).await?;
        expired.retain(|id| !self.running.contains(id));
        Ok(expired)
    }

    /// Deletes expired changes. A failure is only logged, so that a full disk does not stop the app or a change.
    pub async fn try_expire(&self) {
        if let Err(cause) = self.expire().await {
            tracing::warn!(%cause, "old history was not deleted");
        }
    }

    async fn expire(&self) -> Result<()> {
        let expired = self.expired(self.retention().await?).await?;
        if expired.is_empty() {
            return Ok(());
        }
        let delete = self.database.run(move |db| {
            let transaction = db.transaction()?;
            for ChangeId(id) in &expired {
                transaction.execute("UPDATE changes SET undoes = NULL WHERE undoes = ?", [id])?;
                transaction.execute("UPDATE changes SET continues = NULL WHERE continues = ?", [id])?;
                transaction.execute("DELETE FROM change_steps WHERE change = ?", [id])?;
                transaction.execute("DELETE FROM changes WHERE id = ?", [id])?;
            }
            transaction.commit()
        });
        delete.await?;
        self.changed.send_replace(());
        Ok(())
    }

    /// The bytes to store, or `None` if the bodies must stay in memory.
    async fn seal(&self, id: &ChangeId, position: u32, bodies: &Bodies) -> Result<Option<Vec<u8>>> {
        let text = encode(bodies)?;
        let sealed = self.vault.seal(&text, bodies.may_hold_secret()?).await;
        if sealed.is_none() {
            self.unsealed.lock().insert((id.clone(), position), text);
        }
        Ok(sealed)
    }

    /// The receipts of the last few deletes from a file before this change.
    async fn earlier_deletes(&self, id: &ChangeId, connection: &ConnectionId, file: String) -> Result<Vec<Value>> {
        let query = "SELECT change, position FROM change_steps
                     WHERE connection = ?2 AND rowid < (SELECT min(rowid) FROM change_steps WHERE change = ?1)
                       AND entry ->> '$.label.file' = ?3 AND entry ->> '$.label.verb' = 'delete'
                     ORDER BY rowid DESC LIMIT 16";
        let read = |row: &Row| Ok((ChangeId(row.get(0)?), row.get(1)?));
        let mut receipts = Vec::new();
        for (change, position) in self.select(query, [id.0.clone(), connection.to_string(), file], read).await? {
            receipts.extend(self.bodies(&change, position).await.ok().and_then(|bodies| bodies.receipt));
        }
        Ok(receipts)
    }

    async fn select_ids(&self, query: &'static str, parameters: impl Params + Send + 'static) -> Result<Vec<ChangeId>> {
        self.select(query, parameters, |row| row.get(0).map(ChangeId)).await
    }

    async fn select<T: Send + 'static>(
        &self,
        query: &'static str,
        parameters: impl Params + Send + 'static,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.database.run(move |db| db.prepare(query)?.query_map(parameters, read)?.collect()).await
    }
}
