//! What the window remembers (the theme, chosen columns, the last place), and where it starts.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_spec::ConnectionId;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::sample::SAMPLE;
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

#[derive(Deserialize)]
struct LastPlace {
    connection: ConnectionId,
}

impl Console {
    /// Signs in to where the window will open, while the window itself still loads.
    /// Lists wait for the window: on a small machine, reading one would hold up its first frame.
    pub fn connect_ahead(self: &Arc<Self>, requested: Option<ConnectionId>) {
        let last = || {
            let place = self.database.setting::<String>(&format!("{STORED}place")).ok()??;
            serde_json::from_str(&place).ok().map(|LastPlace { connection }| connection)
        };
        if let Some(connection) = requested.or_else(last).filter(|connection| self.profile(connection).is_ok()) {
            let console = self.clone();
            tokio::spawn(async move { console.session(&connection).await.map(drop) });
        }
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
    async fn the_last_connection_is_opened_before_the_window_asks() {
        let data = tempfile::tempdir().unwrap();
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).unwrap();
        console.set_preference("place", r#"{"connection":"sample","page":"kind","subject":"ConfigMap"}"#).unwrap();
        console.connect_ahead(None);
        let opened = async {
            while console.open_sessions().is_empty() {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(std::time::Duration::from_secs(60), opened).await.unwrap();
    }
}
