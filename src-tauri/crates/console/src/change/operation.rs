//! Questions about what a step does.

use qd_spec::Json;
use qd_spec::kubernetes::actions::EVICT;
use qd_spec::plan::{NoteLevel, Planned};
use qd_spec::step::Operation;

pub(super) fn removes(operation: &Operation) -> bool {
    matches!(operation, Operation::Delete { .. }) || evicts(operation)
}

/// As in `kubectl drain`, a pod that cannot be evicted does not keep the others from it.
pub(super) fn evicts(operation: &Operation) -> bool {
    matches!(operation, Operation::Action { name, .. } if name == EVICT)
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
