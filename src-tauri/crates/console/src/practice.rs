//! The practice cluster: the lab, seeded with the Sample. It is a connection for as long as it runs.

use std::sync::Arc;

use parking_lot::Mutex;
use qd_connect::Target;
use qd_lab::binaries::{self, Progress};
use qd_lab::{Lab, Options};
use qd_spec::{ConnectionId, registry};
use serde::Serialize;
use serde_json::json;
use specta::Type;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use crate::profile::{Colour, Profile};
use crate::{Console, Error, Result, ViewId, sample};

pub(crate) const PRACTICE: &str = "practice";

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

#[derive(Default)]
pub(crate) struct Practice {
    state: watch::Sender<PracticeState>,
    lab: Mutex<Option<Lab>>,
    /// Held while starting or stopping.
    turn: tokio::sync::Mutex<()>,
}

impl Practice {
    pub fn profile(&self) -> Option<Profile> {
        let target =
            Target::Context { file: self.lab.lock().as_ref()?.kubeconfig().into(), name: qd_lab::ADMIN_CONTEXT.into() };
        let profile =
            Profile::new("Practice cluster", "A real control plane on this computer; its nodes are simulated", target);
        Some(Profile { id: PRACTICE.into(), colour: Colour::Teal, ..profile })
    }
}

impl Console {
    pub fn watch_practice(&self, sink: impl Fn(PracticeState) + Send + 'static) -> ViewId {
        if !cfg!(target_os = "linux") && binaries::find().is_err() {
            self.practice.state.send_replace(PracticeState::Unavailable);
        }
        let mut state = self.practice.state.subscribe();
        state.mark_changed();
        self.start_view(None, async move {
            while state.changed().await.is_ok() {
                sink(state.borrow().clone());
            }
        })
    }

    /// Starts it afresh, in place of any that runs. Where programs are missing and `may_download` is not set, it asks.
    pub async fn start_practice(self: &Arc<Self>, may_download: bool) -> Result<PracticeState> {
        let _turn = self.practice.turn.lock().await;
        let state = self.practice.state.clone();
        state.send_replace(PracticeState::Starting { step: "Looking for its programs".into(), percent: None });
        self.end_lab().await?;
        let outcome = match spawn_blocking(move || start_lab(may_download, &state)).await {
            Ok(Ok(lab)) => {
                *self.practice.lab.lock() = Some(lab);
                self.reload_profiles()?;
                PracticeState::Running { connection: PRACTICE.into() }
            }
            Ok(Err(not_started)) => not_started,
            Err(cause) => failed(cause),
        };
        self.practice.state.send_replace(outcome.clone());
        Ok(outcome)
    }

    pub async fn stop_practice(&self) -> Result<()> {
        let _turn = self.practice.turn.lock().await;
        self.end_lab().await?;
        self.practice.state.send_replace(PracticeState::Stopped);
        Ok(())
    }

    async fn end_lab(&self) -> Result<()> {
        let lab = self.practice.lab.lock().take();
        self.reload_profiles()?;
        self.disconnect(&PRACTICE.into());
        spawn_blocking(|| drop(lab))
            .await
            .map_err(|cause| Error::failed(format!("The practice cluster did not stop: {cause}")))
    }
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
    sample::FILES.extract(seed.path()).map_err(failed)?;
    let crds = registry::definitions().iter().filter_map(|kind| Some(kind.crd?(&kind.info)));
    let crds = json!({"apiVersion": "v1", "kind": "List", "items": crds.collect::<Vec<_>>()});
    std::fs::write(seed.path().join("kinds.json"), crds.to_string()).map_err(failed)?;
    lab.seed(seed.path()).map_err(failed)?;
    Ok(lab)
}
