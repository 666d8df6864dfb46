//! What Review says about writes to several kinds. Podling's routes often do less than their names suggest.

use std::collections::BTreeSet;

use qd_manifest::Json;
use qd_model::NoteLevel;
use qd_model::step::Operation;
use qd_spec::plan::{Plan, Write};

pub(super) const STATUS_WARNING: &str =
    "This is how workers report. It starts and stops nothing, and the worker may overwrite it.";

pub(super) fn warn_of_time_limit(plan: &mut Plan) {
    plan.note(
        NoteLevel::Warning,
        "A worker marks anything that runs for over 30 minutes as failed, and removes a pod's containers.",
    );
}

/// Refuses an update that changes a top-level field for which `can_change` is false. It compares the documents and
/// not the models, so that an edit of a field that we do not know is refused too.
pub(super) fn refuse_fixed_fields<M>(write: &Write<M>, can_change: fn(&str) -> bool, plan: &mut Plan) {
    let Operation::Update { before, body, .. } = &write.step.operation else { return };
    let (before, after) = (&before.value, &body.value);
    let fields = before.entries("").chain(after.entries("")).map(|(field, _)| field);
    let fixed: BTreeSet<_> = fields.filter(|field| before[field] != after[field] && !can_change(field)).collect();
    if !fixed.is_empty() {
        let fields = Vec::from_iter(fixed).join(", ");
        plan.note(NoteLevel::Refusal, format!("Podling cannot change {fields}. Clone the object instead."));
    }
}

/// Explains a status update. `removed` names what the update tries to remove, which the master keeps.
pub(super) fn explain_status_update<'a>(removed: impl Iterator<Item = &'a str>, plan: &mut Plan) {
    plan.note(NoteLevel::Warning, STATUS_WARNING);
    let removed: Vec<_> = removed.collect();
    if !removed.is_empty() {
        plan.note(NoteLevel::Warning, format!("Podling cannot remove {}, which will stay.", removed.join(", ")));
    }
}
