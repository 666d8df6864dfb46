//! The common faults of a regular expression for Go, which the API server is written in.
//!
//! Rust's own parser cannot judge: it refuses much that Go takes, such as a bare `{`.

/// Why Go would not compile the pattern, where that is certain.
pub(super) fn fault(pattern: &str) -> Option<&'static str> {
    let (mut rest, mut depth, mut can_repeat) = (pattern, 0_usize, false);
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '\\' if rest.starts_with('Q') => rest = rest.split_once("\\E").map_or("", |(_, after)| after),
            '\\' => match rest.as_bytes() {
                [] => return Some("it ends in a backslash"),
                [b'0'..=b'7', b'0'..=b'7', ..] => {}
                [b'1'..=b'9', ..] => return Some("Go has no back-references"),
                _ => rest = &rest[rest.ceil_char_boundary(1)..],
            },
            '[' => match after_class(rest) {
                Some(after) => rest = after,
                None => return Some("a `[` is never closed"),
            },
            '(' if ["?=", "?!", "?<=", "?<!"].iter().any(|start| rest.starts_with(start)) => {
                return Some("Go has no look-ahead or look-behind");
            }
            '(' => (depth, rest) = (depth + 1, rest.strip_prefix('?').unwrap_or(rest)),
            ')' if depth == 0 => return Some("a `)` closes nothing"),
            ')' => depth -= 1,
            '*' | '+' | '?' if !can_repeat => return Some("a `*`, `+` or `?` has nothing to repeat"),
            _ => {}
        }
        can_repeat = !matches!(first, '(' | '|');
    }
    (depth > 0).then_some("a `(` is never closed")
}

/// What follows the character class whose `[` was just read.
fn after_class(class: &str) -> Option<&str> {
    let class = class.strip_prefix('^').unwrap_or(class);
    let mut rest = class.strip_prefix(']').unwrap_or(class);
    loop {
        let (found, after) = rest.split_at(rest.find([']', '\\', '['])?).1.split_at(1);
        rest = match found {
            "]" => return Some(after),
            "\\" => &after[after.ceil_char_boundary(1)..],
            // A named class, such as `[:alpha:]`.
            _ => after
                .strip_prefix(':')
                .and_then(|it| it.trim_start_matches(char::is_alphabetic).strip_prefix(":]"))
                .unwrap_or(after),
        };
    }
}
