//! Field paths such as `spec.containers[0].ports[1].name` and `metadata.labels["a.b/c"]`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One step of a [`FieldPath`]: a map key or a list index.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// A place in a document. The empty path is the document itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct FieldPath(Vec<Segment>);

/// Why a string is not a valid [`FieldPath`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a field path: {reason}. Write it like spec.containers[0].name or metadata.labels[\"a.b/c\"]")]
pub struct PathError {
    text: String,
    reason: &'static str,
}

impl FieldPath {
    /// The empty path, which means the whole document.
    pub fn root() -> Self {
        Self::default()
    }

    /// A path of plain keys, written with dots in our own code: `FieldPath::of("spec.template")`.
    pub fn of(keys: &str) -> Self {
        Self::root().field(keys)
    }

    /// This path followed by dotted keys. For a key that comes from a document, use [`Self::key`].
    pub fn field(&self, keys: &str) -> Self {
        self.extended(keys.split('.').filter(|key| !key.is_empty()).map(|key| Segment::Key(key.to_owned())))
    }

    /// This path followed by one key, whatever characters it holds.
    pub fn key(&self, key: impl Into<String>) -> Self {
        self.extended([Segment::Key(key.into())])
    }

    /// This path followed by a list index.
    pub fn index(&self, index: usize) -> Self {
        self.extended([Segment::Index(index)])
    }

    /// This path followed by another.
    pub fn join(&self, rest: &Self) -> Self {
        self.extended(rest.0.iter().cloned())
    }

    fn extended(&self, more: impl IntoIterator<Item = Segment>) -> Self {
        self.0.iter().cloned().chain(more).collect()
    }

    /// Lists paths for a message: the first five, then "and N more".
    pub fn listed(paths: &[Self]) -> String {
        const NAMED: usize = 5;
        let named = paths.iter().take(NAMED).map(Self::to_string).collect::<Vec<_>>().join(", ");
        if paths.len() > NAMED { format!("{named} and {} more", paths.len() - NAMED) } else { named }
    }

    /// The path's keys and indexes, outermost first.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// The path without its last segment. `None` for the root.
    pub fn parent(&self) -> Option<Self> {
        self.0.split_last().map(|(_, rest)| Self(rest.to_vec()))
    }

    /// True if this path is `prefix` or lies inside it.
    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }

    /// The value at this path in `document`, if there is one.
    pub fn get<'a>(&self, document: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(document, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.get(index),
        })
    }
}

impl FromIterator<Segment> for FieldPath {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(out, "[{index}]")?,
                Segment::Key(key) if key.is_empty() || key.contains(['.', '[', ']', '"']) => {
                    write!(out, "[{}]", Value::from(key.as_str()))?;
                }
                Segment::Key(key) if position == 0 => out.write_str(key)?,
                Segment::Key(key) => write!(out, ".{key}")?,
            }
        }
        Ok(())
    }
}

impl FromStr for FieldPath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let mut segments = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            let (segment, after) = match rest.strip_prefix('[') {
                Some(inside) => bracketed(inside),
                None if segments.is_empty() => plain(rest),
                None => rest.strip_prefix('.').ok_or("a dot is missing after `]`").and_then(plain),
            }
            .map_err(|reason| PathError { text: text.to_owned(), reason })?;
            segments.push(segment);
            rest = after;
        }
        Ok(Self(segments))
    }
}

/// Parses an unquoted key, and returns it with the remaining text.
fn plain(text: &str) -> Result<(Segment, &str), &'static str> {
    match text.split_at(text.find(['.', '[']).unwrap_or(text.len())) {
        ("", _) => Err("a field name is empty"),
        (key, rest) => Ok((Segment::Key(key.to_owned()), rest)),
    }
}

/// Parses the index or quoted key after a `[`, and returns it with the text after the `]`.
fn bracketed(text: &str) -> Result<(Segment, &str), &'static str> {
    let (segment, end) = if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        let key = strings.next().and_then(Result::ok).ok_or("a quoted key is not closed")?;
        (Segment::Key(key), strings.byte_offset())
    } else {
        let end = text.find(']').unwrap_or(text.len());
        (Segment::Index(text[..end].parse().map_err(|_| "brackets must hold a position or a quoted key")?), end)
    };
    Ok((segment, text[end..].strip_prefix(']').ok_or("a `[` is not closed")?))
}

impl From<FieldPath> for String {
    fn from(path: FieldPath) -> Self {
        path.to_string()
    }
}

impl TryFrom<String> for FieldPath {
    type Error = PathError;

    fn try_from(text: String) -> Result<Self, PathError> {
        text.parse()
    }
}

impl specta::Type for FieldPath {
    fn definition(types: &mut specta::Types) -> specta::datatype::DataType {
        String::definition(types)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_read_back_as_written() {
        for text in ["", "spec.containers[0].ports[1].name", r#"metadata.labels["a.b/c"]"#, r#"["x\"]"].y"#, "table.7"]
        {
            assert_eq!(text.parse::<FieldPath>().unwrap().to_string(), text);
        }
        assert_eq!(FieldPath::of("a.b").key("c.d").index(2).to_string(), r#"a.b["c.d"][2]"#);
    }

    #[test]
    fn malformed_paths_are_refused() {
        for text in ["a..b", ".a", "a.", "a[", "a[x]", "a[0]b", r#"a["b"#, "a[-1]"] {
            assert!(text.parse::<FieldPath>().is_err(), "{text}");
        }
    }
}
