//! The form of a new task. A stored one can only have its status set.

use qd_manifest::Json;
use qd_spec::form::*;
use serde_json::Value;

use crate::podling::enums::{HEALTH_STATUSES, TASK_STATUSES};
use crate::podling::forms::{image, name, process, restart_policy, set_status};

pub(super) fn form(document: &Value) -> Form {
    if document.has("taskId") {
        let own = [
            choice("healthStatus", "Health", HEALTH_STATUSES),
            text("containerId", "Container id"),
            text("error", "Error"),
        ];
        return set_status(&TASK_STATUSES, own);
    }
    Form::new([section("Basics", [name(), image(), restart_policy().rare()]), section("Container", [process()])])
}
