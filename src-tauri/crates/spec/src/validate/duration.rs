//! Lengths of time as the API server reads them, in nanoseconds.

use super::pattern;

const SECOND: i64 = 1_000_000_000;

/// Each unit's spellings. The last may go on, as in `minutes`.
const UNITS: [(&[&str], i64); 8] = [
    (&["ns", "nano"], 1),
    (&["us", "µs", "micro"], 1_000),
    (&["ms", "milli"], 1_000_000),
    (&["s", "sec"], SECOND),
    (&["m", "min"], 60 * SECOND),
    (&["h", "hr", "hour"], 3_600 * SECOND),
    (&["d", "day"], 86_400 * SECOND),
    (&["w", "wk", "week"], 604_800 * SECOND),
];

/// Go's own syntax, such as `1h30m` or `-1.5s`, which is all that CEL's `duration` takes.
pub(super) fn strict(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = None;
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = if matches!(unit, "µs" | "μs") { "us" } else { unit };
        let (_, length) = UNITS[..6].iter().find(|(names, _)| names[0] == unit)?;
        let fraction = (number.parse::<f64>().ok()?.fract() * *length as f64).round() as i64;
        let whole: i64 = format!("0{}", number.split('.').next()?).parse().ok()?;
        total = Some(whole.checked_mul(*length)?.checked_add(fraction)?.checked_add(total.unwrap_or(0))?);
        rest = after;
    }
    total.map(|total| if text.starts_with('-') { -total } else { total })
}

/// The format `duration`: Go's syntax, or else any text that has a number with a unit in it, such as `2 weeks`.
pub(super) fn lenient(text: &str) -> Option<i64> {
    strict(text).or_else(|| {
        let mut total = None;
        for part in pattern::compiled(r"(\d+)\s*([A-Za-zµ]+)")?.captures_iter(text) {
            let (count, unit): (i64, _) = (part[1].parse().ok()?, part[2].to_lowercase());
            let is_meant = |names: &[&str]| names.contains(&&*unit) || unit.starts_with(names[names.len() - 1]);
            if let Some((_, length)) = UNITS.iter().find(|(names, _)| is_meant(names)) {
                total = Some(count.wrapping_mul(*length).wrapping_add(total.unwrap_or(0)));
            }
        }
        total
    })
}
