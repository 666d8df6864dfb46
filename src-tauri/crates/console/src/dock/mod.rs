//! What the dock holds: logs, terminals and port forwards. Each is a view, and ends as views do.

pub mod forward;
pub mod logs;
mod pods;
pub mod terminal;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use qd_connect::Containers;
use qd_spec::ConnectionId;
use tokio::sync::{oneshot, watch};

use crate::{Console, Error, Result, Session, ViewId};

#[derive(Default)]
pub(crate) struct Dock {
    logs: Controls<logs::Control>,
    terminals: Controls<terminal::Control>,
    forwards: watch::Sender<Vec<forward::ForwardView>>,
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

impl Console {
    /// A view that knows its own id, and begins only after `register` has seen it.
    fn start_steered_view<F: Future<Output = ()> + Send + 'static>(
        &self,
        connection: &ConnectionId,
        register: impl FnOnce(ViewId),
        work: impl FnOnce(ViewId) -> F + Send + 'static,
    ) -> ViewId {
        let (tell, told) = oneshot::channel();
        let id = self.start_view(Some(connection), async move {
            if let Ok(id) = told.await {
                work(id).await;
            }
        });
        register(id);
        tell.send(id).ok();
        id
    }
}

fn containers(session: &Session) -> Result<&dyn Containers> {
    session
        .connection
        .containers()
        .ok_or_else(|| Error::unsupported("logs, terminals or port forwards").on(&session.id))
}
