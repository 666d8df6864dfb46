//! What happened between two snapshots of a lease.

use qd_model::{EntryChange, KindId};

/// The kinds that changed, each with its changes, oldest first. An object that enters or leaves a query counts as added
/// or deleted.
#[derive(Debug, Default)]
pub struct ListChanges(pub(super) Vec<(KindId, Option<Vec<EntryChange>>)>);

impl ListChanges {
    /// The changes to one kind. `None` means that anything about it may be different: this is its first snapshot, it is
    /// loading, it has become more or less complete, it is read as metadata only, or there were too many changes.
    pub fn of(&self, kind: &str) -> Option<&[EntryChange]> {
        self.iter().find(|(own, _)| **own == kind).map_or(Some(&[]), |(_, changes)| changes)
    }

    /// Each kind that changed, with what [`Self::of`] gives for it.
    pub fn iter(&self) -> impl Iterator<Item = (&KindId, Option<&[EntryChange]>)> {
        self.0.iter().map(|(kind, changes)| (kind, changes.as_deref()))
    }
}
