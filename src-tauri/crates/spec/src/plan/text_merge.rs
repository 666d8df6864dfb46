//! Three-way merge of a document's lines, so that both sides keep their comments and layout.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Some lines of the base, and what one side has in their place.
type Hunk<'a> = (Range<usize>, &'a [&'a str]);

/// `None` where both sides changed the same line. The caller must check that the result means what it should.
pub(super) fn merge_lines(base: &str, mine: &str, theirs: &str) -> Option<String> {
    let [base, mine, theirs] = [base, mine, theirs].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut all = [hunks(&base, &theirs), hunks(&base, &mine)].concat();
    all.sort_by_key(|(range, _)| (range.start, range.end));
    all.dedup();
    let (mut merged, mut kept_from) = (String::new(), 0);
    for (range, lines) in all {
        merged.extend(base.get(kept_from..range.start)?.iter().chain(lines).copied());
        kept_from = range.end;
    }
    Some(merged + &base[kept_from..].concat())
}

fn hunks<'a>(base: &[&str], side: &'a [&'a str]) -> Vec<Hunk<'a>> {
    let parts = capture_diff_slices(Algorithm::Myers, base, side);
    let (mut hunks, mut old, mut new) = (Vec::new(), 0, 0);
    for part in parts {
        let (old_end, new_end) = (old + part.old_range().len(), new + part.new_range().len());
        if part.tag() != DiffTag::Equal {
            hunks.push((old..old_end, &side[new..new_end]));
        }
        (old, new) = (old_end, new_end);
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_lines_merge_and_the_same_line_does_not() {
        assert_eq!(merge_lines("a\nb\nc\n", "A\nb\nc\nd\n", "a\nB\n").as_deref(), Some("A\nB\nd\n"));
        assert_eq!(merge_lines("a\nb\n", "A\nb\n", "A\nb\n").as_deref(), Some("A\nb\n"));
        assert_eq!(merge_lines("a\nb\n", "A\nb\n", "a # why\nb\n"), None);
    }
}
