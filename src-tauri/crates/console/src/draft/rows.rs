//! The drafts' rows in the database, which another instance of the app may be writing too.

use std::collections::HashMap;

use qd_spec::ConnectionId;
use rusqlite::params;

use super::DraftId;
use crate::Result;
use crate::storage::Database;

pub(super) struct Row {
    pub id: DraftId,
    pub connection: ConnectionId,
    pub updated: i64,
    pub body: Vec<u8>,
}

/// For each draft, the row that this instance last read or wrote. One that has changed since is another instance's
/// work, so it is neither overwritten nor deleted.
#[derive(Default)]
pub(super) struct Rows(HashMap<DraftId, Row>);

impl Rows {
    /// The rows that are no draft's yet.
    pub fn unclaimed(&self, database: &Database) -> Result<Vec<Row>> {
        let read = |row: &rusqlite::Row| {
            let (id, connection, updated, body): (_, String, _, _) = row.try_into()?;
            Ok(Row { id: DraftId(id), connection: connection.into(), updated, body })
        };
        let query = "SELECT id, connection, updated, body FROM drafts";
        let mut rows: Vec<Row> = database.with(|db| db.prepare(query)?.query_map([], read)?.collect())?;
        rows.retain(|row| !self.0.values().any(|own| own.id == row.id && own.body == row.body));
        Ok(rows)
    }

    pub fn claim(&mut self, draft: DraftId, row: Row) {
        self.0.insert(draft, row);
    }

    /// `row` keeps its id unless another instance's text has it.
    pub fn put(&mut self, database: &Database, mut row: Row) -> Result<()> {
        let draft = row.id.clone();
        database.with(|db| {
            let transaction = db.transaction()?;
            self.delete(&transaction, &draft)?;
            let insert = "INSERT INTO drafts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
            while transaction.execute(insert, params![row.id.0, &*row.connection, row.updated, row.body])? == 0 {
                row.id = DraftId::fresh();
            }
            transaction.commit()
        })?;
        self.claim(draft, row);
        Ok(())
    }

    pub fn remove(&mut self, database: &Database, draft: &DraftId) -> Result<()> {
        database.with(|db| self.delete(db, draft))?;
        self.0.remove(draft);
        Ok(())
    }

    fn delete(&self, db: &rusqlite::Connection, draft: &DraftId) -> rusqlite::Result<()> {
        let Some(Row { id, body, .. }) = self.0.get(draft) else { return Ok(()) };
        db.execute("DELETE FROM drafts WHERE id = ? AND body = ?", params![id.0, body]).map(drop)
    }
}
