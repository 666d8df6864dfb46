//! Credentials that come from a login. Each user has one login at a time, and a failed one is repeated only on request.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use futures::future::{BoxFuture, FutureExt, Shared, TryFutureExt};
use parking_lot::Mutex;
use qd_model::Stated;

use super::credential::Credential;
use super::kubeconfig::Context;
use super::oidc::Oidc;
use super::plugin::Plugin;
use crate::{Error, ErrorCode, Result};

type Attempt = Shared<BoxFuture<'static, Result<Arc<Credential>>>>;

/// The latest attempt of each login, shared by all the contexts that sign in the same way.
static ATTEMPTS: LazyLock<Mutex<HashMap<String, Attempt>>> = LazyLock::new(Mutex::default);

pub(super) enum Login {
    Plugin(Plugin),
    Oidc(Oidc),
}

impl Login {
    pub fn of(context: &Context) -> Result<Option<Self>> {
        match context.user.auth_provider.name.stated() {
            None => Ok(Plugin::of(context)?.map(Self::Plugin)),
            Some("oidc") => Ok(Some(Self::Oidc(Oidc::of(context)))),
            Some(other) => Err(Error::failed(format!(
                "kubectl no longer has the auth-provider \"{other}\", and neither has Quarterdeck. Fetch the \
                 kubeconfig again, to get one with an exec plugin."
            ))),
        }
    }

    fn identity(&self) -> String {
        match self {
            Self::Plugin(plugin) => plugin.identity(),
            Self::Oidc(oidc) => oidc.identity(),
        }
    }

    /// Lets a failed login run again. Call it only when the user asks to connect.
    pub fn allow_retry(&self) {
        let mut attempts = ATTEMPTS.lock();
        let finished = attempts.get(&self.identity()).and_then(Shared::peek);
        if finished.is_some_and(|result| result.as_ref().map_or(true, |credential| credential.was_refused())) {
            attempts.remove(&self.identity());
        }
    }

    /// The running or still valid attempt of this login, or else a new one.
    pub fn credential(self) -> Attempt {
        let (mut attempts, identity) = (ATTEMPTS.lock(), self.identity());
        let stands = |attempt: &&Attempt| match attempt.peek() {
            None => true,
            Some(Ok(credential)) => !credential.needs_renewal(),
            Some(Err(error)) => error.code != ErrorCode::Unreachable,
        };
        if let Some(attempt) = attempts.get(&identity).filter(stands) {
            return attempt.clone();
        }
        let attempt = match self {
            Self::Plugin(plugin) => plugin.run().map_ok(Arc::new).boxed().shared(),
            Self::Oidc(oidc) => oidc.run().map_ok(Arc::new).boxed().shared(),
        };
        // Spawned, so that the sign-in goes on even if this caller stops waiting.
        tokio::spawn(attempt.clone());
        attempts.insert(identity, attempt.clone());
        attempt
    }
}
