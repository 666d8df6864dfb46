//! When Kubernetes erases stored data: a StatefulSet's claim retention, and a volume's reclaim policy.

use std::ops::Range;

use qd_model::from_value;
use qd_model::kubernetes::{Claim, STATEFUL_SET, StatefulSet, VOLUME, Volume};
use qd_model::step::{Operation, Step};

/// The claims of a StatefulSet's pods that a write deletes.
pub(super) struct DeletedClaims<'a> {
    set: &'a StatefulSet,
    /// The ordinals of the pods that remain.
    kept: Range<i64>,
}

impl<'a> DeletedClaims<'a> {
    pub fn by_deleting(set: &'a StatefulSet) -> Option<Self> {
        set.spec.deletes_claims_when_deleted().then_some(Self { set, kept: 0..0 })
    }

    pub fn by_scaling(before: &'a StatefulSet, after: &StatefulSet) -> Option<Self> {
        let (had, kept) = (before.spec.pod_ordinals(), after.spec.pod_ordinals());
        let shrinks = !had.is_empty() && (had.start < kept.start || had.end > kept.end);
        (shrinks && after.spec.deletes_claims_when_scaled()).then_some(Self { set: before, kept })
    }

    /// Claims are named `TEMPLATE-SET-ORDINAL`. The controller deletes only those of pods that exist.
    pub fn includes(&self, namespace: &str, claim: &str) -> bool {
        let StatefulSet { metadata, spec, .. } = self.set;
        let ordinal = |template: &Claim| {
            claim.strip_prefix(&format!("{}-{}-", template.metadata.name, metadata.name))?.parse().ok()
        };
        let mut ordinals = spec.volume_claim_templates.iter().filter_map(ordinal);
        namespace == metadata.namespace
            && ordinals.any(|own| spec.pod_ordinals().contains(&own) && !self.kept.contains(&own))
    }
}

/// Whether the object's own policy makes this step erase data.
pub fn erases_data(step: &Step) -> bool {
    match (&*step.kind, &step.operation) {
        (STATEFUL_SET, Operation::Delete { before, orphan: false, .. }) => {
            DeletedClaims::by_deleting(&from_value(&before.value)).is_some()
        }
        (STATEFUL_SET, Operation::Update { before, body, .. }) => {
            DeletedClaims::by_scaling(&from_value(&before.value), &from_value(&body.value)).is_some()
        }
        (VOLUME, Operation::Delete { before, .. }) => from_value::<Volume>(&before.value).is_deleted_on_release(),
        (VOLUME, Operation::Update { before, body, .. }) => {
            let [before, after] = [before, body].map(|body| from_value::<Volume>(&body.value));
            before.is_released() && !before.is_deleted_on_release() && after.is_deleted_on_release()
        }
        _ => false,
    }
}
