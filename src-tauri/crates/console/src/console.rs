//! The console's state. Each feature adds its methods in its own module.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use qd_spec::{ClusterIdentity, ConnectionId};
use tokio::sync::watch;

use crate::change::Changes;
use crate::dock::Dock;
use crate::draft::Drafts;
use crate::live::Views;
use crate::practice::Practice;
use crate::profile::Profile;
use crate::session::Sessions;
use crate::storage::{Database, Keychain, Vault};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Config {
    /// Holds the database, the logs and the user's copy of the Sample.
    pub data_dir: PathBuf,
    pub kubeconfigs: Vec<PathBuf>,
}

impl Config {
    /// The platform's data folder and the user's kubeconfig files.
    pub fn from_environment() -> Result<Self> {
        let data =
            dirs::data_dir().ok_or_else(|| Error::failed("No data folder was found. Set HOME or XDG_DATA_HOME."))?;
        Ok(Self { data_dir: data.join("quarterdeck"), kubeconfigs: qd_connect::kubernetes::kubeconfig_files() })
    }
}

pub struct Console {
    pub(crate) config: Config,
    pub(crate) database: Arc<Database>,
    pub vault: Vault,
    pub(crate) changes: Changes,
    pub(crate) drafts: Drafts,
    pub(crate) profiles: Mutex<Vec<Profile>>,
    pub(crate) sessions: Sessions,
    /// The clusters that the open sessions found.
    pub(crate) clusters: Mutex<HashMap<ConnectionId, ClusterIdentity>>,
    pub(crate) views: Views,
    pub(crate) practice: Practice,
    pub(crate) dock: Dock,
    /// Ticks whenever the list of connections, or the state of one, changes.
    pub(crate) connections_changed: watch::Sender<()>,
}

impl Console {
    /// Connects to nothing yet, and leaves the keychain alone.
    pub fn open(config: Config) -> Result<Arc<Self>> {
        Self::open_with(config, Keychain::Off)
    }

    pub fn open_with(config: Config, keychain: Keychain) -> Result<Arc<Self>> {
        let database = Arc::new(Database::open(&config.data_dir)?);
        let console = Arc::new(Self {
            config,
            vault: Vault::new(database.clone(), keychain),
            changes: Changes::default(),
            drafts: Drafts::default(),
            database,
            profiles: Mutex::default(),
            sessions: Sessions::default(),
            clusters: Mutex::default(),
            views: Views::default(),
            practice: Practice::default(),
            dock: Dock::default(),
            connections_changed: watch::Sender::new(()),
        });
        console.reload_profiles()?;
        console.expire_history_if_possible();
        Ok(console)
    }

    /// Takes in what was changed outside this instance: kubeconfigs, and another instance's settings and history.
    pub fn catch_up(&self) -> Result<()> {
        self.changes.written.send_replace(());
        self.reload_profiles()
    }
}
