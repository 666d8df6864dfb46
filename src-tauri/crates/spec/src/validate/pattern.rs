//! Go's regular expressions, which schemas and CEL rules are written in, read by Rust's engine.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::cache::Cache;

/// Each pattern is compiled once. `None` if it cannot be.
pub(super) fn compiled(source: &str) -> Option<Arc<Regex>> {
    static PATTERNS: LazyLock<Cache<Option<Arc<Regex>>>> = LazyLock::new(Cache::default);
    PATTERNS.get(source, || Regex::new(&translated(source)).ok().map(Arc::new))
}

/// In Go, `\d`, `\w`, `\s` and `\b` know only ASCII, a brace that starts no count is plain, and classes do not nest.
fn translated(mut rest: &str) -> String {
    let mut out = String::new();
    while let Some(next) = rest.chars().next() {
        if let Some(quoted) = rest.strip_prefix(r"\Q") {
            let (plain, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            out += &regex::escape(plain);
            rest = after;
        } else if next == '[' {
            out += &class(&mut rest);
        } else {
            match token(&mut rest) {
                "{" if !starts_count(rest) => out += r"\{",
                boundary @ (r"\b" | r"\B") => out += &format!("(?-u:{boundary})"),
                other => out += respelt(other),
            }
        }
    }
    out
}

/// Takes one character, or one escape.
fn token<'a>(rest: &mut &'a str) -> &'a str {
    let length = match rest.as_bytes() {
        [b'\\', b'p' | b'P' | b'x', b'{', ..] => rest.find('}').map_or(rest.len(), |end| end + 1),
        [b'\\', b'x', ..] => rest.ceil_char_boundary(4),
        [b'\\', b'p' | b'P', ..] => rest.ceil_char_boundary(3),
        [b'\\', ..] => rest.ceil_char_boundary(2),
        _ => rest.ceil_char_boundary(1),
    };
    let (token, after) = rest.split_at(length);
    *rest = after;
    token
}

fn respelt(token: &str) -> &str {
    match token {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\<" => "<",
        r"\>" => ">",
        other => other,
    }
}

/// Whether a text that follows `{` completes a count such as `{2,5}`.
fn starts_count(rest: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after = rest.trim_start_matches(is_digit);
    after.len() < rest.len() && after.strip_prefix(',').unwrap_or(after).trim_start_matches(is_digit).starts_with('}')
}

/// Takes a class such as `[a-z]`.
fn class(rest: &mut &str) -> String {
    let opening = if rest.starts_with("[^") { "[^" } else { "[" };
    *rest = &rest[opening.len()..];
    let mut out = opening.to_owned();
    let member = |rest: &mut &str| match token(rest) {
        special @ ("[" | "]" | "-" | "&" | "~" | "^") => format!(r"\{special}"),
        other => respelt(other).to_owned(),
    };
    while !rest.is_empty() && (out == opening || !rest.starts_with(']')) {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            out += &format!("[:{name}:]");
            *rest = after;
            continue;
        }
        let first = member(rest);
        out += &first;
        let is_one_character = !["[", r"\p", r"\P"].iter().any(|start| first.starts_with(start));
        if let Some(end) = rest.strip_prefix('-').filter(|end| is_one_character && !end.starts_with(']')) {
            *rest = end;
            out += &format!("-{}", member(rest));
        }
    }
    out + token(rest)
}
