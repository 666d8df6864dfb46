//! The latest changes of one connection.

use std::collections::VecDeque;
use std::sync::Arc;

use qd_model::{Key, KindId};

pub(super) const MOST_CHANGES: usize = 5000;
pub(super) const MOST_BYTES: usize = 8 << 20;
/// So that an object which is rewritten all the time does not push out the changes of the others.
pub(super) const MOST_PER_OBJECT: usize = 50;

/// What happened to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChangeVerb {
    Created,
    Updated,
    /// It was deleted, and waits for its finalizers or its grace period.
    Deleting,
    Deleted,
}

/// A change that a watch reported.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// Counts up from 1.
    pub id: u32,
    pub kind: KindId,
    pub key: Key,
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub verb: ChangeVerb,
    /// The server's time of the write, or else `noticed`.
    pub time: i64,
    pub noticed: i64,
    /// Whether it was noticed only when the list was read again.
    pub is_late: bool,
    /// The fields that differ, as a list in words. `None` where the versions could not be compared.
    pub fields: Option<String>,
    pub changes_template: bool,
    pub managers: Vec<String>,
    /// The masked object before and after, as JSON. A side is `None` where the object does not exist.
    pub versions: Option<[Option<Arc<str>>; 2]>,
    /// Whether earlier changes of its object were dropped for [`MOST_PER_OBJECT`].
    pub follows_dropped: bool,
}

impl Change {
    fn size(&self) -> usize {
        let copies = self.versions.iter().flatten().flatten().map(|copy| copy.len());
        let words = self.managers.iter().chain(&self.fields).map(String::len);
        size_of::<Self>() + 2 * self.key.len() + copies.chain(words).sum::<usize>()
    }

    fn has_object_of(&self, other: &Self) -> bool {
        self.key == other.key && self.kind == other.kind
    }
}

#[derive(Default)]
pub(super) struct Log {
    /// Oldest first.
    pub changes: VecDeque<Change>,
    pub bytes: usize,
    /// When the newest change that was dropped for lack of room was noticed.
    pub dropped_until: Option<i64>,
    last_id: u32,
}

impl Log {
    pub fn push(&mut self, change: Change) {
        let own = self.changes.iter().enumerate().filter(|(_, other)| other.has_object_of(&change));
        let own: Vec<_> = own.map(|(position, _)| position).collect();
        if own.len() >= MOST_PER_OBJECT {
            self.changes[own[1]].follows_dropped = true;
            self.bytes -= self.changes.remove(own[0]).map_or(0, |oldest| oldest.size());
        }
        self.last_id = self.last_id.wrapping_add(1);
        self.bytes += change.size();
        self.changes.push_back(Change { id: self.last_id, ..change });
        while (self.changes.len() > MOST_CHANGES || self.bytes > MOST_BYTES)
            && let Some(oldest) = self.changes.pop_front()
        {
            self.bytes -= oldest.size();
            self.dropped_until = Some(oldest.noticed);
        }
    }

    /// Forgets every change. Their ids are not used again.
    pub fn clear(&mut self) {
        *self = Self { last_id: self.last_id, ..Self::default() };
    }
}
