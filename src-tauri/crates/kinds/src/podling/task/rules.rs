//! The checks of a task.

use qd_manifest::{FieldPath, Json};
use qd_model::podling::Task;
use qd_model::{Report, from_value_strict};
use qd_spec::RuleContext;
use serde_json::Value;

use crate::podling::enums::{HEALTH_STATUSES, TASK_STATUSES};
use crate::podling::rules::Check;

pub(super) fn check(document: &Value, context: &RuleContext, report: &mut Report) {
    let Ok(task) = from_value_strict::<Task>(document) else { return };
    let mut check = Check::new(context, report);
    if document.has("taskId") {
        check.spelling(FieldPath::of("status"), &task.status, &TASK_STATUSES);
        return check.spelling(FieldPath::of("healthStatus"), &task.health_status, &HEALTH_STATUSES);
    }
    check.required(FieldPath::of("name"), &task.name, "Give the task a name.");
    check.restarts(&task.restart_policy);
    check.dropped(document, &["nodeId", "status", "resources"]);
    check.place(FieldPath::of("name"), None);
    check.process(&FieldPath::root(), task.process(), true);
}
