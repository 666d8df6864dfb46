//! What the window remembers (the theme, chosen columns, the last place), and where it starts.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_model::ConnectionId;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Result;
use crate::connection::{Connections, SAMPLE};
use crate::storage::Database;
use crate::table::Table;

const STORED: &str = "window/";
const TABLE_PAGE: &str = "kind";

/// What the window needs for its first frame.
#[derive(Clone, Debug, Serialize, Type)]
pub struct Start {
    /// Named on the command line; it wins over the last place.
    pub requested: Option<ConnectionId>,
    /// Where a first run opens instead of the home page.
    pub fallback: Option<ConnectionId>,
    pub preferences: BTreeMap<String, String>,
    pub warning: Option<String>,
}

#[derive(Deserialize)]
struct LastPlace {
    connection: ConnectionId,
    page: Option<String>,
    subject: Option<String>,
}

/// The window's stored preferences.
pub struct Preferences {
    database: Arc<Database>,
    connections: Arc<Connections>,
}

impl Preferences {
    pub(crate) fn new(database: Arc<Database>, connections: Arc<Connections>) -> Self {
        Self { database, connections }
    }

    /// Starts to open the requested connection, or else the last one used, while the window still loads.
    /// It lists nothing yet: on a small machine that would delay the window's first frame.
    pub async fn connect_ahead(&self, requested: Option<ConnectionId>) {
        let connection =
            if requested.is_some() { requested } else { self.last_place().await.map(|place| place.connection) };
        if let Some(connection) = connection.filter(|connection| self.connections.profile(connection).is_ok()) {
            let connections = self.connections.clone();
            tokio::spawn(async move { connections.session(&connection).await.map(drop) });
        }
    }

    /// Starts to list the table that the window will reopen, so that its first page travels while the scripts load.
    /// A list outlives its lease by some seconds, within which the window asks for it.
    pub async fn list_ahead(&self) {
        if let Some(LastPlace { connection, page, subject: Some(kind) }) = self.last_place().await
            && page.as_deref() == Some(TABLE_PAGE)
            && let Ok(session) = self.connections.session(&connection).await
        {
            drop(session.store.lease(&Table::reads(&kind)));
        }
    }

    /// What the window needs for its first frame. `requested` is the connection named on the command line.
    pub async fn start(&self, requested: Option<ConnectionId>) -> Result<Start> {
        let damaged = self.database.damaged_file.as_ref().map(|file| file.display());
        Ok(Start {
            requested,
            fallback: self.connections.profiles().iter().all(|profile| profile.id == SAMPLE).then(|| SAMPLE.into()),
            preferences: self.database.settings(STORED).await?.into_iter().collect(),
            warning: damaged
                .map(|file| format!("The stored settings, drafts and history were damaged. They are kept in {file}.")),
        })
    }

    /// Stores one preference. The window chooses the names and the format of the values.
    pub async fn set(&self, name: &str, value: &str) -> Result<()> {
        self.database.put_setting(&format!("{STORED}{name}"), &value).await
    }

    async fn last_place(&self) -> Option<LastPlace> {
        let place = self.database.setting::<String>(&format!("{STORED}place")).await.ok()??;
        serde_json::from_str(&place).ok()
    }
}

#[cfg(test)]
mod tests {
    use crate::{Config, Console};

    #[tokio::test]
    async fn the_last_connection_is_opened_before_the_window_asks() {
        let data = tempfile::tempdir().unwrap();
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).await.unwrap();
        console
            .preferences
            .set("place", r#"{"connection":"sample","page":"kind","subject":"ConfigMap"}"#)
            .await
            .unwrap();
        console.preferences.connect_ahead(None).await;
        let opened = async {
            while console.connections.open_sessions().is_empty() {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(std::time::Duration::from_secs(60), opened).await.unwrap();
    }
}
