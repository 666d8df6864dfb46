//! The owner references of a new object. One to an owner that is gone would have the collector delete it at once.

use std::collections::HashMap;

use qd_manifest::{FieldPath, Json};
use qd_model::step::{Assignment, Body};
use qd_model::{Note, NoteLevel};
use serde_json::Value;

use super::Request;
use super::resolve::rewritten;
use crate::plan::Lineage;

/// The state of the object that has the kind and name in an owner reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OwnerState {
    Present {
        uid: String,
    },
    /// Absent, or being deleted.
    Gone,
    Unreadable,
}

/// The state of each owner, by the uid in its owner reference.
pub type Owners = HashMap<String, OwnerState>;

/// Keeps the references to owners that are there, or that an earlier step brings back, and drops the rest.
/// `restored_by` gives that step for a uid. Returns the uids that have to wait for such a step.
pub(super) fn settle_owners(
    restored_by: impl Fn(&str) -> Option<usize>,
    lineage: &Lineage,
    request: &Request,
    owners: &Owners,
    body: &mut Body,
    notes: &mut Vec<Note>,
) -> Vec<Assignment> {
    let path = FieldPath::of("metadata.ownerReferences");
    let stated = body.value.list("metadata.ownerReferences");
    if stated.is_empty() || request.assigned.iter().any(|(_, _, to)| to.starts_with(&path)) {
        return Vec::new();
    }
    let (mut kept, mut waiting) = (Vec::new(), Vec::new());
    for reference in stated {
        let (uid, title) = (reference.text("uid"), format!("{} {}", reference.text("kind"), reference.text("name")));
        let mut reference = reference.clone();
        match (restored_by(uid), owners.get(uid)) {
            (Some(from_step), _) => {
                let to = path.index(kept.len()).key("uid");
                waiting.push(Assignment { from_step, from: FieldPath::of("metadata.uid"), to });
            }
            (None, Some(OwnerState::Present { uid: now })) if lineage.is_same(uid, now) => {
                reference["uid"] = now.as_str().into();
            }
            (None, Some(OwnerState::Unreadable)) => {
                let text = format!("Its owner, {title}, cannot be read. If that is gone, Kubernetes deletes this too.");
                notes.push(Note::new(NoteLevel::Warning, text));
            }
            (None, Some(_)) => {
                let text = format!(
                    "Its owner, {title}, is gone. The reference is left out, or Kubernetes would delete this too."
                );
                notes.push(Note::new(NoteLevel::Info, text));
                continue;
            }
            (None, None) => {}
        }
        kept.push(reference);
    }
    let mut value = body.value.clone();
    match value["metadata"].as_object_mut() {
        Some(metadata) if kept.is_empty() => drop(metadata.shift_remove("ownerReferences")),
        _ => value["metadata"]["ownerReferences"] = Value::Array(kept),
    }
    *body = rewritten(body, value);
    waiting
}
