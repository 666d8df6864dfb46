//! The practice cluster: the lab, seeded with the Sample. It is a connection for as long as it runs.

use std::sync::Arc;

use qd_connect::Target;
use qd_kinds::registry;
use qd_lab::binaries::{self, Progress};
use qd_lab::{Lab, Options};
use qd_model::ConnectionId;
use serde::Serialize;
use serde_json::json;
use specta::Type;
use tokio::sync::{Mutex, watch};

use crate::connection::{Colour, Connections, Profile, SAMPLE_FILES};
use crate::view::{ViewId, Views};
use crate::{Error, Result, blocking};

const PRACTICE: &str = "practice";

/// Whether the practice cluster runs, or how far its start has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum PracticeState {
    /// Kubernetes' control plane is not built for this system, and no copy of it was found.
    Unavailable,
    #[default]
    Stopped,
    /// Waiting for the user to allow this download.
    Asking {
        download: String,
    },
    Starting {
        step: String,
        percent: Option<u8>,
    },
    Running {
        connection: ConnectionId,
    },
    Failed {
        message: String,
    },
}

/// Starts and stops the practice cluster.
pub struct Practice {
    connections: Arc<Connections>,
    views: Arc<Views>,
    state: watch::Sender<PracticeState>,
    /// Locked for as long as a start or a stop takes.
    lab: Mutex<Option<Lab>>,
}

impl Practice {
    pub(crate) fn new(connections: Arc<Connections>, views: Arc<Views>) -> Self {
        Self { connections, views, state: watch::Sender::default(), lab: Mutex::default() }
    }

    /// Sends the state now and whenever it changes.
    pub fn watch(&self, sink: impl Fn(PracticeState) + Send + 'static) -> ViewId {
        if !cfg!(target_os = "linux") && binaries::find().is_err() {
            self.state.send_replace(PracticeState::Unavailable);
        }
        self.views.follow(self.state.subscribe(), sink)
    }

    /// Starts a new cluster in place of any that runs. If programs are missing and `may_download` is false, it
    /// returns [`PracticeState::Asking`] instead.
    pub async fn start(&self, may_download: bool) -> Result<PracticeState> {
        let mut running = self.lab.lock().await;
        let state = self.state.clone();
        state.send_replace(PracticeState::Starting { step: "Looking for its programs".into(), percent: None });
        self.shut_down(running.take()).await?;
        let outcome = match blocking::try_run(move || start_lab(may_download, &state)).await {
            Ok(Ok(lab)) => {
                let profile = profile_of(running.insert(lab));
                self.connections.set_practice(Some(profile)).await?;
                PracticeState::Running { connection: PRACTICE.into() }
            }
            Ok(Err(not_started)) => not_started,
            Err(cause) => failed(cause),
        };
        self.state.send_replace(outcome.clone());
        Ok(outcome)
    }

    /// Stops the cluster, and takes its connection off the list.
    pub async fn stop(&self) -> Result<()> {
        let mut running = self.lab.lock().await;
        self.shut_down(running.take()).await?;
        self.state.send_replace(PracticeState::Stopped);
        Ok(())
    }

    async fn shut_down(&self, lab: Option<Lab>) -> Result<()> {
        self.connections.set_practice(None).await?;
        self.connections.disconnect(&PRACTICE.into());
        let stopped = blocking::try_run(|| drop(lab)).await;
        stopped.map_err(|cause| Error::failed(format!("The practice cluster did not stop: {cause}")).with_source(cause))
    }
}

fn profile_of(lab: &Lab) -> Profile {
    let target = Target::Context { file: lab.kubeconfig().into(), name: qd_lab::ADMIN_CONTEXT.into() };
    let profile =
        Profile::new("Practice cluster", "A real control plane on this computer; its nodes are simulated", target);
    Profile { id: PRACTICE.into(), colour: Colour::Teal, ..profile }
}

fn failed(cause: impl ToString) -> PracticeState {
    PracticeState::Failed { message: cause.to_string() }
}

fn start_lab(may_download: bool, state: &watch::Sender<PracticeState>) -> Result<Lab, PracticeState> {
    let report = |Progress { step, percent }| drop(state.send_replace(PracticeState::Starting { step, percent }));
    let begin = |step: &str| report(Progress { step: step.to_owned(), percent: None });
    let binaries = match binaries::find() {
        Ok(found) => found,
        Err(download) if !may_download => return Err(PracticeState::Asking { download: download.to_string() }),
        Err(_) => binaries::ensure(|_| true, &report).map_err(failed)?,
    };
    begin("Starting the control plane");
    let lab = Lab::start_with(&binaries, Options { nodes: 0, ..Options::default() }).map_err(failed)?;
    begin("Creating nodes and workloads");
    let seed = tempfile::tempdir().map_err(failed)?;
    SAMPLE_FILES.extract(seed.path()).map_err(failed)?;
    let crds = registry::all().filter_map(|kind| kind.crd());
    let crds = json!({"apiVersion": "v1", "kind": "List", "items": crds.collect::<Vec<_>>()});
    std::fs::write(seed.path().join("kinds.json"), crds.to_string()).map_err(failed)?;
    lab.seed(seed.path()).map_err(failed)?;
    Ok(lab)
}
