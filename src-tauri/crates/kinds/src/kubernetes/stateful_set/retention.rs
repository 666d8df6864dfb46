//! A StatefulSet's claim retention: which volume claims a change to the set deletes.

use std::collections::HashSet;
use std::ops::Range;

use qd_model::kubernetes::{CLAIM, Claim, StatefulSet};
use qd_model::{Entry, Note, NoteLevel, Snapshot};

use crate::kubernetes::listing::{Item, MOST_ROWS};
use crate::kubernetes::volume::erased_volumes;

/// The claims of a StatefulSet's pods that a write deletes.
pub(super) struct DeletedClaims<'a> {
    set: &'a StatefulSet,
    /// The ordinals of the pods that remain.
    kept: Range<i64>,
}

impl<'a> DeletedClaims<'a> {
    pub fn all(set: &'a StatefulSet) -> Self {
        Self { set, kept: 0..0 }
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

/// For a StatefulSet that changes from `before` to `after`, by an update or by being created again.
pub(super) fn losses(before: &StatefulSet, after: &StatefulSet, snapshot: &Snapshot) -> Vec<Note> {
    let mut notes = Vec::new();
    let [old, new] = [before, after].map(|set| set.spec.selector.iter().flat_map(|it| &it.0).collect::<HashSet<_>>());
    if old != new {
        let text = "With another selector, a new set may not adopt the old one's pods, and cannot make its own while they hold the names.";
        notes.push(Note::new(NoteLevel::Warning, text));
    }
    for (deletes, deleted, event) in [
        (after.spec.deletes_claims_when_deleted(), before.spec.deletes_claims_when_deleted(), "deleting this set"),
        (after.spec.deletes_claims_when_scaled(), before.spec.deletes_claims_when_scaled(), "scaling this set down"),
    ] {
        if deletes && !deleted {
            notes.push(Note::new(
                NoteLevel::Warning,
                format!("From now on, {event} deletes the volume claims of its pods."),
            ));
        }
    }
    let Some(deleted_claims) = DeletedClaims::by_scaling(before, after) else { return notes };
    let is_deleted_claim = |claim: &&Entry| deleted_claims.includes(&claim.meta.namespace, &claim.meta.name);
    let claims = snapshot.seen_covering(CLAIM, after.metadata.namespace_or_default()).map(|claim| &**claim);
    let claims = claims.filter(is_deleted_claim).map(|claim| Item::listed(CLAIM, claim)).collect::<Vec<_>>();
    let claims = claims.reporting(|gap| notes.push(Note::unchecked("Which claims are deleted", &gap)));
    let text = "Its claim retention is Delete, so the volume claims of the pods that stop are deleted. Undo does not bring their data back.";
    notes.push_mut(Note::new(NoteLevel::Danger, text)).rows(claims.iter().take(MOST_ROWS).map(Item::row));
    notes.extend(erased_volumes(
        &claims.iter().map(|claim| (&*claim.namespace, &*claim.name)).collect::<Vec<_>>(),
        snapshot,
    ));
    notes
}
