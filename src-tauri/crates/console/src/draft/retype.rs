//! The YAML view sees plain line feeds. These functions keep a draft's own line ends beneath it.

use similar::{Algorithm, DiffTag, capture_diff_slices};

pub(super) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// `typed`, with each unchanged line ending as it does in `old`, and each other as the first line of `old` does.
pub(super) fn keeping_line_ends(old: &str, typed: &str) -> String {
    if !old.contains('\r') {
        return typed.to_owned();
    }
    let mut own = Vec::new();
    let mut rest = old;
    while !rest.is_empty() {
        let end = rest.find(['\r', '\n']).map_or(rest.len(), |at| at + 1 + usize::from(rest[at..].starts_with("\r\n")));
        own.push(&rest[..end]);
        rest = &rest[end..];
    }
    let usual = &own[0][own[0].trim_end_matches(['\r', '\n']).len()..];
    let seen = with_line_feeds(old);
    let (seen, typed): (Vec<_>, Vec<_>) = (seen.split_inclusive('\n').collect(), typed.split_inclusive('\n').collect());
    let parts = capture_diff_slices(Algorithm::Myers, &seen, &typed).into_iter().map(|part| match part.tag() {
        DiffTag::Equal => own[part.old_range()].concat(),
        _ => typed[part.new_range()].concat().replace('\n', usual),
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_changes_no_other_lines_end() {
        let cases = [
            ("a\r\nb\r\n", "a\nx\nb\n", "a\r\nx\r\nb\r\n"),
            ("a\r\nb\nc\r\nd", "a\nb\ncc\nd", "a\r\nb\ncc\r\nd"),
            ("a\rb\r", "a\nb\nc", "a\rb\rc"),
            ("a\nb\n", "b\n", "b\n"),
        ];
        for (old, typed, kept) in cases {
            assert_eq!(keeping_line_ends(old, typed), kept);
            assert_eq!(keeping_line_ends(old, &with_line_feeds(old)), old);
        }
    }
}
