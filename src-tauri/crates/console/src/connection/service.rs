//! The [`Connections`] service.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use qd_connect::{Connection, Options, Query, Secret};
use qd_model::{ConnectionId, Snapshot};
use tokio::sync::{OnceCell, watch};

use super::initials::distinct_initials;
use super::kept_forward::KeptForward;
use super::kubeconfigs::KubeconfigSource;
use super::profile::{Arrangement, ConnectionSettings, Profile};
use super::profiles::Profiles;
use super::sample::{self, SAMPLE};
use super::session::Session;
use super::status::{ConnectionState, ConnectionView};
use crate::storage::{Database, Vault};
use crate::view::{ViewId, Views, compute_on_change, deduplicated};
use crate::{Error, ErrorCode, Result};

/// The outcome of opening a connection. It is empty while that is under way.
type Attempt = Arc<OnceCell<Result<Arc<Session>>>>;

/// Where clusters' discovery and schemas are kept between runs.
pub fn cache_folder(data_dir: &Path) -> PathBuf {
    data_dir.join("cache")
}

/// Lists, configures and opens connections.
///
/// A connection opens on first use. If that fails, it stays failed until [`Self::reconnect`].
pub struct Connections {
    data_dir: PathBuf,
    vault: Arc<Vault>,
    pub(crate) views: Arc<Views>,
    profiles: Profiles,
    pub(super) sessions: Mutex<HashMap<ConnectionId, Attempt>>,
    /// Of the open or waiting connections that are reached through a Service.
    pub(super) forwards: Mutex<HashMap<ConnectionId, KeptForward>>,
    /// For the tasks that keep those open.
    pub(super) own: Weak<Self>,
    /// Notified whenever the list of connections, or the state of one, changes.
    pub(super) changed: watch::Sender<()>,
}

impl Connections {
    pub(crate) async fn load(
        data_dir: &Path,
        kubeconfigs: Vec<PathBuf>,
        database: Arc<Database>,
        vault: Arc<Vault>,
        views: Arc<Views>,
    ) -> Result<Arc<Self>> {
        let changed = watch::Sender::new(());
        let profiles = Profiles::new(database, kubeconfigs, sample::folder(data_dir), changed.clone());
        profiles.reload().await?;
        Ok(Arc::new_cyclic(|own| Self {
            data_dir: data_dir.to_owned(),
            vault,
            views,
            profiles,
            sessions: Mutex::default(),
            forwards: Mutex::default(),
            own: own.clone(),
            changed,
        }))
    }

    /// A listed connection's target and settings.
    pub fn profile(&self, id: &ConnectionId) -> Result<Profile> {
        self.profiles.get(id)
    }

    pub(crate) fn profiles(&self) -> Vec<Profile> {
        self.profiles.all()
    }

    pub(crate) fn kubeconfigs(&self) -> &[PathBuf] {
        &self.profiles.kubeconfigs
    }

    /// The connection of a kubeconfig context, or of the current context if no name is given.
    pub fn context_named<'a>(&self, name: impl Into<Option<&'a str>>) -> Result<ConnectionId> {
        Ok(Profile::context(self.kubeconfigs(), name.into())?.id)
    }

    /// As [`Self::context_named`], or else a context of that name in a kubeconfig that the user has added.
    pub fn listed_context_named(&self, name: &str) -> Result<ConnectionId> {
        let listed = || self.profiles().into_iter().find(|profile| profile.context_name() == Some(name));
        self.context_named(name).or_else(|missing| listed().map(|profile| profile.id).ok_or(missing))
    }

    /// The files in which a context's cluster and user may be. One that the user added stands alone.
    pub(crate) fn kubeconfigs_for(&self, target: &qd_connect::Target) -> Vec<PathBuf> {
        match target {
            qd_connect::Target::Context { file, .. } if !self.kubeconfigs().contains(file) => vec![file.clone()],
            _ => self.kubeconfigs().to_vec(),
        }
    }

    /// Where contexts were looked for, and what each place gave.
    pub fn kubeconfig_sources(&self) -> Vec<KubeconfigSource> {
        self.profiles.sources.lock().clone()
    }

    /// Sends [`Self::kubeconfig_sources`] now and whenever it changes.
    pub fn watch_kubeconfig_sources(self: &Arc<Self>, sink: impl Fn(Vec<KubeconfigSource>) + Send + 'static) -> ViewId {
        let (connections, sink) = (self.clone(), Mutex::new(deduplicated(sink)));
        self.views.follow(self.changes(), move |()| (*sink.lock())(connections.kubeconfig_sources()))
    }

    /// Lists the contexts of a kubeconfig, or of those in a folder, in this run and in later ones.
    pub async fn add_kubeconfig(&self, path: &Path) -> Result<()> {
        self.profiles.add_kubeconfig(path).await
    }

    /// Stops reading an added file or folder, and closes its contexts. Their settings are kept.
    pub async fn remove_kubeconfig(&self, path: &str) -> Result<()> {
        let before = self.profiles();
        self.profiles.remove_kubeconfig(path).await?;
        before.iter().filter(|own| self.profile(&own.id).is_err()).for_each(|gone| self.disconnect(&gone.id));
        Ok(())
    }

    /// Groups, pins or hides connections.
    pub async fn arrange(&self, ids: &[ConnectionId], arrangement: &Arrangement) -> Result<()> {
        for profile in ids.iter().map(|id| self.profile(id)).collect::<Result<Vec<_>>>()? {
            self.profiles.write(&profile.arranged(arrangement)).await?;
        }
        self.reload().await
    }

    /// Whether `typed` confirms `name` for a change to these connections. A production context is also confirmed by
    /// its name in the kubeconfig, so that a script goes on working whatever the connection is called here.
    pub fn is_confirmed<'a>(
        &self,
        name: &str,
        changed: impl IntoIterator<Item = &'a ConnectionId>,
        typed: &[String],
    ) -> bool {
        let is_typed = |name: &str| typed.iter().any(|own| own.trim() == name.trim());
        let mut profiles = changed.into_iter().filter_map(|id| self.profile(id).ok());
        is_typed(name) || profiles.any(|it| it.production && it.name == name && it.context_name().is_some_and(is_typed))
    }

    /// Notified whenever the list of connections, or the state of one, changes.
    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Every connection with its state, as the window lists them: the pinned ones, the groups, and then the rest.
    pub fn list(&self) -> Vec<ConnectionView> {
        let attempts = self.sessions.lock().clone();
        let describe = |view: ConnectionView| match attempts.get(&view.id).map(|attempt| attempt.get()) {
            None => view,
            Some(None) => ConnectionView { state: ConnectionState::Connecting, cause: None, ..view },
            Some(Some(Err(cause))) => view.with_error(cause, ConnectionState::Failed),
            Some(Some(Ok(session))) => view.opened(session),
        };
        let profiles = self.profiles();
        let initials = distinct_initials(&Vec::from_iter(profiles.iter().map(|profile| profile.name.as_str())));
        let closed = profiles.into_iter().zip(initials).map(|(own, initials)| ConnectionView::closed(own, initials));
        let mut all: Vec<_> = closed.map(describe).map(|view| self.with_wait(view)).collect();
        all.sort_by_cached_key(|ConnectionView { settings, .. }| {
            (!settings.pinned, settings.group.is_empty(), settings.group.to_lowercase(), settings.group.clone())
        });
        all
    }

    /// Sends [`Self::list`] now and whenever it may have changed.
    pub fn watch_list(self: &Arc<Self>, sink: impl Fn(Vec<ConnectionView>) + Send + 'static) -> ViewId {
        let connections = self.clone();
        self.views.follow(self.changed.subscribe(), move |()| sink(connections.list()))
    }

    /// Reads the kubeconfig files and the stored connections again.
    pub async fn reload(&self) -> Result<()> {
        self.profiles.reload().await
    }

    /// Stores a connection. If the same target is listed already, that one is kept as it is.
    pub(crate) async fn add(&self, profile: Profile) -> Result<ConnectionId> {
        if self.profile(&profile.id).is_err() {
            self.profiles.store(&profile).await?;
        }
        Ok(profile.id)
    }

    /// Stores a connection only if its target accepts the credential, which then replaces any earlier one.
    pub(crate) async fn add_with_credential(
        &self,
        profile: Profile,
        credential: Option<Secret>,
    ) -> Result<ConnectionId> {
        qd_connect::open(&profile.target, &Options { credential: credential.clone(), ..Options::default() }).await?;
        match credential {
            Some(credential) => self.vault.set_credential(&profile.id, credential).await?,
            None => self.vault.forget_credential(&profile.id).await?,
        }
        let id = self.add(profile).await?;
        self.disconnect(&id);
        Ok(id)
    }

    /// Lists a folder, in this run and in later ones.
    pub async fn add_folder(&self, path: &Path) -> Result<ConnectionId> {
        let profile = self.profiles.for_folder(path)?;
        if profile.is_added() {
            self.profiles.store(&profile).await?;
        }
        Ok(profile.id)
    }

    /// Lists a folder without storing it.
    pub fn add_temporary_folder(&self, path: &Path) -> Result<ConnectionId> {
        let profile = self.profiles.for_folder(path)?;
        self.profiles.list_temporarily(profile.clone());
        Ok(profile.id)
    }

    /// Runs a rendering's program, and lists the result if it succeeds. It replaces an earlier one of the same recipe.
    pub(crate) async fn add_rendering(&self, profile: Profile) -> Result<ConnectionId> {
        let id = profile.id.clone();
        let session = Session::new(id.clone(), qd_connect::open(&profile.target, &Options::default()).await?);
        self.views.close_where(|connection| connection == Some(&id));
        self.sessions.lock().insert(id.clone(), Arc::new(OnceCell::from(Ok(Arc::new(session)))));
        self.profiles.add_rendering(profile).await.map(|()| id)
    }

    /// Lists the practice cluster, or with `None` takes it off the list.
    pub(crate) async fn set_practice(&self, profile: Option<Profile>) -> Result<()> {
        self.profiles.set_practice(profile).await
    }

    /// Stores a connection's settings. Its lock and production mark go to every connection to the same cluster.
    pub async fn configure(&self, id: &ConnectionId, settings: ConnectionSettings) -> Result<()> {
        let (profile, name) = (self.profile(id)?, settings.name.trim());
        if name.is_empty() && profile.context_name().is_none() {
            return Err(Error::invalid("A connection needs a name."));
        }
        if name != profile.name.trim() && self.profiles().iter().any(|other| other.name.trim() == name) {
            return Err(Error::invalid(format!("Another connection is called {name}. Choose a different name.")));
        }
        let reads_other_namespaces = profile.namespaces != settings.namespaces;
        let profile = profile.with(settings);
        self.profiles.share_marks(&profile).await?;
        self.profiles.store(&profile).await?;
        // Only now, since the window opens a closed connection again at once.
        if reads_other_namespaces {
            self.disconnect(id);
        }
        Ok(())
    }

    /// Forgets an added connection and its credential. The cluster or folder itself is not touched.
    pub async fn remove(&self, id: &ConnectionId) -> Result<()> {
        self.disconnect(id);
        self.vault.forget_credential(id).await?;
        self.profiles.remove(id).await
    }

    /// Throws away the user's changes to the Sample.
    pub async fn reset_sample(&self) -> Result<()> {
        self.disconnect(&SAMPLE.into());
        sample::copy_to(&self.data_dir).await
    }

    /// The connection's session, opened if need be. A paired connection is opened too, but may fail to open.
    pub async fn session(&self, id: &ConnectionId) -> Result<Arc<Session>> {
        let session = self.unpaired_session(id).await?;
        if let Some(partner) = self.profile(id).ok().and_then(|profile| profile.target.partner().cloned()) {
            session.set_partner(self.unpaired_session(&partner).await.ok().as_ref());
        }
        if let Some(layout) = session.connection.layout() {
            // A checkout may be a stranger's, so a context that it names is never opened on its behalf.
            let is_named = |open: &&Arc<Session>| match self.profile(&open.id).map(|profile| profile.target) {
                Ok(qd_connect::Target::Context { name, .. }) => layout.settings().crd_contexts().any(|own| own == name),
                _ => false,
            };
            *session.schema_lenders.lock() = self.open_sessions().iter().filter(is_named).map(Arc::downgrade).collect();
        }
        Ok(session)
    }

    /// The sessions that are open now. This opens none.
    pub(crate) fn open_sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().values().filter_map(|attempt| attempt.get()?.as_ref().ok().cloned()).collect()
    }

    /// Closes a connection, every view of it, and the connections that are reached through it.
    pub fn disconnect(&self, id: &ConnectionId) {
        self.sessions.lock().remove(id);
        self.forwards.lock().remove(id);
        self.forwarded_through(id).iter().for_each(|other| self.disconnect(other));
        self.profiles.forget_cluster(id);
        self.views.close_where(|connection| connection == Some(id));
        self.changed.send_replace(());
    }

    /// Closes a connection, reads its settings again, and opens it.
    pub async fn reconnect(&self, id: &ConnectionId) -> Result<()> {
        self.disconnect(self.broken_cluster_of(id).as_ref().unwrap_or(id));
        self.reload().await?;
        self.session(id).await.map(drop)
    }

    /// Sends `compute`'s result now and after every change to these kinds or queries, until the view or the connection
    /// is closed. This is [`compute_on_change`] for one connection.
    pub(crate) async fn watch<T: Clone + PartialEq + Send + 'static>(
        &self,
        id: &ConnectionId,
        queries: &[impl Clone + Into<Query> + Sync],
        mut compute: impl FnMut(&Snapshot) -> T + Send + 'static,
        sink: impl Fn(T) + Send + 'static,
    ) -> Result<ViewId> {
        let leases = vec![self.session(id).await?.store.lease(queries)];
        Ok(self.views.start(Some(id), compute_on_change(leases, move |snapshots| compute(&snapshots[0]), sink)))
    }

    /// Starts a view whose queries change as it runs. It ends when the connection is closed.
    pub(crate) fn start_view(&self, id: &ConnectionId, work: impl Future<Output = ()> + Send + 'static) -> ViewId {
        self.views.start(Some(id), work)
    }

    /// Fails if the connection is locked read-only. Everything that can change a cluster calls this first.
    pub fn ensure_writable(&self, id: &ConnectionId) -> Result<()> {
        let profile = self.profile(id)?;
        if profile.is_rendered() {
            let message =
                format!("{} was rendered, so it is read-only. Edit the files that it comes from.", profile.name);
            return Err(Error::new(ErrorCode::ReadOnly, message).on(id));
        }
        if profile.read_only {
            let message = format!("{} is locked read-only. Unlock it in its settings to make changes.", profile.name);
            return Err(Error::new(ErrorCode::ReadOnly, message).on(id));
        }
        Ok(())
    }

    /// The session, unless the connection is locked.
    pub(crate) async fn writable_session(&self, id: &ConnectionId) -> Result<Arc<Session>> {
        self.ensure_writable(id)?;
        let session = self.session(id).await?;
        // Connecting may have shown that the address leads to a locked cluster.
        self.ensure_writable(id).map(|()| session)
    }

    /// Waits until the connection is locked or removed, and returns the error that says so.
    pub(crate) async fn until_locked(&self, id: &ConnectionId) -> Error {
        let mut changed = self.changed.subscribe();
        loop {
            if let Err(locked) = self.ensure_writable(id) {
                return locked;
            }
            changed.changed().await.ok();
        }
    }

    /// Makes a connection use a stand-in for its target.
    #[cfg(test)]
    pub(crate) fn insert_session(&self, session: Session) {
        self.sessions.lock().insert(session.id.clone(), Arc::new(OnceCell::from(Ok(Arc::new(session)))));
    }

    pub(super) async fn unpaired_session(&self, id: &ConnectionId) -> Result<Arc<Session>> {
        let attempt = self.sessions.lock().entry(id.clone()).or_default().clone();
        if let Some(outcome) = attempt.get() {
            return outcome.clone();
        }
        self.changed.send_replace(());
        // Boxed, or every future that asks for a session would hold room for connecting.
        let session = attempt.get_or_init(|| Box::pin(self.open_session(id))).await.clone();
        self.changed.send_replace(());
        session
    }

    pub(super) async fn open_session(&self, id: &ConnectionId) -> Result<Arc<Session>> {
        let opened = self.connect(id).await.map_err(|cause| cause.on(id));
        let connection =
            opened.inspect_err(|cause| tracing::warn!(connection = %id, code = ?cause.code, "not connected"))?;
        tracing::info!(connection = %id, "connected");
        let session = Session::new(id.clone(), connection);
        if let Some(cluster) = session.cluster() {
            self.profiles.set_cluster(id, cluster).await?;
        }
        session.report_to(self.changed.clone());
        Ok(Arc::new(session))
    }

    async fn connect(&self, id: &ConnectionId) -> Result<Arc<dyn Connection>> {
        let profile = self.profile(id)?;
        if let Some(problem) = profile.problem {
            return Err(Error::failed(problem));
        }
        if let qd_connect::Target::Forwarded { service, api } = &profile.target {
            return self.connect_forwarded(id, service, *api).await;
        }
        if *id == SAMPLE && !sample::folder(&self.data_dir).exists() {
            sample::copy_to(&self.data_dir).await?;
        }
        let options = Options {
            kubeconfigs: self.kubeconfigs_for(&profile.target),
            namespaces: profile.namespaces,
            credential: self.vault.credential(id).await?,
            cache: Some(cache_folder(&self.data_dir)),
            ..Options::default()
        };
        qd_connect::open(&profile.target, &options).await
    }
}
