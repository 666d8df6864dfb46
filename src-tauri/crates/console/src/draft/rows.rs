//! The drafts' rows in the database, which another instance of the app may be writing too.

use std::collections::HashMap;
use std::sync::Arc;

use qd_model::ConnectionId;
use rusqlite::params;

use super::state::DraftId;
use crate::Result;
use crate::storage::Database;

#[derive(Clone)]
pub(super) struct Row {
    pub id: DraftId,
    pub connection: ConnectionId,
    pub updated: i64,
    pub body: Vec<u8>,
}

pub(super) struct Rows {
    database: Arc<Database>,
    /// For each draft, the row that this instance last read or wrote. A row that has changed since is another
    /// instance's work, so it is neither overwritten nor deleted.
    claimed: HashMap<DraftId, Row>,
}

impl Rows {
    pub fn new(database: Arc<Database>) -> Self {
        Self { database, claimed: HashMap::new() }
    }

    /// The rows that belong to no open draft.
    pub async fn unclaimed(&self) -> Result<Vec<Row>> {
        let read = |row: &rusqlite::Row| {
            let (id, connection, updated, body): (_, String, _, _) = row.try_into()?;
            Ok(Row { id: DraftId(id), connection: connection.into(), updated, body })
        };
        let query = "SELECT id, connection, updated, body FROM drafts";
        let mut rows: Vec<Row> = self.database.run(move |db| db.prepare(query)?.query_map([], read)?.collect()).await?;
        rows.retain(|row| !self.claimed.values().any(|own| own.id == row.id && own.body == row.body));
        Ok(rows)
    }

    pub async fn exists(&self, id: &DraftId) -> Result<bool> {
        let key = [id.0.clone()];
        self.database.run(move |db| db.prepare("SELECT 1 FROM drafts WHERE id = ?")?.exists(key)).await
    }

    pub fn claim(&mut self, draft: DraftId, row: Row) {
        self.claimed.insert(draft, row);
    }

    /// Replaces a draft's row. The new one gets another id if another instance's row has the draft's.
    pub async fn put(&mut self, mut row: Row) -> Result<()> {
        let (draft, previous) = (row.id.clone(), self.claimed.get(&row.id).cloned());
        let write = self.database.run(move |db| {
            let transaction = db.transaction()?;
            if let Some(previous) = &previous {
                delete_if_unchanged(&transaction, previous)?;
            }
            let insert = "INSERT INTO drafts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
            while transaction.execute(insert, params![row.id.0, &*row.connection, row.updated, row.body])? == 0 {
                row.id = DraftId::new();
            }
            transaction.commit().map(|()| row)
        });
        let row = write.await?;
        self.claim(draft, row);
        Ok(())
    }

    pub async fn remove(&mut self, draft: &DraftId) -> Result<()> {
        let Some(row) = self.claimed.get(draft).cloned() else { return Ok(()) };
        self.database.run(move |db| delete_if_unchanged(db, &row)).await?;
        self.claimed.remove(draft);
        Ok(())
    }
}

fn delete_if_unchanged(db: &rusqlite::Connection, row: &Row) -> rusqlite::Result<()> {
    db.execute("DELETE FROM drafts WHERE id = ? AND body = ?", params![row.id.0, row.body]).map(drop)
}
