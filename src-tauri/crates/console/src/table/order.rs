//! A range of the sorted rows, found without sorting the rest.

use std::cmp::Ordering;
use std::ops::Range;

use qd_model::SortKey;

use super::parallel::in_parts;

/// How many rows are drawn to guess which keys a range lies between.
const SAMPLE: usize = 2048;
/// How many of those the guess is widened by. It is over three standard deviations.
const SLACK: usize = 80;
/// Keys are read this many at a time before any is compared, so that the processor fetches several at once.
const BATCH: usize = 256;

type Keyed<'k> = (SortKey<'k>, usize);

/// Rows with equal keys keep their own order, in either direction.
pub(super) fn compare<R: Ord>(descending: bool, one: &(SortKey, R), other: &(SortKey, R)) -> Ordering {
    if descending { other.0.cmp(&one.0) } else { one.0.cmp(&other.0) }.then_with(|| one.1.cmp(&other.1))
}

/// The rows in `range` once they are sorted by their keys. Only those are put in order, which keeps this linear.
pub(crate) fn sorted_range<R: Copy + Ord>(keyed: &mut [(SortKey, R)], descending: bool, range: Range<usize>) -> Vec<R> {
    if range.is_empty() {
        return Vec::new();
    }
    let order = |one: &(SortKey, R), other: &(SortKey, R)| compare(descending, one, other);
    keyed.select_nth_unstable_by(range.end - 1, order);
    keyed[..range.end].select_nth_unstable_by(range.start, order);
    keyed[range.clone()].sort_unstable_by(order);
    keyed[range].iter().map(|(_, row)| *row).collect()
}

/// As [`sorted_range`]. Of a long list it keeps only the keys near the range, which a sample locates.
pub(super) fn select<'k>(
    rows: &[usize],
    key: impl Fn(usize) -> SortKey<'k> + Sync,
    descending: bool,
    range: Range<usize>,
) -> Vec<usize> {
    if rows.len() >= 4 * SAMPLE.max(range.len()) {
        let (before, mut near) = near_range(rows, &key, descending, &range);
        if before <= range.start && range.end <= before + near.len() {
            return sorted_range(&mut near, descending, range.start - before..range.end - before);
        }
    }
    sorted_range(&mut rows.iter().map(|&row| (key(row), row)).collect::<Vec<_>>(), descending, range)
}

/// A stretch of the sorted rows that very likely holds the range, in no order, and how many rows come before it.
fn near_range<'k>(
    rows: &[usize],
    key: &(impl Fn(usize) -> SortKey<'k> + Sync),
    descending: bool,
    range: &Range<usize>,
) -> (usize, Vec<Keyed<'k>>) {
    // Even steps could fall in with a pattern of the list, such as so many replicas to a workload.
    let drawn = (0..SAMPLE).map(|number| (number as f64 * 0.618_033_988_749_895).fract() * rows.len() as f64);
    let mut sample: Vec<Keyed> = drawn.map(|at| rows[at as usize]).map(|row| (key(row), row)).collect();
    sample.sort_unstable_by(|one, other| compare(descending, one, other));
    let in_sample = |rank: usize| rank * SAMPLE / rows.len();
    let low = in_sample(range.start).checked_sub(SLACK).and_then(|rank| sample.get(rank));
    let high = sample.get(in_sample(range.end) + SLACK);
    let parts = in_parts(rows.len(), |part| {
        let (mut before, mut near, mut batch) = (0, Vec::new(), Vec::with_capacity(BATCH));
        for rows in rows[part].chunks(BATCH) {
            batch.extend(rows.iter().map(|&row| (key(row), row)));
            for own in batch.drain(..).filter(|own| high.is_none_or(|high| compare(descending, own, high).is_le())) {
                match low.is_some_and(|low| compare(descending, &own, low).is_lt()) {
                    true => before += 1,
                    false => near.push(own),
                }
            }
        }
        (before, near)
    });
    (parts.iter().map(|(before, _)| *before).sum::<usize>(), parts.into_iter().flat_map(|(_, near)| near).collect())
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_selected_range_is_that_of_the_fully_sorted_rows() {
        let mut random = StdRng::seed_from_u64(1);
        let rows: Vec<usize> = (0..21_000).collect();
        for distinct in [1, 7, 1_000_000] {
            let numbers: Vec<i64> = rows.iter().map(|_| random.random_range(0..distinct)).collect();
            for descending in [false, true] {
                let mut sorted = rows.clone();
                sorted.sort_by_key(|row| if descending { -numbers[*row] } else { numbers[*row] });
                for first in [0, random.random_range(0..20_000), 20_880] {
                    let selected = select(&rows, |row| SortKey::number(numbers[row]), descending, first..first + 120);
                    assert_eq!(selected, sorted[first..first + 120]);
                }
            }
        }
    }

    #[test]
    fn a_sample_that_misleads_changes_nothing() {
        let rows: Vec<usize> = (0..10_000).collect();
        let drawn = parking_lot::Mutex::new(Vec::new());
        let noted = |row| {
            drawn.lock().push(row);
            SortKey::Empty
        };
        near_range(&rows, &noted, false, &(0..1));
        let mut is_drawn = vec![false; rows.len()];
        drawn.lock()[..SAMPLE].iter().for_each(|row| is_drawn[*row] = true);
        let mut sorted = rows.clone();
        sorted.sort_by_key(|row| is_drawn[*row]);
        assert_eq!(select(&rows, |row| SortKey::number(is_drawn[row].into()), false, 5000..5010), sorted[5000..5010]);
    }
}
