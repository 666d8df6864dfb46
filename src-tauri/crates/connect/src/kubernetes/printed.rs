//! The server's own table of a kind, for when its columns are known nowhere else.

use std::sync::Arc;

use jiff::Timestamp;
use qd_model::{Cell, PrintedRow, PrinterColumn, RawObject};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::wording;

/// One of a table's `columnDefinitions`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Heading {
    name: String,
    #[serde(rename = "type")]
    data_type: String,
    format: String,
    description: String,
    priority: i64,
}

/// One of a table's `rows`.
#[derive(Deserialize)]
pub(super) struct TableRow<'a> {
    cells: Option<Vec<Value>>,
    #[serde(borrow)]
    pub object: &'a RawValue,
}

/// Which of the server's columns are shown: all but the name and the age, which every table has.
#[derive(Default)]
pub(super) struct Layout {
    headings: Vec<Heading>,
    columns: Arc<[PrinterColumn]>,
    /// Where each of `columns` is among a row's cells.
    positions: Vec<usize>,
}

impl Layout {
    pub fn new(headings: Vec<Heading>) -> Self {
        let marked = headings.iter().position(|heading| heading.format == "name");
        let name = marked.or_else(|| headings.iter().position(|heading| heading.name.eq_ignore_ascii_case("Name")));
        let columns = headings.iter().map(|Heading { name, data_type, description, priority, .. }| {
            PrinterColumn::new(name, data_type, wording::column_path(description).unwrap_or_default(), *priority)
        });
        let shown = columns.enumerate().filter(|(position, column)| Some(*position) != name && !column.is_age());
        let (positions, columns): (Vec<_>, Vec<_>) = shown.unzip();
        Self { headings, columns: columns.into(), positions }
    }

    /// Whether the server sent plain objects in place of a table.
    pub fn is_absent(&self) -> bool {
        self.headings.is_empty()
    }

    /// Whether a table with these headings has this layout. A watch sends them only with its first event.
    pub fn fits(&self, headings: &[Heading]) -> bool {
        let own = self.headings.iter().map(|it| (&it.name, &it.data_type));
        headings.is_empty() || own.eq(headings.iter().map(|it| (&it.name, &it.data_type)))
    }

    pub fn row(&self, row: &TableRow, object: &RawObject) -> PrintedRow {
        let cell =
            |(column, position): (&PrinterColumn, &usize)| match row.cells.as_ref().and_then(|it| it.get(*position)) {
                // The server prints a date as an age, which is rounded and soon out of date.
                Some(_) if column.is_date() && column.has_path() => column.cell(&object.value()),
                Some(Value::String(text)) if column.is_date() => date(text, Timestamp::now().as_second()),
                value => value.map(PrinterColumn::plain).unwrap_or_default(),
            };
        PrintedRow {
            columns: self.columns.clone(),
            cells: self.columns.iter().zip(&self.positions).map(cell).collect(),
        }
    }
}

/// A time, or an age such as `3d4h`.
fn date(text: &str, now: i64) -> Cell {
    let part = |part: &str| {
        let units = [('y', 365 * 86_400), ('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];
        units
            .into_iter()
            .find_map(|(unit, length)| Some(i64::from(part.strip_suffix(unit)?.parse::<u16>().ok()?) * length))
    };
    match (text.parse::<Timestamp>(), text.split_inclusive(char::is_alphabetic).map(part).sum::<Option<i64>>()) {
        (Ok(time), _) => Cell::Time(time.as_second()),
        (_, Some(age)) if !text.is_empty() => Cell::Time(now - age),
        // The server has one word for both.
        _ if text == "<invalid>" => Cell::text("Future, or no date"),
        _ => Cell::text(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_age_becomes_a_time() {
        assert_eq!(date("2m30s", 1000), Cell::Time(850));
        assert_eq!(date("1970-01-01T00:00:07Z", 1000), Cell::Time(7));
        assert_eq!(date("<invalid>", 1000), Cell::text("Future, or no date"));
        assert_eq!(date("", 1000), Cell::Empty);
    }
}
