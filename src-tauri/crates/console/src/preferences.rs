//! What the window remembers (the theme, chosen columns, the last place), and where it starts.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_spec::ConnectionId;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::sample::SAMPLE;
use crate::table::Table;
use crate::{Console, Result};

const STORED: &str = "window/";

#[derive(Clone, Debug, Serialize, Type)]
pub struct Start {
    /// Named on the command line; it wins over the last place.
    pub requested: Option<ConnectionId>,
    /// Where a first run opens instead of the home page.
    pub fallback: Option<ConnectionId>,
    pub preferences: BTreeMap<String, String>,
    pub warning: Option<String>,
}

/// As much of the window's last place as says what it reads.
#[derive(Deserialize)]
struct Place {
    connection: ConnectionId,
    page: Option<String>,
    subject: Option<String>,
}

impl Console {
    /// Connects to where the window will open, and starts on its table, while the window itself still loads.
    pub fn read_ahead(self: &Arc<Self>, requested: Option<ConnectionId>) {
        let last = || serde_json::from_str(&self.database.setting::<String>(&format!("{STORED}place")).ok()??).ok();
        let requested = requested.map(|connection| Place { connection, page: None, subject: None });
        let listed = requested.or_else(last).filter(|place| self.profile(&place.connection).is_ok());
        let Some(Place { connection, page, subject }) = listed else { return };
        let console = self.clone();
        tokio::spawn(async move {
            if let (Ok(session), Some("kind"), Some(kind)) =
                (console.session(&connection).await, page.as_deref(), subject)
            {
                // A subscription outlives its lease for long enough.
                session.store.lease(&Table::reads(&kind));
            }
        });
    }

    pub fn start(&self, requested: Option<ConnectionId>) -> Result<Start> {
        let damaged = self.database.set_aside.as_ref().map(|file| file.display());
        Ok(Start {
            requested,
            fallback: self.profiles().iter().all(|profile| profile.id == SAMPLE).then(|| SAMPLE.into()),
            preferences: self.database.settings(STORED)?.into_iter().collect(),
            warning: damaged
                .map(|file| format!("The stored settings, drafts and history were damaged. They are kept in {file}.")),
        })
    }

    pub fn set_preference(&self, name: &str, value: &str) -> Result<()> {
        self.database.put_setting(&format!("{STORED}{name}"), &value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    #[tokio::test]
    async fn the_last_table_is_read_before_the_window_asks() {
        let data = tempfile::tempdir().unwrap();
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).unwrap();
        console.set_preference("place", r#"{"connection":"sample","page":"kind","subject":"ConfigMap"}"#).unwrap();
        console.read_ahead(None);
        let followed = async {
            while !console.open_sessions().iter().any(|session| session.store.followed() == ["ConfigMap"]) {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(std::time::Duration::from_secs(60), followed).await.unwrap();
    }
}
