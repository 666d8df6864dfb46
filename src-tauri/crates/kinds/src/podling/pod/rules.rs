//! The checks of a pod.

use std::collections::HashSet;

use qd_manifest::{FieldPath, Json};
use qd_model::podling::{Pod, Resources};
use qd_model::{Report, from_value_strict, show_cpu};
use qd_spec::RuleContext;
use serde_json::Value;

use crate::podling::enums::POD_STATUSES;
use crate::podling::rules::{AMOUNT, Check, DROPPED, LOW_LIMIT, NODE_REFUSES, REPEATED, REQUIRED};

pub(super) fn check(document: &Value, context: &RuleContext, report: &mut Report) {
    // A field of the wrong type is the schema's to report.
    let Ok(pod) = from_value_strict::<Pod>(document) else { return };
    let mut check = Check::new(context, report);
    if document.has("podId") {
        check.spelling(FieldPath::of("status"), &pod.status, &POD_STATUSES);
        return check.length(FieldPath::of("reason"), &pod.reason);
    }
    check.required(FieldPath::of("name"), &pod.name, "Give the pod a name.");
    check.length(FieldPath::of("namespace"), &pod.namespace);
    check.restarts(&pod.restart_policy);
    check.dropped(document, &["nodeId", "status"]);
    check.place(FieldPath::of("containers"), Some(pod.requests()));
    if pod.containers.is_empty() {
        check.report.add(REQUIRED, FieldPath::of("containers"), "A pod needs at least one container.");
    }
    let mut names = HashSet::new();
    for (index, container) in pod.containers.iter().enumerate() {
        let path = FieldPath::of("containers").index(index);
        check.required(path.field("name"), &container.name, "Give the container a name.");
        if !container.name.is_empty() && !names.insert(&container.name) {
            check.report.add(
                REPEATED,
                path.field("name"),
                format!("Another container is already named {}.", container.name),
            );
        }
        check.process(&path, container.process(), false);
        resources(&mut check, &path.field("resources"), container.resources);
        let unused = [
            ("command", container.command.is_empty()),
            ("args", container.args.is_empty()),
            ("workingDir", container.working_dir.is_empty()),
        ];
        for (field, _) in unused.into_iter().filter(|(_, is_empty)| !is_empty) {
            check.report.add(
                DROPPED,
                path.field(field),
                format!("Podling never passes {field} on, so the image's own applies."),
            );
        }
    }
}

fn resources(check: &mut Check, path: &FieldPath, Resources { requests, limits }: Resources) {
    for (name, request, limit, least, shown) in
        [("cpu", requests.cpu, limits.cpu, 10, "10m"), ("memory", requests.memory, limits.memory, 6 << 20, "6Mi")]
    {
        let at_limit = path.field("limits").field(name);
        if request < 0 {
            check.report.add(AMOUNT, path.field("requests").field(name), "A request cannot be negative.");
        }
        if limit != 0 && limit < least {
            check.report.add(AMOUNT, at_limit, format!("A limit must be at least {shown}."));
        } else if limit != 0 && limit < request {
            check.report.add(LOW_LIMIT, at_limit, "The limit is below the request.");
        }
    }
    if let Some(node) = check.candidates.iter().find(|node| limits.cpu > node.resources.capacity.cpu) {
        let cores = show_cpu(node.resources.capacity.cpu);
        let message = format!(
            "{} registered {cores} cores. Docker refuses a limit above what the host really has.",
            node.address()
        );
        check.report.add(NODE_REFUSES, path.field("limits.cpu"), message);
    }
}
