//! When Kubernetes erases stored data: a StatefulSet's claim retention, and a volume's reclaim policy.

use std::ops::Range;

use serde_json::Value;

use super::{STATEFUL_SET, VOLUME};
use crate::Json;
use crate::step::{Operation, Step};

/// The claims of a StatefulSet's pods that a write has deleted.
pub(super) struct Condemned<'a> {
    set: &'a Value,
    /// The ordinals of the pods that remain.
    kept: Range<i64>,
}

impl<'a> Condemned<'a> {
    pub fn by_deleting(set: &'a Value) -> Option<Self> {
        deletes_claims(set, "whenDeleted").then_some(Self { set, kept: 0..0 })
    }

    pub fn by_scaling(before: &'a Value, after: &Value) -> Option<Self> {
        let (had, kept) = (ordinals(before), ordinals(after));
        let shrinks = !had.is_empty() && (had.start < kept.start || had.end > kept.end);
        (shrinks && deletes_claims(after, "whenScaled")).then_some(Self { set: before, kept })
    }

    /// Claims are named `TEMPLATE-SET-ORDINAL`. Only those of pods that exist get the reference that dooms them.
    pub fn includes(&self, claim: &str) -> bool {
        let ordinal = |template: &Value| {
            let prefix = format!("{}-{}-", template.text("metadata.name"), self.set.text("metadata.name"));
            claim.strip_prefix(&prefix)?.parse().ok()
        };
        let mut ordinals_of_claim = self.set.list("spec.volumeClaimTemplates").iter().filter_map(ordinal);
        ordinals_of_claim.any(|own| ordinals(self.set).contains(&own) && !self.kept.contains(&own))
    }
}

pub(super) fn deletes_claims(set: &Value, occasion: &str) -> bool {
    set["spec"]["persistentVolumeClaimRetentionPolicy"][occasion] == "Delete"
        && !set.list("spec.volumeClaimTemplates").is_empty()
}

fn ordinals(set: &Value) -> Range<i64> {
    let start = set.int("spec.ordinals.start").unwrap_or(0);
    start..start.saturating_add(set.int("spec.replicas").unwrap_or(1))
}

/// Whether an update gives a volume the reclaim policy `Delete`.
pub(super) fn turns_to_deleting(before: &Value, after: &Value) -> bool {
    let deletes = |volume: &Value| volume.text("spec.persistentVolumeReclaimPolicy") == "Delete";
    deletes(after) && !deletes(before)
}

/// Whether a volume has lost its claim, so that its reclaim policy takes effect at once.
pub(super) fn is_released(volume: &Value) -> bool {
    matches!(volume.text("status.phase"), "Released" | "Failed")
}

/// Whether the object's own policy makes this step erase data.
pub fn erases_data(step: &Step) -> bool {
    match (&*step.kind, &step.operation) {
        (STATEFUL_SET, Operation::Delete { before, orphan: false, .. }) => {
            Condemned::by_deleting(&before.value).is_some()
        }
        (STATEFUL_SET, Operation::Update { before, body, .. }) => {
            Condemned::by_scaling(&before.value, &body.value).is_some()
        }
        (VOLUME, Operation::Delete { before, .. }) => {
            before.value.text("spec.persistentVolumeReclaimPolicy") == "Delete"
        }
        (VOLUME, Operation::Update { before, body, .. }) => {
            is_released(&before.value) && turns_to_deleting(&before.value, &body.value)
        }
        _ => false,
    }
}
