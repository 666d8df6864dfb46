//! A CronJob's schedule and time zone.

use qd_spec::validate::fixes::quoted;

use super::Field;
use crate::kubernetes::rules::FORMAT;
use crate::kubernetes::rules::syntax::decimal;

const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const SHORTHANDS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// Each with its least and greatest value, and the names of its values.
const FIELDS: [(&str, i64, i64, &[&str]); 5] = [
    ("minute", 0, 59, &[]),
    ("hour", 0, 23, &[]),
    ("day", 1, 31, &[]),
    ("month", 1, 12, MONTHS),
    ("weekday", 0, 6, DAYS),
];

pub(super) fn check(schedule: &str) -> Result<(), String> {
    if schedule.contains("TZ") {
        return Err("A schedule cannot hold a time zone. Use the `timeZone` field.".to_owned());
    }
    if SHORTHANDS.contains(&schedule) || schedule.strip_prefix("@every ").is_some_and(is_duration) {
        return Ok(());
    }
    let parts: Vec<_> = schedule.split_whitespace().collect();
    if parts.len() != FIELDS.len() {
        return Err("A schedule has five parts: minute, hour, day, month and weekday, as in `30 2 * * 1-5`.".to_owned());
    }
    for (part, (name, least, most, names)) in parts.into_iter().zip(FIELDS) {
        let number = |word: &str| decimal(word.strip_prefix('+').unwrap_or(word));
        let value = |word: &str| {
            names
                .iter()
                .zip(least..)
                .find(|(own, _)| own.eq_ignore_ascii_case(word))
                .map(|(_, value)| value)
                .or(number(word))
        };
        let holds = |term: &str| {
            let (range, step) = term.split_once('/').unwrap_or((term, "1"));
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let bounded =
                value(first).zip(value(last)).is_some_and(|(first, last)| [least, first, last, most].is_sorted());
            (bounded || matches!(first, "*" | "?")) && number(step).is_some_and(|step| step > 0)
        };
        if let Some(term) = part.split(',').find(|term| !term.is_empty() && !holds(term)) {
            return Err(format!("{} is not a valid {name}. Use {least} to {most}, a range, or `*`.", quoted(term)));
        }
    }
    Ok(())
}

/// Whether the text is a duration in Go's syntax, such as `1h30m`.
fn is_duration(text: &str) -> bool {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut units = text.split(is_number).filter(|unit| !unit.is_empty());
    text == "0"
        || text.starts_with(is_number)
            && !text.ends_with(is_number)
            && units.all(|unit| ["ns", "us", "µs", "ms", "s", "m", "h"].contains(&unit))
}

pub(super) fn time_zone(zone: &Field) {
    let zones = jiff::tz::db();
    let known = zones.get(zone.str()).ok();
    let name = known.as_ref().and_then(|known| known.iana_name());
    // Without a time zone database on this machine, no name can be called wrong.
    if name != Some(zone.str()) && !zones.is_definitively_empty() {
        zone.correct(FORMAT, format!("{} is not a time zone. Write it like Europe/Berlin.", quoted(zone.str())), name);
    }
}
