//! Guard rails: the read-only lock, and the names that must be typed.

use std::sync::Arc;

use qd_spec::plan::{NoteLevel, Planned};
use qd_spec::step::Operation;
use qd_spec::{ConnectionId, Json};

use crate::{Console, Error, ErrorCode, Result, Session};

impl Console {
    /// Refuses where the connection is locked. Whatever can change a cluster asks this first.
    pub fn ensure_writable(&self, connection: &ConnectionId) -> Result<()> {
        let profile = self.profile(connection)?;
        if profile.read_only {
            let message = format!("{} is locked read-only. Unlock it in its settings to make changes.", profile.name);
            return Err(Error::new(ErrorCode::ReadOnly, message).on(connection));
        }
        Ok(())
    }

    /// A cluster's lock may show only once the connection has found out which cluster it is.
    pub(crate) async fn writable_session(&self, connection: &ConnectionId) -> Result<Arc<Session>> {
        self.ensure_writable(connection)?;
        let session = self.session(connection).await?;
        self.ensure_writable(connection).map(|()| session)
    }

    pub(crate) async fn until_locked(&self, connection: &ConnectionId) -> Error {
        let mut changed = self.connections_changed.subscribe();
        loop {
            if let Err(locked) = self.ensure_writable(connection) {
                return locked;
            }
            changed.changed().await.ok();
        }
    }

    /// What the steps' kinds ask for, and the name of each production connection that loses something.
    pub(super) fn names_to_type(&self, steps: &[Planned]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for planned in steps {
            let profile = self.profile(&planned.step.connection)?;
            let production = (profile.production && is_destructive(planned)).then_some(profile.name);
            for name in production.into_iter().chain(planned.confirmation.clone()) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        Ok(names)
    }
}

/// Only the connection knows what an action does, so each counts.
pub(super) fn is_destructive(planned: &Planned) -> bool {
    let by_itself = match &planned.step.operation {
        Operation::Create { .. } => false,
        Operation::Update { before, body, .. } => {
            body.value.int("spec.replicas") == Some(0) && before.value.int("spec.replicas") != Some(0)
        }
        Operation::Delete { .. } | Operation::Action { .. } => true,
    };
    by_itself || planned.notes.iter().any(|note| note.level == NoteLevel::Danger)
}
