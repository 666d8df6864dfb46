//! The latest changes to a collection, for readers that each catch up at their own pace.

use std::collections::VecDeque;
use std::collections::vec_deque::Iter;

use qd_model::EntryChange;

/// Each change keeps an old entry in memory. A reader that is further behind than this reads the whole list again.
pub(super) const CAPACITY: usize = 2048;

/// A place in a [`ChangeLog`]: the number of changes before it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Position(u64);

#[derive(Default)]
pub(super) struct ChangeLog {
    changes: VecDeque<EntryChange>,
    end: Position,
}

impl ChangeLog {
    pub fn push(&mut self, change: EntryChange) {
        if self.changes.len() == CAPACITY {
            self.changes.pop_front();
        }
        self.changes.push_back(change);
        self.end.0 += 1;
    }

    /// Notes that there were changes without recording them, so that every reader has missed some.
    pub fn skip(&mut self) {
        self.changes.clear();
        self.end.0 += 1;
    }

    pub fn end(&self) -> Position {
        self.end
    }

    /// The changes after `position`, oldest first, or `None` if some of them are no longer here.
    pub fn since(&self, position: Position) -> Option<Iter<'_, EntryChange>> {
        let count = usize::try_from(self.end.0 - position.0).ok()?;
        Some(self.changes.range(self.changes.len().checked_sub(count)?..))
    }
}
