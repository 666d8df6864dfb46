//! A shell in a container.

use std::sync::{Arc, Weak};
use std::time::Duration;

use qd_connect::TerminalInput;
use qd_model::kubernetes::Pod;
use qd_model::{ConnectionId, Key, Reference};
use serde::Serialize;
use specta::Type;
use tokio::sync::{Notify, mpsc};

use super::pods::{self, PodSet, Subject, containers};
use crate::connection::{Connections, Session};
use crate::{Error, Result};

/// What a terminal sends to the window.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TerminalEvent {
    /// `containers` are those that a shell could be opened in.
    Connecting {
        pod: String,
        container: String,
        containers: Vec<String>,
    },
    /// No more output is sent until the window reports that it has drawn this.
    Output {
        bytes: Vec<u8>,
    },
    Ended {
        message: String,
        failed: bool,
    },
}

/// How later commands reach a running terminal.
pub(super) struct TerminalControl {
    pub connection: ConnectionId,
    pub input: mpsc::Sender<TerminalInput>,
    /// Notified when the window has drawn the last output.
    pub shown: Notify,
}

/// Tells the window why the terminal ended, even when its task is aborted.
struct Screen {
    sink: Box<dyn Fn(TerminalEvent) + Send + Sync>,
    outcome: Result<i32>,
}

impl Drop for Screen {
    fn drop(&mut self) {
        (self.sink)(match &self.outcome {
            Ok(0) => TerminalEvent::Ended { message: "The shell has ended.".into(), failed: false },
            Ok(status) => {
                TerminalEvent::Ended { message: format!("The shell ended with status {status}."), failed: false }
            }
            Err(cause) => TerminalEvent::Ended { message: cause.message.clone(), failed: true },
        });
    }
}

/// Chooses the pod and the container, and returns the terminal's control and the task that runs its shell.
pub(super) async fn open(
    connections: Arc<Connections>,
    reference: &Reference,
    container: Option<String>,
    sink: Box<dyn Fn(TerminalEvent) + Send + Sync>,
) -> Result<(Weak<TerminalControl>, impl Future<Output = ()> + use<>)> {
    let session = connections.writable_session(&reference.connection).await?;
    let (key, pod) = choose_pod(&session, reference).await?;
    let container = container.unwrap_or_else(|| default_container(&pod));
    let mut containers = pods::container_names(&pod);
    containers.retain(|name| {
        *name == container || pods::container_state(&pod, name).is_some_and(|state| state.running.is_some())
    });
    sink(TerminalEvent::Connecting { pod: pod.metadata.name, container: container.clone(), containers });

    let (input, typed) = mpsc::channel(64);
    let control = Arc::new(TerminalControl { connection: session.id.clone(), input, shown: Notify::new() });
    let handle = Arc::downgrade(&control);
    let screen = Screen { sink, outcome: Err(Error::failed("The connection was closed.")) };
    let shell = async move {
        let mut screen = screen;
        let outcome = tokio::select! {
            biased;
            locked = connections.until_locked(&session.id) => Err(locked),
            ended = run(&session, &key, &container, typed, &control, &*screen.sink) => ended,
        };
        screen.outcome = outcome;
    };
    Ok((handle, shell))
}

async fn choose_pod(session: &Session, reference: &Reference) -> Result<(Key, Pod)> {
    let set = PodSet::of(session, reference).await?;
    if let Subject::Pod(pod) = set.subject {
        return Ok((reference.key.clone(), *pod));
    }
    let name = &set.meta.name;
    let pod = set.pick(&session.snapshot(&[set.query()]).await, None);
    let pod = pod.map_err(|gap| Error::failed(format!("Whether {name} has a ready pod is not known: {gap}.")))?;
    let pod = pod.ok_or_else(|| {
        Error::not_found(format!("{name} has no ready pod. To enter one that is not ready, open the pod itself."))
    })?;
    Ok((pod.key.clone(), pods::fetch_pod(session, &pod.key).await?))
}

/// The container that kubectl would choose.
fn default_container(pod: &Pod) -> String {
    let named = pod.metadata.annotations.get("kubectl.kubernetes.io/default-container").unwrap_or_default();
    let names = pods::container_names(pod);
    names.iter().find(|name| *name == named).or(names.first()).cloned().unwrap_or_default()
}

/// A debug container that was just added has yet to pull its image. Closing the terminal ends the wait.
async fn until_started(session: &Session, key: &Key, name: &str) -> Result<()> {
    loop {
        let pod = pods::fetch_pod(session, key).await?;
        let state = pods::container_state(&pod, name).cloned().unwrap_or_default();
        let is_debugger = pod.spec.ephemeral_containers.iter().any(|container| container.name == name);
        if !is_debugger || state.running.is_some() {
            return Ok(());
        }
        let why = match (&state.terminated, &*state.waiting.reason) {
            (Some(ended), _) => format!("has ended: {}. {}", ended.printed_reason(), ended.message),
            (None, "" | "ContainerCreating" | "PodInitializing") => {
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            }
            (None, reason) => format!("did not start: {reason}. {}", state.waiting.message),
        };
        return Err(Error::failed(format!("The debug container {name} {}", why.trim_end())));
    }
}

async fn run(
    session: &Session,
    pod: &Key,
    container: &str,
    typed: mpsc::Receiver<TerminalInput>,
    control: &TerminalControl,
    sink: &(dyn Fn(TerminalEvent) + Send + Sync),
) -> Result<i32> {
    const BATCH: usize = 16;
    until_started(session, pod, container).await?;
    let (output, mut printed) = mpsc::channel(BATCH);
    let showing = async {
        let mut pieces = Vec::new();
        while printed.recv_many(&mut pieces, BATCH).await > 0 {
            sink(TerminalEvent::Output { bytes: std::mem::take(&mut pieces).concat() });
            control.shown.notified().await;
        }
    };
    tokio::join!(containers(session)?.terminal(pod, container, typed, output), showing).0
}
