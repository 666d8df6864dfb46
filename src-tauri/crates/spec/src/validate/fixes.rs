//! Guessing what a mistaken word was meant to be.

use qd_manifest::{Edit, Json};
use qd_model::{Finding, Quantity};
use serde_json::Value;

/// The label of the fix that turns a number or a boolean into text.
pub const QUOTE: &str = "Put it in quotes";

/// Offers to set the finding's field to `value`.
pub fn suggest(finding: &mut Finding, value: impl Into<Value>) {
    let (value, path) = (value.into(), finding.path.clone());
    finding.with_fix(format!("Use {}", value.shown("")), [Edit::set(path, value)]);
}

/// The candidate that differs only by case, separators or a slip or two.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.to_lowercase().replace(['-', '_', ' '], "");
    let word = plain(word);
    let slips = match word.len() {
        0..=2 => 0,
        3..=7 => 1,
        8..=100 => 2,
        _ => return None,
    };
    let scored = candidates.into_iter().map(|candidate| (strsim::osa_distance(&word, &plain(candidate)), candidate));
    scored.filter(|(distance, _)| *distance <= slips).min_by_key(|(distance, _)| *distance).map(|(_, meant)| meant)
}

/// `512MB` as `512Mi`, `1,5 Gi` as `1.5Gi`, `2 cores` as `2`.
pub fn quantity(text: &str) -> Option<String> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && !".,".contains(c))?);
    let unit = match unit.trim() {
        unit if format!("1{unit}").parse::<Quantity>().is_ok() => unit.to_owned(),
        unit => match unit.to_lowercase().as_bytes() {
            b"b" | b"bytes" | b"core" | b"cores" | b"cpu" | b"cpus" | b"vcpu" => String::new(),
            b"mc" | b"mcpu" | b"millicores" => "m".to_owned(),
            [size @ (b'k' | b'm' | b'g' | b't' | b'p'), unit @ ..] if b"ib".starts_with(unit) || unit == b"b" => {
                format!("{}i", size.to_ascii_uppercase() as char)
            }
            _ => return None,
        },
    };
    // `1,000` could be one or a thousand.
    let unclear = number.split_once(',').is_some_and(|(_, fraction)| fraction.len() > 2);
    Some(number.replace(',', ".") + &unit).filter(|fixed| !unclear && fixed.parse::<Quantity>().is_ok())
}

/// A value in a message, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(70) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None if text.is_empty() => "An empty value".to_owned(),
        None => format!("`{text}`"),
    }
}

/// `a`, `b` or `c`.
pub fn either(words: &[&str]) -> String {
    match words {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [rest @ .., last] => format!("`{}` or `{last}`", rest.join("`, `")),
    }
}
