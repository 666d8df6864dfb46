//! What both kinds check and say before they plan the operator's work.

use qd_model::NoteLevel;
use qd_model::kubernetes::ObjectMeta;
use qd_model::storage::{Driver, STORAGE_NODE};
use qd_spec::plan::{Plan, Write};

/// The object that is written or deleted; `None` if the write is refused. `parts` gives a model's metadata and type.
pub(super) fn subject<'a, M>(
    write: &Write<'a, M>,
    parts: fn(&M) -> (&ObjectMeta, Option<Driver>),
    plan: &mut Plan,
) -> Option<&'a M> {
    let object = write.after.or(write.before).filter(|_| write.action.is_none())?;
    let (metadata, driver) = parts(object);
    if write.before.and_then(|before| parts(before).1).is_some_and(|was| Some(was) != driver) {
        plan.note(NoteLevel::Refusal, "The type of storage cannot change. Create new storage and move the data over.");
        return None;
    }
    if let Err(gap) = write.snapshot.list_covering(STORAGE_NODE, metadata.namespace_or_default()) {
        let text = format!("The steps cannot be planned: {gap}.");
        plan.note(NoteLevel::Refusal, text);
        return None;
    }

    Some(object)
}

/// What applying storage of this type does not do.
pub(super) fn left_undone(driver: Driver) -> Option<&'static str> {
    match driver {
        Driver::Nfs => None,
        Driver::Glusterfs => Some(
            "Only the GlusterFS daemons are started. Peers and volumes are left to Heketi or the administrator, \
             and Kubernetes has had no built-in GlusterFS volumes since 1.26.",
        ),
        Driver::Swift | Driver::Mock => {
            Some("Swift and mock storage is checked, stored and exported, but not deployed.")
        }
    }
}

pub(super) fn note_left_undone(driver: Option<Driver>, plan: &mut Plan) {
    if let Some(text) = driver.and_then(left_undone) {
        plan.note(NoteLevel::Info, text);
    }
}
