//! Writes values as YAML or JSON, in the style of the surrounding text.

use serde_json::Value;

use crate::node::{Node, Style};
use crate::{lines, scalar};

/// Writes a value as a YAML document in block style, indented by two spaces.
pub fn write(value: &Value) -> String {
    Writer::default().document(value) + "\n"
}

/// A formatting style. Its output uses `\n` for line breaks and does not end with one.
#[derive(Clone, Copy)]
pub(crate) struct Writer {
    /// How far a map is indented under its key.
    pub map_indent: usize,
    /// How far a list's dashes are indented under its key.
    pub list_indent: usize,
    /// Whether multi-line strings may be written as `|` block scalars.
    pub block_scalars: bool,
    /// Whether flow collections are written as JSON, with every string quoted.
    pub json: bool,
}

impl Default for Writer {
    fn default() -> Self {
        Self { map_indent: 2, list_indent: 2, block_scalars: true, json: false }
    }
}

impl Writer {
    /// A writer with the same indentation and syntax as an existing document.
    pub fn matching(text: &str, root: &Node) -> Self {
        let map_indent = first_indent(text, root, true).unwrap_or(2);
        let json = root.is_flow() && root.entries().iter().all(|entry| text[entry.head.start..].starts_with('"'));
        Self {
            map_indent,
            list_indent: first_indent(text, root, false).unwrap_or(map_indent),
            block_scalars: true,
            json,
        }
    }

    pub fn document(self, value: &Value) -> String {
        if has_entries(value) { self.block(value, 0) } else { self.inline(value) }
    }

    /// Writes a non-empty map or list in block style, with entries at `column`. The first line is not indented.
    fn block(self, value: &Value, column: usize) -> String {
        let entries: Vec<_> = children(value).map(|(key, child)| self.entry(key, child, column)).collect();
        entries.join(&new_line(column))
    }

    /// `key: value`, or `- value` with no key.
    pub fn entry(self, key: Option<&str>, value: &Value, column: usize) -> String {
        let head = key.map_or_else(|| "-".to_owned(), |key| string_scalar(key, false) + ":");
        head + &self.entry_value(value, column, key.is_none())
    }

    /// What follows the `:` or the dash of an entry at `column`.
    pub fn entry_value(self, value: &Value, column: usize, in_list: bool) -> String {
        match value {
            _ if has_entries(value) && in_list => format!(" {}", self.block(value, column + 2)),
            _ if has_entries(value) => {
                let column = column + if value.is_array() { self.list_indent } else { self.map_indent };
                new_line(column) + &self.block(value, column)
            }
            Value::String(text) if self.block_scalars && suits_block_scalar(text) => {
                let indent = new_line(column + self.map_indent);
                let body =
                    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("{indent}{line}") });
                format!(" |{}{}", if text.ends_with('\n') { "" } else { "-" }, body.collect::<String>())
            }
            Value::String(word) => format!(" {}", string_scalar(word, false)),
            _ => format!(" {}", self.inline(value)),
        }
    }

    /// Writes a value on one line, in a form that is valid inside a flow collection.
    pub fn inline(self, value: &Value) -> String {
        let entries = || children(value).map(|(key, child)| self.flow_head(key) + &self.inline(child));
        match value {
            Value::String(word) => self.flow_string(word),
            Value::Array(_) => format!("[{}]", entries().collect::<Vec<_>>().join(", ")),
            Value::Object(_) => format!("{{{}}}", entries().collect::<Vec<_>>().join(", ")),
            other => other.to_string(),
        }
    }

    /// Writes a value in flow style with one entry per line. `indent` is the indentation of the line it starts on, and
    /// `unit` is added for each level.
    pub fn pretty(self, value: &Value, indent: &str, unit: &str) -> String {
        if !has_entries(value) {
            return self.inline(value);
        }
        let inner = format!("{indent}{unit}");
        let entry = |(key, child)| format!("\n{inner}{}{}", self.flow_head(key), self.pretty(child, &inner, unit));
        let (open, close) = if value.is_array() { ('[', ']') } else { ('{', '}') };
        format!("{open}{}\n{indent}{close}", children(value).map(entry).collect::<Vec<_>>().join(","))
    }

    pub fn flow_head(self, key: Option<&str>) -> String {
        key.map_or_else(String::new, |key| self.flow_string(key) + ": ")
    }

    pub fn flow_string(self, word: &str) -> String {
        if self.json { double_quoted(word) } else { string_scalar(word, true) }
    }
}

/// Quotes a string in the style of the value that it replaces. `None` if that was unquoted, or if the string is better
/// written as a block scalar.
pub(crate) fn quote_like_old(word: &str, style: Option<Style>) -> Option<String> {
    match style? {
        Style::SingleQuoted if word.chars().all(is_printable) => Some(format!("'{}'", word.replace('\'', "''"))),
        Style::SingleQuoted | Style::DoubleQuoted if !suits_block_scalar(word) => Some(double_quoted(word)),
        _ => None,
    }
}

/// Writes a string, with quotes only if it needs them.
pub(crate) fn string_scalar(word: &str, in_flow: bool) -> String {
    let indicator = match word.as_bytes() {
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] | [b'-'] | [b'-', b' ', ..] | [] => true,
        [first, ..] => b" ?:,[]{}#&*!|>'\"%@`".contains(first),
    };
    let ends_early = word.ends_with([' ', ':']) || word.contains(": ") || word.contains(" #");
    let bracket = in_flow && (word.contains([',', '[', ']', '{', '}', '?', ':']) || word.ends_with(" -"));
    let plain = !(indicator || ends_early || bracket || scalar::is_ambiguous(word)) && word.chars().all(is_printable);
    if plain { word.to_owned() } else { double_quoted(word) }
}

/// Writes a double-quoted string that is valid in both YAML and JSON.
fn double_quoted(word: &str) -> String {
    let escape = |c: char| if is_printable(c) { c.to_string() } else { format!("\\u{:04x}", u32::from(c)) };
    Value::from(word).to_string().chars().map(escape).collect()
}

fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a new value is best written as a block, which it is if the plain `|` or `|-` will do.
fn suits_block_scalar(text: &str) -> bool {
    text.contains('\n') && !text.starts_with([' ', '\t', '\n']) && !text.ends_with("\n\n") && fits_block_scalar(text)
}

/// Whether a block scalar can hold the text at all.
pub(crate) fn fits_block_scalar(text: &str) -> bool {
    !text.trim_ascii().is_empty()
        && text.chars().all(|character| is_printable(character) || matches!(character, '\n' | '\t'))
}

/// True for a map or list that is not empty.
pub(crate) fn has_entries(value: &Value) -> bool {
    children(value).next().is_some()
}

fn children(value: &Value) -> impl Iterator<Item = (Option<&str>, &Value)> {
    let fields = value.as_object().into_iter().flatten().map(|(key, child)| (Some(key.as_str()), child));
    fields.chain(value.as_array().into_iter().flatten().map(|item| (None, item)))
}

pub(crate) fn new_line(column: usize) -> String {
    format!("\n{}", " ".repeat(column))
}

/// How far the first nested block map is indented under its key; without `of_map`, the first nested block list.
fn first_indent(text: &str, node: &Node, of_map: bool) -> Option<usize> {
    let column = |offset| lines::line_before(text, offset).len();
    node.entries().iter().filter(|entry| entry.node.is_block()).find_map(|entry| {
        if node.is_map() && entry.node.is_map() == of_map {
            column(entry.node.range.start).checked_sub(column(entry.head.start)).filter(|indent| *indent > 0 || !of_map)
        } else {
            first_indent(text, &entry.node, of_map)
        }
    })
}
