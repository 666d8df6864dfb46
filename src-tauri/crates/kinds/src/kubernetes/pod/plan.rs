//! What Review says of a write to a running pod.

use qd_model::kubernetes::{DEBUG, EVICT, FORCE_DELETE, Pod};
use qd_model::{NoteLevel, wording};
use qd_spec::plan::{Plan, Write};

use crate::kubernetes::sizing::sized_containers;

pub(super) fn explain(write: &Write<Pod>, plan: &mut Plan) {
    let Some(pod) = write.before.filter(|_| write.live) else { return };
    match (write.action, write.after) {
        (Some((EVICT, _)), _) => eviction(pod, plan),
        (Some((FORCE_DELETE, _)), _) => forced_deletion(pod, plan),
        (Some((DEBUG, _)), _) => {
            let text = "The container sees its target's processes and the pod's network, and stops after an hour. \
                        It stays listed in the pod until that is deleted, and Undo cannot take it off.";
            plan.note(NoteLevel::Info, text);
        }
        (None, Some(after)) => restarts(pod, after, plan),
        _ => {}
    }
}

fn eviction(pod: &Pod, plan: &mut Plan) {
    if pod.status.is_finished() {
        return;
    }
    if pod.metadata.controller().is_none() {
        plan.note(NoteLevel::Danger, "No controller replaces this pod, and Undo cannot bring it back.");
    }
    if pod.spec.volumes.iter().any(|volume| volume.sources.contains_key("emptyDir")) {
        plan.note(NoteLevel::Danger, "The files in its emptyDir volumes are lost.");
    }
}

fn forced_deletion(pod: &Pod, plan: &mut Plan) {
    let node = &pod.spec.node_name;
    if !node.is_empty() && !pod.status.is_finished() {
        let text = format!(
            "Nothing waits for {node} to confirm that the containers have stopped. If that node is only cut off, \
             they go on running there."
        );
        plan.note(NoteLevel::Danger, text);
        if let Some(owner) = pod.metadata.controller().filter(|owner| owner.kind == "StatefulSet") {
            let text = format!(
                "StatefulSet {} starts another pod with this one's name and volumes. If both run, they can corrupt \
                 its data.",
                owner.name
            );
            plan.note(NoteLevel::Danger, text);
        }
    }
    if !pod.metadata.finalizers.is_empty() {
        let finalizers = wording::listed(&pod.metadata.finalizers);
        plan.note(NoteLevel::Warning, format!("It stays even so, until its finalizers are removed: {finalizers}."));
    }
}

/// A resize restarts a container only where its policy for a changed resource says so.
fn restarts(before: &Pod, after: &Pod, plan: &mut Plan) {
    for ((_, _, old), (_, _, new)) in sized_containers(&before.spec).zip(sized_containers(&after.spec)) {
        let amounts = |resource: &str| {
            [old, new].map(|it| (it.resources.requests.quantity(resource), it.resources.limits.quantity(resource)))
        };
        let restarting = new.resize_policy.iter().filter(|policy| policy.restart_policy == "RestartContainer");
        let mut resources = restarting.map(|policy| &*policy.resource_name);
        if let Some(resource) = resources.find(|resource| matches!(amounts(resource), [old, new] if old != new)) {
            let text = format!("Container {} restarts, as its resize policy for {resource} asks.", new.name);
            plan.note(NoteLevel::Warning, text);
        }
    }
}
