//! The connections that the user can open, and their settings.

use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{SHA256, digest};
use qd_connect::Target;
use qd_connect::kubernetes::{ContextListing, contexts, server_identity};
use qd_spec::{ClusterIdentity, ConnectionId};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::marks::{MarkedClusters, Marks};
use crate::sample::SAMPLE;
use crate::{Console, Error, Result};

const STORED: &str = "connection/";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Colour {
    #[default]
    Slate,
    Blue,
    Teal,
    Green,
    Amber,
    Red,
    Violet,
    Pink,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub id: ConnectionId,
    pub name: String,
    pub target: Target,
    /// Where it leads, for people: a server or a path.
    pub address: String,
    pub colour: Colour,
    pub read_only: bool,
    pub production: bool,
    pub namespaces: Vec<String>,
    /// Why a kubeconfig context cannot be used.
    #[serde(skip)]
    pub problem: Option<String>,
    /// The Kubernetes cluster that it leads to, as far as that is known.
    #[serde(skip)]
    pub cluster: Option<ClusterIdentity>,
    /// The name of a context's user.
    #[serde(skip)]
    pub user: Option<String>,
}

/// What the user may change about a connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionSettings {
    pub name: String,
    pub colour: Colour,
    pub read_only: bool,
    pub production: bool,
    pub namespaces: Vec<String>,
}

impl Profile {
    pub fn new(name: impl Into<String>, address: impl Into<String>, target: Target) -> Self {
        use Colour::{Blue, Green, Pink, Teal, Violet};
        let hash = digest(&SHA256, &serde_json::to_vec(&target).unwrap_or_default());
        let hash = &hash.as_ref()[..6];
        Self {
            id: hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into(),
            name: name.into(),
            target,
            address: address.into(),
            // Red and amber are left for the user to mean something by.
            colour: [Blue, Teal, Green, Violet, Pink][usize::from(hash[0]) % 5],
            read_only: false,
            production: false,
            namespaces: Vec::new(),
            problem: None,
            cluster: None,
            user: None,
        }
    }

    fn listed(context: ContextListing) -> Self {
        let target = Target::Context { file: context.file, name: context.name.clone() };
        let server = context.cluster.as_ref().map(|cluster| cluster.server.clone()).unwrap_or_default();
        Self {
            problem: context.problem,
            cluster: context.cluster,
            user: context.user,
            ..Self::new(context.name, server, target)
        }
    }

    /// The first context of that name, as kubectl picks it; with no name, the current one.
    pub fn context(kubeconfigs: &[PathBuf], name: Option<&str>) -> Result<Self> {
        let listed = contexts(kubeconfigs);
        let names: Vec<_> =
            listed.iter().map(|context| context.problem.as_ref().unwrap_or(&context.name).clone()).collect();
        let found = listed.into_iter().find(|context| name.map_or(context.current, |name| context.name == name));
        found.map(Self::listed).ok_or_else(|| {
            let missing = name.map_or("no current context".to_owned(), |name| format!("no context named {name}"));
            let instead = if names.is_empty() {
                "Set KUBECONFIG, or use --folder".to_owned()
            } else {
                format!("It has: {}", names.join(", "))
            };
            Error::not_found(format!("The kubeconfig has {missing}. {instead}."))
        })
    }

    pub fn settings(&self) -> ConnectionSettings {
        let Self { name, colour, read_only, production, namespaces, .. } = self.clone();
        ConnectionSettings { name, colour, read_only, production, namespaces }
    }

    fn with(self, settings: ConnectionSettings) -> Self {
        let ConnectionSettings { name, colour, read_only, production, namespaces } = settings;
        Self { name, colour, read_only, production, namespaces, ..self }
    }

    fn marks(&self) -> Marks {
        Marks { read_only: self.read_only, production: self.production }
    }

    fn marked(self, Marks { read_only, production }: Marks) -> Self {
        Self { read_only, production, ..self }
    }

    pub(crate) fn leads_to(&self, cluster: &ClusterIdentity) -> bool {
        self.cluster.as_ref().is_some_and(|own| own.is_same(cluster))
    }

    /// Whether the user added it here, as opposed to its coming with the app or from a kubeconfig.
    pub fn is_added(&self) -> bool {
        self.id != SAMPLE && !matches!(self.target, Target::Context { .. })
    }
}

impl Console {
    pub fn profile(&self, id: &ConnectionId) -> Result<Profile> {
        let found = self.profiles.lock().iter().find(|profile| profile.id == *id).cloned();
        found.ok_or_else(|| {
            Error::not_found("This connection is no longer listed. Choose another on the home page.").on(id)
        })
    }

    /// With no name, the current context.
    pub fn context_named<'a>(&self, name: impl Into<Option<&'a str>>) -> Result<ConnectionId> {
        Ok(Profile::context(&self.config.kubeconfigs, name.into())?.id)
    }

    pub fn profiles(&self) -> Vec<Profile> {
        self.profiles.lock().clone()
    }

    /// Reads the kubeconfig files and the stored connections again.
    pub fn reload_profiles(&self) -> Result<()> {
        let stored: Vec<Profile> = self.database.settings(STORED)?.into_iter().map(|(_, profile)| profile).collect();
        let contexts = contexts(&self.config.kubeconfigs).into_iter().map(Profile::listed);
        let with_settings = |profile: Profile| match stored.iter().find(|own| own.id == profile.id) {
            Some(own) => profile.with(own.settings()),
            None => profile,
        };
        let added = stored.iter().filter(|profile| profile.is_added()).cloned();
        let mut profiles = self.profiles.lock();
        let (marked, found) = (MarkedClusters::load(&self.database)?, self.clusters.lock().clone());
        // A context keeps its own marks too, so that pointing it elsewhere never lifts a lock unasked.
        let with_cluster = |mut profile: Profile| {
            if let Target::Server { url, authority, .. } = &profile.target {
                profile.cluster = Some(server_identity(url, authority));
            }
            profile.cluster = found.get(&profile.id).cloned().or(profile.cluster);
            let marks =
                profile.cluster.as_ref().map(|cluster| marked.of(cluster)).unwrap_or_default().or(profile.marks());
            profile.marked(marks)
        };
        let listed = contexts.chain(self.practice.profile()).chain([self.sample_profile()]);
        *profiles = listed.map(with_settings).chain(added).map(with_cluster).collect();
        drop(profiles);
        self.connections_changed.send_replace(());
        Ok(())
    }

    /// Takes in which cluster a connection has turned out to lead to, and with that the cluster's marks.
    pub(crate) fn note_cluster(&self, id: &ConnectionId, cluster: ClusterIdentity) -> Result<()> {
        if let Err(cause) = MarkedClusters::load(&self.database)?.note_address(&self.database, &cluster) {
            tracing::warn!(%cause, "a marked cluster's address was not recorded");
        }
        self.clusters.lock().insert(id.clone(), cluster);
        self.reload_profiles()
    }

    /// Remembers a connection. Adding the same target again finds the one that is there.
    pub fn add_connection(&self, profile: Profile) -> Result<ConnectionId> {
        if self.profile(&profile.id).is_err() {
            self.store_profile(&profile)?;
        }
        Ok(profile.id)
    }

    pub fn add_folder(&self, path: &Path) -> Result<ConnectionId> {
        let profile = self.folder_profile(path)?;
        if profile.is_added() {
            self.store_profile(&profile)?;
        }
        Ok(profile.id)
    }

    /// Opens a folder for this run, without remembering it.
    pub fn visit_folder(&self, path: &Path) -> Result<ConnectionId> {
        let profile = self.folder_profile(path)?;
        if self.profile(&profile.id).is_err() {
            self.profiles.lock().push(profile.clone());
        }
        Ok(profile.id)
    }

    /// The listed connection to this folder, or else a new one.
    fn folder_profile(&self, path: &Path) -> Result<Profile> {
        let path =
            path.canonicalize().map_err(|cause| Error::invalid(format!("Cannot open {}: {cause}", path.display())))?;
        let is_it = |profile: &Profile| matches!(&profile.target, Target::Folder { path: own } if own.canonicalize().is_ok_and(|own| own == path));
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        let listed = self.profiles().into_iter().find(is_it);
        Ok(listed.unwrap_or_else(|| Profile::new(name, path.display().to_string(), Target::Folder { path })))
    }

    pub fn configure_connection(&self, id: &ConnectionId, settings: ConnectionSettings) -> Result<()> {
        if settings.name.trim().is_empty() {
            return Err(Error::invalid("A connection needs a name."));
        }
        let profile = self.profile(id)?;
        if profile.namespaces != settings.namespaces {
            self.disconnect(id);
        }
        let profile = profile.with(settings);
        if let Some(cluster) = &profile.cluster {
            let identities = MarkedClusters::load(&self.database)?.set(&self.database, cluster, profile.marks())?;
            let stored: Vec<(_, Profile)> = self.database.settings(STORED)?;
            for (name, other) in stored {
                if self.profile(&other.id).is_ok_and(|listed| identities.iter().any(|cluster| listed.leads_to(cluster)))
                {
                    self.database.put_setting(&format!("{STORED}{name}"), &other.marked(profile.marks()))?;
                }
            }
        }
        self.store_profile(&profile)
    }

    /// Forgets an added connection. What it leads to is untouched.
    pub async fn remove_connection(&self, id: &ConnectionId) -> Result<()> {
        self.disconnect(id);
        self.vault.forget_credential(id).await?;
        self.database.remove_setting(&format!("{STORED}{id}"))?;
        self.reload_profiles()
    }

    fn store_profile(&self, profile: &Profile) -> Result<()> {
        self.database.put_setting(&format!("{STORED}{}", profile.id), profile)?;
        self.reload_profiles()
    }
}
