//! The list of connections, put together from the kubeconfig files and the database.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use qd_connect::Target;
use qd_connect::kubernetes::server_identity;
use qd_model::{ClusterIdentity, ConnectionId};
use tokio::sync::watch;

use super::kubeconfigs::{self, KubeconfigSource};
use super::marks::MarkedClusters;
use super::naming::name_contexts;
use super::profile::{Colour, Profile};
use super::sample::SAMPLE;
use crate::storage::Database;
use crate::{Error, Result, blocking};

const STORED: &str = "connection/";
/// The kubeconfig files and folders that the user has added, each under its path.
const ADDED: &str = "kubeconfig/";

pub(super) struct Profiles {
    database: Arc<Database>,
    pub kubeconfigs: Vec<PathBuf>,
    /// Where the last reload looked for contexts.
    pub sources: Mutex<Vec<KubeconfigSource>>,
    sample: Profile,
    /// Present while the practice cluster runs.
    practice: Mutex<Option<Profile>>,
    /// The renderings of this run.
    renderings: Mutex<Vec<Profile>>,
    listed: Mutex<Vec<Profile>>,
    /// The cluster that each open session turned out to lead to.
    clusters: Mutex<HashMap<ConnectionId, ClusterIdentity>>,
    /// Held during a reload, so that an older list never replaces a newer one.
    reloading: tokio::sync::Mutex<()>,
    changed: watch::Sender<()>,
}

impl Profiles {
    /// The list is empty until the first [`Self::reload`]. Each reload notifies `changed`.
    pub fn new(
        database: Arc<Database>,
        kubeconfigs: Vec<PathBuf>,
        sample_folder: PathBuf,
        changed: watch::Sender<()>,
    ) -> Self {
        let sample =
            Profile::new("Sample", "An offline sample, saved in a folder", Target::Folder { path: sample_folder });
        Self {
            database,
            kubeconfigs,
            sources: Mutex::default(),
            sample: Profile { id: SAMPLE.into(), colour: Colour::Slate, ..sample },
            practice: Mutex::default(),
            renderings: Mutex::default(),
            listed: Mutex::default(),
            clusters: Mutex::default(),
            reloading: tokio::sync::Mutex::default(),
            changed,
        }
    }

    pub fn get(&self, id: &ConnectionId) -> Result<Profile> {
        let found = self.listed.lock().iter().find(|profile| profile.id == *id).cloned();
        found.ok_or_else(|| {
            Error::not_found("This connection is no longer listed. Choose another on the home page.").on(id)
        })
    }

    pub fn all(&self) -> Vec<Profile> {
        self.listed.lock().clone()
    }

    pub async fn reload(&self) -> Result<()> {
        let _reloading = self.reloading.lock().await;
        let kubectls = self.kubeconfigs.clone();
        let paths = self.database.settings::<PathBuf>(ADDED).await?;
        let paths: Vec<_> = paths.into_iter().map(|(_, path)| path).collect();
        let (contexts, sources) = blocking::run(move || kubeconfigs::read(&kubectls, &paths)).await;
        let stored = self.stored().await?;
        let marked = MarkedClusters::load(&self.database).await?;
        let found = self.clusters.lock().clone();
        let with_settings = |profile: Profile| match stored.iter().find(|own| own.id == profile.id) {
            Some(own) => profile.with(own.settings()),
            None => profile,
        };
        // A context keeps its own marks too, so that pointing it at another cluster never lifts its lock.
        let with_cluster = |mut profile: Profile| {
            if let Target::Server { url, authority, .. } = &profile.target {
                profile.cluster = Some(server_identity(url, authority));
            }
            profile.cluster = found.get(&profile.id).cloned().or(profile.cluster);
            let marks =
                profile.marked_cluster().map(|cluster| marked.of(cluster)).unwrap_or_default().or(profile.marks());
            profile.marked(marks)
        };
        let practice = self.practice.lock().clone();
        let provided = contexts.into_iter().map(Profile::listed).chain(practice).chain([self.sample.clone()]);
        let added = stored.iter().filter(|profile| profile.is_added()).cloned();
        let renderings = self.renderings.lock().clone().into_iter().map(with_settings);
        let mut listed: Vec<_> = provided.map(with_settings).chain(added).chain(renderings).map(with_cluster).collect();
        name_contexts(&mut listed);
        *self.listed.lock() = listed;
        *self.sources.lock() = sources;
        self.changed.send_replace(());
        Ok(())
    }

    pub async fn add_kubeconfig(&self, path: &Path) -> Result<()> {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let own = path.clone();
        blocking::run(move || kubeconfigs::check(&own)).await?;
        self.database.put_setting(&format!("{ADDED}{}", path.display()), &path).await?;
        self.reload().await
    }

    pub async fn remove_kubeconfig(&self, path: &str) -> Result<()> {
        self.database.remove_setting(&format!("{ADDED}{path}")).await?;
        self.reload().await
    }

    pub async fn set_practice(&self, profile: Option<Profile>) -> Result<()> {
        *self.practice.lock() = profile;
        self.reload().await
    }

    /// Lists a rendering for the rest of this run.
    pub async fn add_rendering(&self, profile: Profile) -> Result<()> {
        if self.get(&profile.id).is_err() {
            self.renderings.lock().push(profile);
        }
        self.reload().await
    }

    /// Records which cluster a connection leads to, which gives the connection that cluster's marks.
    pub async fn set_cluster(&self, id: &ConnectionId, cluster: ClusterIdentity) -> Result<()> {
        let marked = MarkedClusters::load(&self.database).await?;
        if let Err(cause) = marked.note_address(&self.database, &cluster).await {
            tracing::warn!(%cause, "a marked cluster's address was not recorded");
        }
        self.clusters.lock().insert(id.clone(), cluster);
        self.reload().await
    }

    pub fn forget_cluster(&self, id: &ConnectionId) {
        self.clusters.lock().remove(id);
    }

    /// Lists a connection until the next reload, without storing it.
    pub fn list_temporarily(&self, profile: Profile) {
        let mut listed = self.listed.lock();
        if listed.iter().all(|own| own.id != profile.id) {
            listed.push(profile);
        }
    }

    /// The listed connection to this folder, or else a new one.
    pub fn for_folder(&self, path: &Path) -> Result<Profile> {
        let path = path
            .canonicalize()
            .map_err(|cause| Error::invalid(format!("Cannot open {}: {cause}", path.display())).with_source(cause))?;
        let is_it = |profile: &Profile| matches!(&profile.target, Target::Folder { path: own } if own.canonicalize().is_ok_and(|own| own == path));
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        let listed = self.all().into_iter().find(is_it);
        Ok(listed.unwrap_or_else(|| Profile::new(name, path.display().to_string(), Target::Folder { path })))
    }

    /// Gives the profile's marks to its cluster, and to every stored connection that leads there.
    pub async fn share_marks(&self, profile: &Profile) -> Result<()> {
        let Some(cluster) = profile.marked_cluster() else { return Ok(()) };
        let marked = MarkedClusters::load(&self.database).await?;
        let identities = marked.set(&self.database, cluster, profile.marks()).await?;
        for other in self.stored().await? {
            let own = self.get(&other.id).ok().and_then(|listed| listed.marked_cluster().cloned());
            if own.is_some_and(|own| identities.iter().any(|cluster| own.is_same(cluster))) {
                self.write(&other.marked(profile.marks())).await?;
            }
        }
        Ok(())
    }

    pub async fn store(&self, profile: &Profile) -> Result<()> {
        self.write(profile).await?;
        self.reload().await
    }

    pub async fn remove(&self, id: &ConnectionId) -> Result<()> {
        self.renderings.lock().retain(|profile| profile.id != *id);
        self.database.remove_setting(&format!("{STORED}{id}")).await?;
        self.reload().await
    }

    /// Stores a profile. The list has it after the next reload.
    pub async fn write(&self, profile: &Profile) -> Result<()> {
        self.database.put_setting(&format!("{STORED}{}", profile.id), &profile.for_storing()).await
    }

    async fn stored(&self) -> Result<Vec<Profile>> {
        Ok(self.database.settings(STORED).await?.into_iter().map(|(_, profile)| profile).collect())
    }
}
