//! How long history is kept.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::ChangeId;
use crate::{Console, Error, Result};

const SETTING: &str = "history/retention";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Retention {
    /// `None` keeps history for ever.
    pub days: Option<u32>,
}

impl Default for Retention {
    fn default() -> Self {
        Self { days: Some(90) }
    }
}

impl Console {
    pub fn retention(&self) -> Result<Retention> {
        Ok(self.database.setting(SETTING)?.unwrap_or_default())
    }

    /// Deletes what is older at once.
    pub fn set_retention(&self, retention: Retention) -> Result<()> {
        if retention.days == Some(0) {
            return Err(Error::invalid("History must be kept for at least a day."));
        }
        self.database.put_setting(SETTING, &retention)?;
        self.expire_history()
    }

    /// The changes that this retention would delete now. A change stays as long as one that continued it does.
    pub fn expired_changes(&self, retention: Retention) -> Result<Vec<ChangeId>> {
        let Some(days) = retention.days else { return Ok(Vec::new()) };
        let oldest_kept = jiff::Timestamp::now().as_second() - i64::from(days) * 24 * 60 * 60;
        let query = "SELECT id FROM changes
                     WHERE coalesce(continues, id) NOT IN (SELECT coalesce(continues, id) FROM changes WHERE time >= ?)";
        let mut expired = self.change_ids(query, [oldest_kept])?;
        expired.retain(|id| !self.is_running(id));
        Ok(expired)
    }

    /// A full disk is no reason to keep the app from starting, or a change from being applied.
    pub(crate) fn expire_history_if_possible(&self) {
        if let Err(cause) = self.expire_history() {
            tracing::warn!(%cause, "old history was not deleted");
        }
    }

    fn expire_history(&self) -> Result<()> {
        let expired = self.expired_changes(self.retention()?)?;
        if expired.is_empty() {
            return Ok(());
        }
        self.database.with(|db| {
            let transaction = db.transaction()?;
            for ChangeId(id) in &expired {
                transaction.execute("UPDATE changes SET undoes = NULL WHERE undoes = ?", [id])?;
                transaction.execute("UPDATE changes SET continues = NULL WHERE continues = ?", [id])?;
                transaction.execute("DELETE FROM change_steps WHERE change = ?", [id])?;
                transaction.execute("DELETE FROM changes WHERE id = ?", [id])?;
            }
            transaction.commit()
        })?;
        self.changes.written.send_replace(());
        Ok(())
    }
}
