//! What Review says about a cluster leaving the fleet.

use qd_model::NoteLevel;
use qd_model::kubeadmiral::FederatedCluster;
use qd_model::kubeadmiral::annotations::CASCADING_DELETE;
use qd_spec::plan::{Plan, Write};

pub(super) fn explain_leaving(write: &Write<FederatedCluster>, plan: &mut Plan) {
    let Some(leaving) = write.before.filter(|_| write.is_delete() && write.live) else { return };
    let name = &leaving.metadata.name;
    if leaving.metadata.annotations.get(CASCADING_DELETE).is_some() {
        plan.note(
            NoteLevel::Danger,
            format!("{name} leaves the fleet, and everything propagated to it is deleted there."),
        );
    } else {
        plan.note(
            NoteLevel::Warning,
            format!("{name} leaves the fleet. What was propagated to it keeps running there, unmanaged."),
        );
    }
    plan.confirm_by_typing(name);
}
