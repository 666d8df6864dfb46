//! Finds each row's counterpart in another list: its reading among the metrics, or its field values.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use qd_model::Entry;

use super::parallel::in_parts;

/// Two lists in the order of their keys.
pub(super) struct Join<'a> {
    rows: &'a [Arc<Entry>],
    others: &'a [Arc<Entry>],
    belong_together: fn(&Entry, &Entry) -> bool,
    /// For each row, the position of its counterpart. Only a pass over all rows needs them.
    paired: OnceLock<Vec<Option<u32>>>,
}

impl<'a> Join<'a> {
    pub fn new(rows: &'a [Arc<Entry>], others: &'a [Arc<Entry>], belong_together: fn(&Entry, &Entry) -> bool) -> Self {
        Self { rows, others, belong_together, paired: OnceLock::new() }
    }

    /// A pass over all rows gives the entry's `position` among them, and the lists are then paired once.
    pub fn counterpart(&self, entry: &Entry, position: Option<usize>) -> Option<&'a Entry> {
        let found = match position {
            Some(position) => {
                self.paired.get_or_init(|| in_parts(self.rows.len(), |part| self.pair(part)).concat())[position]
            }
            None => self.checked(self.search(entry), entry),
        };
        Some(&self.others[found? as usize])
    }

    fn pair(&self, part: Range<usize>) -> Vec<Option<u32>> {
        let rows = &self.rows[part];
        let mut next = rows.first().map_or(0, |first| self.search(first));
        let counterpart = |entry: &Arc<Entry>| {
            next += self.others[next..].iter().take_while(|other| self.is_before(other, entry)).count();
            self.checked(next, entry)
        };
        rows.iter().map(counterpart).collect()
    }

    fn search(&self, entry: &Entry) -> usize {
        self.others.partition_point(|other| self.is_before(other, entry))
    }

    /// A folder's keys name files too, so a counterpart's key may be the lower.
    fn is_before(&self, other: &Entry, entry: &Entry) -> bool {
        other.key < entry.key && !(self.belong_together)(other, entry)
    }

    fn checked(&self, position: usize, entry: &Entry) -> Option<u32> {
        (self.belong_together)(self.others.get(position)?, entry).then_some(position as u32)
    }
}
