//! Brings texts into the processor's cache before they are searched. A search waits for one text at a time, and a loop
//! that does nothing else waits for many at once.

use std::hint::black_box;
use std::ops::Range;

/// The texts of so many rows fit the nearest cache.
const BATCH: usize = 16;

/// The rows in stretches to prefetch together.
pub(super) fn batches(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(BATCH).map(move |start| start..rows.end.min(start + BATCH))
}

/// Reads what holds each text, and then the text's first byte.
pub(super) fn prefetch<'t>(texts: impl Iterator<Item = &'t str> + Clone) {
    black_box(texts.clone().map(str::len).sum::<usize>());
    black_box(texts.filter_map(|text| text.bytes().next()).map(usize::from).sum::<usize>());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_batches_cover_the_rows_once_and_in_order() {
        for rows in [7..7, 7..8, 0..2 * BATCH, 7..3 * BATCH] {
            assert!(batches(rows.clone()).flatten().eq(rows));
        }
    }
}
