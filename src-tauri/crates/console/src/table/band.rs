//! The sorted rows in and around the visible range, kept in order as rows come and go.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use qd_model::Entry;

/// How many rows are kept on each side of the visible ones. The table is read again once that many have left.
const MARGIN: usize = if cfg!(test) { 3 } else { 500 };

/// An unbroken stretch of the matching rows, and how many lie on each side of it. A method that returns `None` has lost
/// track of them.
pub(super) struct Band {
    before: usize,
    rows: Vec<Arc<Entry>>,
    after: usize,
}

impl Band {
    /// `sorted` gives a range of the `matching` rows.
    pub fn around(
        visible: &Range<usize>,
        matching: usize,
        sorted: impl FnOnce(Range<usize>) -> Vec<Arc<Entry>>,
    ) -> Self {
        let kept = visible.start.saturating_sub(MARGIN)..matching.min(visible.end + MARGIN);
        Self { before: kept.start, after: matching - kept.end, rows: sorted(kept) }
    }

    pub fn matching(&self) -> usize {
        self.before + self.rows.len() + self.after
    }

    pub fn add(&mut self, entry: &Arc<Entry>, order: impl Fn(&Entry, &Entry) -> Ordering) -> Option<()> {
        match self.search(entry, order)?.err()? {
            0 if self.before > 0 => self.before += 1,
            place if place == self.rows.len() && self.after > 0 => self.after += 1,
            place => self.rows.insert(place, entry.clone()),
        }
        Some(())
    }

    pub fn remove(&mut self, entry: &Entry, order: impl Fn(&Entry, &Entry) -> Ordering) -> Option<()> {
        match self.search(entry, order)? {
            Ok(place) => drop(self.rows.remove(place)),
            Err(0) => self.before = self.before.checked_sub(1)?,
            Err(_) => self.after = self.after.checked_sub(1)?,
        }
        Some(())
    }

    fn search(&self, entry: &Entry, order: impl Fn(&Entry, &Entry) -> Ordering) -> Option<Result<usize, usize>> {
        // With no row left to compare with, an entry could be on either side.
        (!self.rows.is_empty() || self.matching() == 0).then(|| self.rows.binary_search_by(|own| order(own, entry)))
    }

    /// Drops the rows that are far from the visible ones. It fails unless it has all of those.
    pub fn trim_to(&mut self, visible: &Range<usize>) -> Option<()> {
        let start = visible.start.checked_sub(self.before)?;
        self.rows.get(start..start + visible.len())?;
        self.after += self.rows.drain(self.rows.len().min(start + visible.len() + MARGIN)..).count();
        self.before += self.rows.drain(..start.saturating_sub(MARGIN)).count();
        Some(())
    }

    /// The rows of the range that it was made around or last trimmed to.
    pub fn rows(&self, visible: &Range<usize>) -> &[Arc<Entry>] {
        &self.rows[visible.start - self.before..visible.end - self.before]
    }
}
