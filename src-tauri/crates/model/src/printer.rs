//! The printer columns of custom kinds, and the rows of a server's own tables.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::json_path::JsonPath;
use crate::{Cell, Column, Time, from_value};

/// One entry of a definition's `additionalPrinterColumns`, or one column of a server's table.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PrinterColumn {
    name: String,
    #[serde(rename = "type")]
    data_type: String,
    json_path: JsonPath,
    /// Above zero, kubectl shows the column only with `-o wide`.
    priority: i64,
}

/// An object's cells as its server printed them, without its name and its age.
#[derive(Clone, Debug, PartialEq)]
pub struct PrintedRow {
    pub columns: Arc<[PrinterColumn]>,
    pub cells: Box<[Cell]>,
}

impl PrinterColumn {
    /// `json_path` is empty where only the server knows it.
    pub fn new(name: &str, data_type: &str, json_path: &str, priority: i64) -> Self {
        Self {
            name: name.to_owned(),
            data_type: data_type.to_owned(),
            json_path: json_path.to_owned().into(),
            priority,
        }
    }

    /// Every table has an age column of its own.
    pub fn is_age(&self) -> bool {
        let is_titled = |title| self.name.eq_ignore_ascii_case(title);
        match &*self.json_path.text {
            ".metadata.creationTimestamp" => self.is_date() || is_titled("Age"),
            "" => is_titled("Age") || is_titled("Created At"),
            _ => false,
        }
    }

    /// Whether its values are times.
    pub fn is_date(&self) -> bool {
        self.data_type == "date"
    }

    /// Whether [`Self::cell`] can find the column's value in an object.
    pub fn has_path(&self) -> bool {
        !self.json_path.text.is_empty()
    }

    /// The column as our tables show it.
    pub fn column(&self) -> Column {
        let column = match &*self.data_type {
            "string" => Column::wide(&self.name),
            _ => Column::text(&self.name),
        };
        if self.priority > 0 { column.optional() } else { column }
    }

    /// What the column shows for an object. As in the API server, a value of another type than its own is left out,
    /// except that any value can be a string.
    pub fn cell(&self, object: &Value) -> Cell {
        match (&*self.data_type, self.json_path.first(object)) {
            ("string", Some(Value::Null)) => Cell::text("<no value>"),
            (_, None | Some(Value::Null)) => Cell::Empty,
            ("integer", Some(value)) => Cell::number(value.as_i64().or(value.as_f64().map(|it| it as i64))),
            ("number", Some(value @ Value::Number(_))) | ("boolean", Some(value @ Value::Bool(_))) => {
                Self::plain(value)
            }
            ("date", Some(value @ Value::String(text))) => {
                from_value::<Time>(value).0.map_or_else(|| Cell::text(&**text), Cell::Time)
            }
            ("number" | "boolean" | "date", _) => Cell::Empty,
            (_, Some(value)) => match Self::plain(value) {
                Cell::Number(number) => Cell::amount(number.to_string(), number),
                other => Cell::text(other.as_text()),
            },
        }
    }

    /// A value as the cell of its own type. A list or a map is written as Go writes JSON.
    pub fn plain(value: &Value) -> Cell {
        match value {
            Value::Null => Cell::Empty,
            Value::String(text) => Cell::text(&**text),
            Value::Number(number) => {
                number.as_i64().map_or_else(|| Cell::decimal(number.as_f64().unwrap_or_default()), Cell::Number)
            }
            other => {
                let mut sorted = other.clone();
                sorted.sort_all_objects();
                Cell::text(sorted.to_string().replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cell_has_the_type_of_its_column() {
        let cases = [
            ("integer", json!(2.75), Cell::Number(2)),
            ("integer", json!("3"), Cell::Empty),
            ("number", json!(10.0), Cell::Number(10)),
            ("number", json!(0.25), Cell::Decimal(0.25)),
            ("number", json!(true), Cell::Empty),
            ("boolean", json!(false), Cell::text("false")),
            ("boolean", json!("true"), Cell::Empty),
            ("date", json!("1970-01-01T00:01:00Z"), Cell::Time(60)),
            ("date", json!("next week"), Cell::text("next week")),
            ("date", json!(60), Cell::Empty),
            ("string", json!(12), Cell::amount("12", 12)),
            ("string", json!(1.5), Cell::text("1.5")),
            ("string", json!(null), Cell::text("<no value>")),
            ("string", json!({"b": [1], "a": "x"}), Cell::text(r#"{"a":"x","b":[1]}"#)),
        ];
        for (data_type, value, expected) in cases {
            assert_eq!(
                PrinterColumn::new("It", data_type, ".it", 0).cell(&json!({"it": value})),
                expected,
                "{data_type} {value}"
            );
        }
    }
}
