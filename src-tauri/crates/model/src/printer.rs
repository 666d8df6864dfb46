//! The printer columns of custom kinds, and the JSONPath subset that the API server allows in them.

use qd_manifest::Json;
use serde::Deserialize;
use serde_json::Value;

use crate::{Cell, Column, Time, from_value};

/// One entry of a definition's `additionalPrinterColumns`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PrinterColumn {
    name: String,
    #[serde(rename = "type")]
    data_type: String,
    json_path: String,
    /// Above zero, kubectl shows the column only with `-o wide`.
    priority: i64,
}

impl PrinterColumn {
    /// Every table has an age column of its own.
    pub fn is_age(&self) -> bool {
        self.json_path == ".metadata.creationTimestamp"
    }

    /// The column as our tables show it.
    pub fn column(&self) -> Column {
        let column = match self.data_type.as_str() {
            "integer" | "number" => Column::number(&self.name),
            _ => Column::text(&self.name),
        };
        if self.priority > 0 { column.optional() } else { column }
    }

    /// What the column shows for an object.
    pub fn cell(&self, object: &Value) -> Cell {
        let Some(value) = first_match(object, &self.json_path) else { return Cell::Empty };
        match (self.data_type.as_str(), value.as_i64()) {
            ("date", _) => Cell::time(from_value::<Time>(value)),
            (_, Some(number)) => Cell::Number(number),
            _ => Cell::text(value.shown("")),
        }
    }
}

/// Like the API server, shows the first value that the path selects.
fn first_match<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    if path.is_empty() {
        return Some(value);
    }
    if let Some(filter) = path.strip_prefix("[?(@") {
        let (test, rest) = filter.split_once(")]")?;
        return value.list("").iter().filter(|item| passes(item, test)).find_map(|item| first_match(item, rest));
    }
    if let Some(inside) = path.strip_prefix('[') {
        let (selector, rest) = inside.split_once(']')?;
        let items = value.list("");
        return match selector.trim_end_matches(':').parse::<isize>() {
            Ok(index) if index < 0 => first_match(items.get(items.len().checked_add_signed(index)?)?, rest),
            Ok(index) => first_match(items.get(index.unsigned_abs())?, rest),
            Err(_) if selector == "*" => items.iter().find_map(|item| first_match(item, rest)),
            Err(_) => first_match(value.get(unquoted(selector))?, rest),
        };
    }
    let path = path.strip_prefix('.')?;
    let unescaped = |&(at, _): &(usize, &str)| !path[..at].ends_with('\\');
    let (key, rest) = path.split_at(path.match_indices(['.', '[']).find(unescaped).map_or(path.len(), |(at, _)| at));
    first_match(if key.is_empty() { value } else { value.get(key.replace('\\', ""))? }, rest)
}

fn passes(item: &Value, test: &str) -> bool {
    let equals = |(path, wanted): (&str, &str)| {
        first_match(item, path.trim()).is_some_and(|found| found.shown("") == unquoted(wanted))
    };
    match (test.split_once("=="), test.split_once("!=")) {
        (Some(sides), _) => equals(sides),
        (_, Some(sides)) => !equals(sides),
        _ => first_match(item, test).is_some(),
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn paths_select_as_in_the_api_server() {
        let object = json!({
            "labels": {"a.b/c": "dotted"},
            "conditions": [{"type": "Synced", "status": "False"}, {"type": "Ready", "status": "True"}],
        });
        let cases = [
            (r#".conditions[?(@.type=="Ready")].status"#, Some("True")),
            (".conditions[?(@.type != 'Ready')].status", Some("False")),
            (".conditions[-1:].type", Some("Ready")),
            (".conditions[*].type", Some("Synced")),
            (r".labels.a\.b/c", Some("dotted")),
            (".labels['a.b/c']", Some("dotted")),
            (".conditions[7].type", None),
            (".conditions[", None),
        ];
        for (path, expected) in cases {
            assert_eq!(first_match(&object, path).and_then(Value::as_str), expected, "{path}");
        }
    }
}
