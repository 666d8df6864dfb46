//! What an HTTP client knows of the port forward that it goes through.

use std::sync::Arc;

use parking_lot::Mutex;
use qd_model::Key;
use tokio::sync::watch;

use crate::{Error, ErrorCode, Result};

/// The pod's port at which a tunnel ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TunnelEnd {
    pub pod: Key,
    /// A StatefulSet's pod comes back under the same name.
    pub uid: Box<str>,
    pub port: u16,
}

/// The state of a port forward. A client sees only a loopback port that hangs up, and this tells it why.
#[derive(Clone, Debug)]
pub struct Tunnel {
    /// Where it leads now, or why it leads nowhere.
    pub end: watch::Receiver<Result<TunnelEnd>>,
    /// Why the latest TCP connection through it failed, if it did.
    pub failure: Arc<Mutex<Option<Error>>>,
}

impl Tunnel {
    /// Where it leads now. Once the forward has ended this fails, since another program may have taken its port.
    pub fn end(&self) -> Result<TunnelEnd> {
        match self.end.has_changed() {
            Ok(_) => self.end.borrow().clone(),
            Err(_) => Err(Error::new(ErrorCode::Unreachable, "The port forward has ended. Connect again.")),
        }
    }

    /// Why a request through it broke off, as far as the forward knows.
    pub(super) fn cause(&self) -> Option<Error> {
        self.end().err().or_else(|| self.failure.lock().clone())
    }
}
