//! The [`Dock`] service.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use qd_connect::TerminalInput;
use qd_model::Reference;
use tokio::sync::watch;

use super::forward::{self, DeclaredPort, ForwardView};
use super::logs::{LogChoice, LogControl, LogOrigin, LogView, LogWindow};
use super::terminal::{self, TerminalControl, TerminalEvent};
use crate::connection::Connections;
use crate::view::{ViewId, Views};
use crate::{Error, Result};

/// Changes to the list of forwards that come faster than this are sent as one.
const BATCH: Duration = Duration::from_millis(100);

/// Runs logs, terminals and port forwards.
pub struct Dock {
    connections: Arc<Connections>,
    views: Arc<Views>,
    logs: Controls<LogControl>,
    terminals: Controls<TerminalControl>,
    forwards: watch::Sender<Vec<ForwardView>>,
}

impl Dock {
    pub(crate) fn new(connections: Arc<Connections>, views: Arc<Views>) -> Self {
        Self {
            connections,
            views,
            logs: Controls::default(),
            terminals: Controls::default(),
            forwards: watch::Sender::default(),
        }
    }

    /// Follows the logs of a pod, of all the pods of a workload or a service, or of a party through KubeFATE.
    pub async fn watch_logs(
        &self,
        reference: &Reference,
        choice: LogChoice,
        sink: impl Fn(LogView) + Send + 'static,
    ) -> Result<ViewId> {
        let session = self.connections.session(&reference.connection).await?;
        let origin = LogOrigin::of(session, reference, choice).await?;
        let (id, control) = (self.views.next_id(), Arc::new(LogControl::new()));
        self.logs.add(id, Arc::downgrade(&control));
        Ok(self.views.start_as(id, Some(&reference.connection), control.run(id, origin, sink)))
    }

    /// Scrolls, pauses or searches a log view.
    pub fn move_log_window(&self, logs: ViewId, window: LogWindow) {
        if let Some(control) = self.logs.get(logs) {
            control.move_window(window);
        }
    }

    /// Writes every line that the window could scroll to, each with its time and source.
    pub async fn save_logs(&self, logs: ViewId, file: &Path) -> Result<()> {
        let control = self.logs.get(logs).ok_or_else(|| Error::not_found("These logs have been closed."))?;
        let written = tokio::fs::write(file, control.to_text()).await;
        written
            .map_err(|cause| Error::failed(format!("{} was not written: {cause}.", file.display())).with_source(cause))
    }

    /// Opens a shell in a pod, or in a ready pod of a workload. Locking the connection ends it.
    pub async fn open_terminal(
        &self,
        reference: &Reference,
        container: Option<String>,
        sink: impl Fn(TerminalEvent) + Send + Sync + 'static,
    ) -> Result<ViewId> {
        let (control, shell) = terminal::open(self.connections.clone(), reference, container, Box::new(sink)).await?;
        let id = self.views.next_id();
        self.terminals.add(id, control);
        Ok(self.views.start_as(id, Some(&reference.connection), shell))
    }

    /// Passes keys or a new size on to a terminal's shell.
    pub async fn send_to_terminal(&self, terminal: ViewId, input: TerminalInput) -> Result<()> {
        let ended = || Error::not_found("This terminal has ended.");
        let control = self.terminals.get(terminal).ok_or_else(ended)?;
        self.connections.ensure_writable(&control.connection)?;
        control.input.send(input).await.map_err(|_| ended())
    }

    /// Tells a terminal that its last output has been drawn, so that it may send more.
    pub fn terminal_shown(&self, terminal: ViewId) {
        if let Some(control) = self.terminals.get(terminal) {
            control.shown.notify_one();
        }
    }

    /// The TCP ports that a pod, a workload or a service declares.
    pub async fn declared_ports(&self, reference: &Reference) -> Result<Vec<DeclaredPort>> {
        forward::declared_ports(&*self.connections.session(&reference.connection).await?, reference).await
    }

    /// Forwards the local port `local` to `port`. If `local` is empty, it is the same as `port` where that is free, and
    /// any free port otherwise. Locking the connection ends the forward, since anything can be written through it.
    pub async fn start_forward(&self, reference: &Reference, port: &str, local: &str) -> Result<ForwardView> {
        forward::start(self.connections.clone(), &self.views, self.forwards.clone(), reference, port, local).await
    }

    /// The running forward to this port, or else a new one.
    pub(crate) async fn ensure_forward(&self, reference: &Reference, port: u16) -> Result<ForwardView> {
        let running = self.forwards.borrow().iter().find(|it| it.reference == *reference && it.port == port).cloned();
        match running {
            Some(forward) => Ok(forward),
            None => self.start_forward(reference, &port.to_string(), "").await,
        }
    }

    /// Follows the list of running forwards.
    pub fn watch_forwards(&self, sink: impl Fn(Vec<ForwardView>) + Send + 'static) -> ViewId {
        let mut list = self.forwards.subscribe();
        list.mark_changed();
        self.views.start(None, async move {
            while list.changed().await.is_ok() {
                let all = list.borrow_and_update().clone();
                sink(all);
                tokio::time::sleep(BATCH).await;
            }
        })
    }
}

/// How later commands reach a running view. The view owns its control, which goes when it does.
struct Controls<T>(Mutex<HashMap<ViewId, Weak<T>>>);

impl<T> Default for Controls<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Controls<T> {
    fn add(&self, id: ViewId, control: Weak<T>) {
        let mut controls = self.0.lock();
        controls.retain(|_, control| control.strong_count() > 0);
        controls.insert(id, control);
    }

    fn get(&self, id: ViewId) -> Option<Arc<T>> {
        self.0.lock().get(&id)?.upgrade()
    }
}
