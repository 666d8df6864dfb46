//! Builds the services, each from those that it depends on.

use std::path::PathBuf;
use std::sync::Arc;

use crate::change::Changes;
use crate::compare::Comparisons;
use crate::connection::Connections;
use crate::dock::Dock;
use crate::draft::Drafts;
use crate::fate::flow::ChosenTable;
use crate::fate::{PartyDocuments, RouteTests};
use crate::history::{History, Journal};
use crate::practice::Practice;
use crate::preferences::Preferences;
use crate::storage::{Database, Keychain, Vault};
use crate::view::Views;
use crate::{Error, Result};

/// Where the console keeps its data and finds its clusters.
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

/// The services of one running instance. Clones share them.
#[derive(Clone)]
pub struct Console {
    pub vault: Arc<Vault>,
    pub views: Arc<Views>,
    pub connections: Arc<Connections>,
    pub history: Arc<History>,
    pub changes: Arc<Changes>,
    pub comparisons: Arc<Comparisons>,
    pub drafts: Arc<Drafts>,
    pub dock: Arc<Dock>,
    pub practice: Arc<Practice>,
    pub preferences: Arc<Preferences>,
    pub party_documents: Arc<PartyDocuments>,
    pub chosen_table: Arc<ChosenTable>,
    pub route_tests: Arc<RouteTests>,
}

impl Console {
    /// Opens a console that never uses the system's keychain.
    pub async fn open(config: Config) -> Result<Self> {
        Self::open_with(config, Keychain::Off).await
    }

    /// Opens the database and lists the connections. It connects to nothing, and does not ask the keychain yet.
    pub async fn open_with(Config { data_dir, kubeconfigs }: Config, keychain: Keychain) -> Result<Self> {
        let database = Arc::new(Database::open(&data_dir).await?);
        let vault = Arc::new(Vault::new(database.clone(), keychain));
        let views = Arc::new(Views::default());
        let connections = Connections::load(&data_dir, kubeconfigs, database.clone(), vault.clone(), views.clone());
        let connections = connections.await?;
        let journal = Arc::new(Journal::new(&data_dir, database.clone(), vault.clone()));
        journal.try_expire().await;
        let changes = Arc::new(Changes::new(journal.clone(), connections.clone()));
        let history = Arc::new(History::new(journal, connections.clone(), views.clone()));
        Ok(Self {
            route_tests: Arc::new(RouteTests::new(
                database.clone(),
                connections.clone(),
                changes.clone(),
                history.clone(),
            )),
            history,
            comparisons: Arc::new(Comparisons::new(connections.clone(), changes.clone())),
            changes,
            drafts: Arc::new(Drafts::new(database.clone(), vault.clone(), connections.clone(), views.clone())),
            dock: Arc::new(Dock::new(connections.clone(), views.clone())),
            practice: Arc::new(Practice::new(connections.clone(), views.clone())),
            preferences: Arc::new(Preferences::new(database, connections.clone())),
            party_documents: Arc::default(),
            chosen_table: Arc::default(),
            vault,
            views,
            connections,
        })
    }
}
