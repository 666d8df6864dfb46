//! Questions about what a step does.

use qd_kinds::kubernetes::finalizers::Finalizer;
use qd_model::kubernetes::{AnyObject, EVICT, removes_pod};
use qd_model::step::{Body, Operation, Step};
use qd_model::{NoteLevel, from_value};
use qd_spec::plan::Planned;
use serde_json::Value;

pub(super) fn removes(operation: &Operation) -> bool {
    matches!(operation, Operation::Delete { .. })
        || matches!(operation, Operation::Action { name, .. } if removes_pod(name))
}

/// Whether it takes a finalizer off an object that is being deleted.
pub(super) fn lets_go(Step { kind, operation, .. }: &Step) -> bool {
    let Operation::Update { before, body, .. } = operation else { return false };
    let [old, new] = [before, body].map(|it| Finalizer::all_of(kind, &it.value).len());
    new < old && from_value::<AnyObject>(&before.value).metadata.is_deleting()
}

/// Whether it is an eviction. As in `kubectl drain`, one that fails does not stop the others.
pub(super) fn evicts(operation: &Operation) -> bool {
    matches!(operation, Operation::Action { name, .. } if name == EVICT)
}

/// Whether a step removes or stops something. Every action counts, since only the connection knows what it does.
pub(super) fn is_destructive(planned: &Planned) -> bool {
    let by_itself = match &planned.step.operation {
        Operation::Create { .. } => false,
        Operation::Update { before, body, .. } => {
            let replicas = |body: &Body| match &planned.step.scales {
                Some(path) => path.get(&body.value).and_then(Value::as_i64),
                None => from_value::<AnyObject>(&body.value).spec.replicas,
            };
            replicas(body) == Some(0) && replicas(before) != Some(0)
        }
        Operation::Delete { .. } | Operation::Action { .. } => true,
    };
    by_itself || planned.notes.iter().any(|note| note.level == NoteLevel::Danger)
}
