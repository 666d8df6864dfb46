//! The rows under a note.

use qd_model::Cell;

const MOST_ROWS: usize = 12;

/// The first rows, then one that says how many more there are. Only those shown are made.
pub(super) fn capped(rows: impl ExactSizeIterator<Item = Vec<Cell>>) -> Vec<Vec<Cell>> {
    let (total, shown) = (rows.len(), if rows.len() > MOST_ROWS + 1 { MOST_ROWS } else { rows.len() });
    let more = (total > shown).then(|| vec![Cell::text(format!("and {} more", total - shown))]);
    rows.take(shown).chain(more).collect()
}
