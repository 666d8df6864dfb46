//! A pass over a long list, shared among the cores. It mostly waits for memory, which each core does by itself.

use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::thread;

/// A shorter part would not repay its thread.
const LEAST_PART: usize = 10_000;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// What `work` makes of each part of `0..count`, in order. The threads are its own, since a shared pool may be busy
/// with a folder for seconds.
pub(super) fn in_parts<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let parts = (count / LEAST_PART).clamp(1, *CORES);
    let part = &|number: usize| work(count * number / parts..count * (number + 1) / parts);
    thread::scope(|scope| {
        let others: Vec<_> = (1..parts).map(|number| scope.spawn(move || part(number))).collect();
        let first = part(0);
        let others = others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        std::iter::once(first).chain(others).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_cover_the_list_once_and_in_order() {
        for count in [0, 1, 5 * LEAST_PART + 3] {
            assert!(in_parts(count, |part| part).into_iter().flatten().eq(0..count));
        }
    }
}
