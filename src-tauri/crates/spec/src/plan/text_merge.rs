//! Three-way merge of a document's lines, so that both sides keep their comments and layout.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Some lines of the base, and what one side has in their place.
type Hunk<'a> = (Range<usize>, &'a [&'a str]);

/// Where both sides changed the same line, theirs is kept. So the result may not parse, or may lack some of my values.
pub(super) fn merge_lines(base: &str, mine: &str, theirs: &str) -> String {
    let [base, mine, theirs] = [base, mine, theirs].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (mut all, mut own) = (hunks(&base, &theirs), hunks(&base, &mine));
    let overlap = |one: &Range<usize>, other: &Range<usize>| one.start < other.end && other.start < one.end;
    own.retain(|hunk| all.iter().all(|other| other != hunk && !overlap(&hunk.0, &other.0)));
    all.extend(own);
    all.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut merged, mut kept_from) = (String::new(), 0);
    for (range, lines) in all {
        merged.extend(base[kept_from..range.start].iter().chain(lines).copied());
        kept_from = range.end;
    }
    merged + &base[kept_from..].concat()
}

fn hunks<'a>(base: &[&str], side: &'a [&'a str]) -> Vec<Hunk<'a>> {
    let parts = capture_diff_slices(Algorithm::Myers, base, side);
    let (mut hunks, mut old, mut new) = (Vec::new(), 0, 0);
    for part in parts {
        let (old_end, new_end) = (old + part.old_range().len(), new + part.new_range().len());
        match part.tag() {
            DiffTag::Equal => {}
            // Lines that were edited one by one merge one by one.
            _ if old_end - old == new_end - new => {
                hunks.extend((old..old_end).zip(new..).map(|(old, new)| (old..old + 1, &side[new..=new])));
            }
            _ => hunks.push((old..old_end, &side[new..new_end])),
        }
        (old, new) = (old_end, new_end);
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_lines_merge_and_on_the_same_line_theirs_stands() {
        assert_eq!(merge_lines("a\nb\nc\n", "A\nb\nc\nd\n", "a\nB\n"), "A\nB\nd\n");
        assert_eq!(merge_lines("a\nb\n", "A\nb\n", "A\nb\n"), "A\nb\n");
        assert_eq!(merge_lines("a\nb\n", "A\nB\n", "a # why\nb\n"), "a # why\nB\n");
    }
}
