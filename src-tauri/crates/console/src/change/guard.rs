//! Guard rails: the read-only lock, and the names that must be typed.

use qd_spec::plan::{NoteLevel, Planned};
use qd_spec::step::Operation;
use qd_spec::{ConnectionId, Json};

use crate::{Console, Error, ErrorCode, Result};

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
