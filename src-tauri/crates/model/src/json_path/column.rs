//! The path of a column that the user adds to a table.

use std::str::FromStr;

use qd_manifest::{FieldPath, Segment};
use serde_json::Value;

use super::step::Step;
use super::{parse, select};
use crate::{Cell, PrinterColumn, masked, secret_fields};

const MAX_PATH_LENGTH: usize = 500;
/// A path may select a whole object, and the store keeps a cell for each.
const MAX_CELL_LENGTH: usize = 1000;

/// A path as in kubectl's custom columns, or as in our findings: `metadata.annotations["a.b/c"]`.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnPath(Vec<Step>);

/// Why a text is no [`ColumnPath`].
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ColumnPathError {
    #[error("A field path has at most {MAX_PATH_LENGTH} characters.")]
    TooLong,
    #[error("“{0}” is not a field path. Write it as for kubectl's custom columns, such as .spec.containers[*].image")]
    Unreadable(String),
}

impl FromStr for ColumnPath {
    type Err = ColumnPathError;

    fn from_str(text: &str) -> Result<Self, ColumnPathError> {
        if text.chars().count() > MAX_PATH_LENGTH {
            return Err(ColumnPathError::TooLong);
        }
        let bare = text.strip_prefix('{').and_then(|inside| inside.strip_suffix('}')).unwrap_or(text);
        let bare = bare.strip_prefix('$').unwrap_or(bare);
        let bare = bare.strip_prefix('.').unwrap_or(bare);
        let steps = with_quoted_keys(bare).or_else(|| parse::path(&format!(".{bare}")));
        let usable = steps.filter(|steps| !bare.contains(['{', '}']) && steps.iter().all(can_select));
        usable.map(Self).ok_or_else(|| ColumnPathError::Unreadable(text.to_owned()))
    }
}

/// kubectl splits a quoted key at its dots, and then finds nothing. Here the key is taken whole.
fn with_quoted_keys(text: &str) -> Option<Vec<Step>> {
    let text = text.replace("['", "[\"").replace("']", "\"]");
    if !text.contains("[\"") || text.contains(['\\', ',', '*']) {
        return None;
    }
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => Some(Step::Field(key.clone())),
        Segment::Index(index) => i64::try_from(*index).ok().map(Step::Index),
    };
    text.parse::<FieldPath>().ok()?.segments().iter().map(step).collect()
}

/// False for the slips that the grammar lets through, which would give a column that is always empty.
fn can_select(step: &Step) -> bool {
    match step {
        Step::Literal(_) => false,
        Step::Field(name) => !name.is_empty(),
        Step::Comparing(_, operator, _) => ["==", "!=", "<", "<=", ">", ">="].contains(&operator.as_str()),
        _ => true,
    }
}

impl ColumnPath {
    /// A cell for each path, with all that it selects. Secret values are masked first, so no filter can probe them either.
    pub fn cells(paths: &[Self], kind: &str, object: Value) -> Box<[Cell]> {
        let object = if secret_fields(kind, &object).is_empty() { object } else { masked(kind, &object, None) };
        paths.iter().map(|path| path.cell(&object)).collect()
    }

    /// The last field that it names.
    pub fn last_field(&self) -> Option<&str> {
        self.0.iter().rev().find_map(|step| if let Step::Field(name) = step { Some(name.as_str()) } else { None })
    }

    fn cell(&self, object: &Value) -> Cell {
        let mut text = String::new();
        for cell in select::all(&self.0, object).into_iter().flatten().map(PrinterColumn::plain) {
            if !text.is_empty() && cell != Cell::Empty {
                text.push_str(", ");
            }
            text.push_str(&cell.as_text());
            if let Some((end, _)) = text.char_indices().nth(MAX_CELL_LENGTH) {
                return Cell::text(format!("{}…", &text[..end]));
            }
        }
        Cell::text(text)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(path: &str, kind: &str, object: &Value) -> String {
        ColumnPath::cells(&[path.parse().unwrap()], kind, object.clone())[0].as_text().into_owned()
    }

    #[test]
    fn a_path_is_read_in_each_usual_spelling() {
        let containers = json!([{"name": "a", "image": "web:1"}, {"name": "b", "image": "log:2"}]);
        let pod =
            json!({"metadata": {"annotations": {"a.b/c": "x"}}, "spec": {"priority": 7, "containers": containers}});
        let cases = [
            ("spec.priority", "7"),
            ("{.spec.priority}", "7"),
            ("$.spec.priority", "7"),
            (".spec.containers[*].image", "web:1, log:2"),
            ("..image", "web:1, log:2"),
            (".spec.containers[?(@.name=='b')].image", "log:2"),
            (r".metadata.annotations.a\.b/c", "x"),
            (r#"metadata.annotations["a.b/c"]"#, "x"),
            (".metadata.annotations['a.b/c']", "x"),
            (".spec.containers[5].image", ""),
        ];
        for (path, expected) in cases {
            assert_eq!(shown(path, "Pod", &pod), expected, "{path}");
        }
    }

    #[test]
    fn a_slip_is_refused() {
        for path in ["", ".", "spec.", "spec[", "spec 5", "spec name", "{.a}{.b}", ".a[?(@.b='c')]"] {
            assert_eq!(path.parse::<ColumnPath>(), Err(ColumnPathError::Unreadable(path.into())), "{path}");
        }
        assert_eq!("a".repeat(501).parse::<ColumnPath>(), Err(ColumnPathError::TooLong));
    }

    #[test]
    fn no_path_reaches_a_secret_value() {
        let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": "aHVudGVyMg=="});
        let secret = json!({"metadata": {"annotations": annotations}, "data": {"word": "aHVudGVyMg=="}});
        for path in [".data.word", ".data", ".*", "..word", ".metadata.annotations.*"] {
            let text = shown(path, "Secret", &secret);
            assert!(text.contains("(hidden)") && !text.contains("aHVu"), "{path}: {text}");
        }
    }

    #[test]
    fn a_long_value_is_cut() {
        assert_eq!(shown("data", "ConfigMap", &json!({"data": "é".repeat(5000)})), "é".repeat(1000) + "…");
    }
}
