//! A shell in a container.

use std::sync::Arc;

pub use qd_connect::TerminalInput;
use qd_spec::kubernetes::POD;
use qd_spec::{ConnectionId, Json, Key, KindId, Reference};
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use tokio::sync::{Notify, mpsc};

use super::pods::{self, PodSet};
use crate::{Console, Error, Result, Session, ViewId};

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TerminalEvent {
    /// `containers` are those that a shell could be opened in.
    Connecting {
        pod: String,
        container: String,
        containers: Vec<String>,
    },
    /// No more follows until [`Console::terminal_shown`], so that a flood cannot outrun the screen.
    Output {
        bytes: Vec<u8>,
    },
    Ended {
        message: String,
        failed: bool,
    },
}

pub(super) struct Control {
    connection: ConnectionId,
    input: mpsc::Sender<TerminalInput>,
    shown: Notify,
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

impl Console {
    /// Opens a shell in a pod, or in a ready pod of a workload. Locking the connection ends it.
    pub async fn open_terminal(
        self: &Arc<Self>,
        reference: &Reference,
        container: Option<String>,
        sink: impl Fn(TerminalEvent) + Send + Sync + 'static,
    ) -> Result<ViewId> {
        let session = self.writable_session(&reference.connection).await?;
        let (key, pod) = choose_pod(&session, reference).await?;
        let container = container.unwrap_or_else(|| default_container(&pod));
        let mut containers = pods::container_names(&pod);
        containers.retain(|name| *name == container || pods::container_status(&pod, name).has("state.running"));
        sink(TerminalEvent::Connecting { pod: pod.shown("metadata.name"), container: container.clone(), containers });

        let (input, typed) = mpsc::channel(64);
        let control = Arc::new(Control { connection: session.id.clone(), input, shown: Notify::new() });
        let (console, handle) = (self.clone(), Arc::downgrade(&control));
        let screen = Screen { sink: Box::new(sink), outcome: Err(Error::failed("The connection was closed.")) };
        let work = async move |_| {
            let mut screen = screen;
            let outcome = tokio::select! {
                biased;
                locked = console.until_locked(&session.id) => Err(locked),
                ended = run(&session, &key, &container, typed, &control, &*screen.sink) => ended,
            };
            screen.outcome = outcome;
        };
        Ok(self.start_steered_view(&reference.connection, |id| self.dock.terminals.add(id, handle), work))
    }

    pub async fn send_to_terminal(&self, terminal: ViewId, input: TerminalInput) -> Result<()> {
        let ended = || Error::not_found("This terminal has ended.");
        let control = self.dock.terminals.get(terminal).ok_or_else(ended)?;
        self.ensure_writable(&control.connection)?;
        control.input.send(input).await.map_err(|_| ended())
    }

    pub fn terminal_shown(&self, terminal: ViewId) {
        if let Some(control) = self.dock.terminals.get(terminal) {
            control.shown.notify_one();
        }
    }
}

async fn choose_pod(session: &Session, reference: &Reference) -> Result<(Key, Value)> {
    let set = PodSet::of(session, reference).await?;
    if reference.kind == POD {
        return Ok((reference.key.clone(), set.subject));
    }
    let pod = set.pick(&session.snapshot(&[POD]).await, None).ok_or_else(|| {
        let name = set.subject.text("metadata.name");
        Error::not_found(format!("{name} has no ready pod. To enter one that is not ready, open the pod itself."))
    })?;
    Ok((pod.key.clone(), pods::fetch(session, &KindId::from(POD), &pod.key).await?))
}

/// As kubectl chooses it.
fn default_container(pod: &Value) -> String {
    let named = pod.at("metadata.annotations")["kubectl.kubernetes.io/default-container"].text("");
    let names = pods::container_names(pod);
    names.iter().find(|name| *name == named).or(names.first()).cloned().unwrap_or_default()
}

async fn run(
    session: &Session,
    pod: &Key,
    container: &str,
    typed: mpsc::Receiver<TerminalInput>,
    control: &Control,
    sink: &(dyn Fn(TerminalEvent) + Send + Sync),
) -> Result<i32> {
    const BATCH: usize = 16;
    let (output, mut printed) = mpsc::channel(BATCH);
    let showing = async {
        let mut pieces = Vec::new();
        while printed.recv_many(&mut pieces, BATCH).await > 0 {
            sink(TerminalEvent::Output { bytes: std::mem::take(&mut pieces).concat() });
            control.shown.notified().await;
        }
    };
    tokio::join!(super::containers(session)?.terminal(pod, container, typed, output), showing).0
}
