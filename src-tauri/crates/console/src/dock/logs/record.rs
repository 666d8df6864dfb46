//! A log line that is a JSON object, read as a level, a time, a message and other fields.

use jiff::Timestamp;
use qd_model::Health;
use qd_model::invisible::{marked, without_escapes};
use serde_json::{Map, Value};

// The names that the usual logging libraries give these, the likeliest first.
const LEVEL: &[&str] = &["level", "severity", "lvl", "levelname", "log.level", "loglevel", "@level", "@l"];
const TIME: &[&str] = &["time", "ts", "timestamp", "@timestamp", "@t", "asctime"];
const MESSAGE: &[&str] = &["msg", "message", "@message", "@m", "@mt", "event"];

#[derive(Debug, PartialEq)]
pub(super) struct Record {
    /// In upper case. Like the time and the message, it is empty if the line has none.
    pub level: String,
    pub time: String,
    pub message: String,
    /// The other fields, as `key=value`.
    pub fields: String,
}

impl Record {
    /// `None` unless the line is an object with a level or a message.
    pub fn parse(line: &str) -> Option<Self> {
        if !line.trim_start().starts_with('{') {
            return None;
        }
        let mut fields: Map<String, Value> = serde_json::from_str(line).ok()?;
        // Rust's `tracing` keeps the message one level down.
        let inner = |fields: &mut Map<String, Value>| take(fields.get_mut("fields")?.as_object_mut()?, MESSAGE);
        let message = take(&mut fields, MESSAGE).or_else(|| inner(&mut fields));
        let (level, time) = (take(&mut fields, LEVEL), take(&mut fields, TIME));
        if level.is_none() && message.is_none() {
            return None;
        }
        let level = match level {
            Some(level) => level_name(&level),
            // Kubernetes' own components give information a verbosity, and errors none.
            None if fields.contains_key("caller") && fields.contains_key("v") => "INFO".to_owned(),
            None if fields.contains_key("caller") && fields.contains_key("err") => "ERROR".to_owned(),
            None => String::new(),
        };
        let others = fields.iter().filter(|(key, value)| *key != "fields" || **value != Value::Object(Map::new()));
        let others: Vec<_> = others.map(|(key, value)| format!("{}={}", one_line(key), field_text(value))).collect();
        Some(Self {
            level,
            time: time.as_ref().map(time_text).unwrap_or_default(),
            message: message.as_ref().map(text).unwrap_or_default(),
            fields: others.join(" "),
        })
    }

    /// The colour of its level.
    pub fn health(&self) -> Health {
        let is_any = |starts: &[&str]| starts.iter().any(|start| self.level.starts_with(start));
        if is_any(&["ERR", "FATAL", "PANIC", "DPANIC", "CRIT", "ALERT", "EMERG", "SEVERE"]) {
            Health::Failing
        } else if is_any(&["WARN"]) {
            Health::Warning
        } else {
            Health::Neutral
        }
    }

    /// All that is shown of it.
    pub fn texts(&self) -> [&str; 4] {
        [&self.level, &self.time, &self.message, &self.fields].map(String::as_str)
    }
}

/// Removes the first of these fields that holds a text or a number.
fn take(fields: &mut Map<String, Value>, names: &[&str]) -> Option<Value> {
    let named = |name: &&str| {
        fields.iter().find(|(key, value)| key.eq_ignore_ascii_case(name) && (value.is_string() || value.is_number()))
    };
    let key = names.iter().find_map(named)?.0.clone();
    fields.shift_remove(&key)
}

/// Pino and Bunyan number their levels. Python numbers its own differently, but writes them by name.
fn level_name(level: &Value) -> String {
    let numbered = [(10, "TRACE"), (20, "DEBUG"), (30, "INFO"), (40, "WARN"), (50, "ERROR"), (60, "FATAL")];
    let name = numbered.into_iter().find(|(number, _)| level.as_i64() == Some(*number));
    name.map_or_else(|| text(level).to_uppercase(), |(_, name)| name.to_owned())
}

/// In UTC where the time can be read. A number counts from 1970, in the unit that makes it a date since 2001.
fn time_text(time: &Value) -> String {
    let counted = |number: f64| {
        let seconds = [1.0, 1e3, 1e6, 1e9].map(|unit| number / unit).into_iter().find(|it| (1e9..1e10).contains(it))?;
        Timestamp::from_millisecond((seconds * 1e3).round() as i64).ok()
    };
    let read = time.as_f64().and_then(counted).or_else(|| time.as_str()?.parse().ok());
    read.map_or_else(|| text(time), |time| format!("{time:.3}"))
}

fn field_text(value: &Value) -> String {
    let shown = text(value);
    if value.is_string() && (shown.is_empty() || shown.contains(' ')) { format!("\"{shown}\"") } else { shown }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| one_line(&value.to_string()), one_line)
}

fn one_line(text: &str) -> String {
    marked(&without_escapes(text)).lines().collect::<Vec<_>>().join(" ↵ ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_formats_are_read() {
        let cases = [
            (r#"{"time":"2026-01-02T04:04:05+01:00","level":"warn","msg":"slow","ms":812}"#, "WARN|T|slow|ms=812"),
            (r#"{"level":"error","ts":1767323045.0,"msg":"lost","to":"db 2"}"#, r#"ERROR|T|lost|to="db 2""#),
            (r#"{"level":30,"time":1767323045000,"msg":"up"}"#, "INFO|T|up|"),
            (r#"{"ts":1767323045000.0,"caller":"a.go:1","msg":"no","err":"x"}"#, "ERROR|T|no|caller=a.go:1 err=x"),
            (r#"{"timestamp":"2026-01-02T03:04:05Z","level":"INFO","fields":{"message":"up"}}"#, "INFO|T|up|"),
            (r#"{"asctime":"noon","levelname":"DEBUG","Message":"a\nb\n"}"#, "DEBUG|noon|a ↵ b|"),
            (r#"{"msg":"\u001b[31mred\u001b[0m \u202e","level":{"a":1}}"#, r#"||red ‹U+202E›|level={"a":1}"#),
        ];
        for (line, expected) in cases {
            let shown = Record::parse(line).unwrap().texts().join("|");
            assert_eq!(shown.replace("2026-01-02T03:04:05.000Z", "T"), expected);
        }
    }

    #[test]
    fn any_other_line_is_left_as_it_is() {
        let deep = format!(r#"{{"msg":{}"#, "[".repeat(10_000));
        for line in ["", "up", "[1]", r#"{"a":1}"#, r#"{"msg":"cut"#, r#"{"msg":"a"} and more"#, &deep] {
            assert_eq!(Record::parse(line), None);
        }
    }
}
