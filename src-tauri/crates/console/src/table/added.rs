//! The columns that the user adds to a table, from a label or a field path.

use std::sync::Arc;

use qd_model::{Column, ColumnPath, Entry, Quantity, SortKey, is_label_key};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::join::Join;
use crate::{Error, Result};

/// Where an added column's values come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ColumnSource {
    Label,
    Field,
}

/// A column that the user has added. The window stores these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct AddedColumn {
    pub id: String,
    pub title: String,
    pub source: ColumnSource,
    /// The label's key, or the field's path.
    pub text: String,
}

impl AddedColumn {
    /// Checks the key or the path. With no title, the column is named after the last part of that.
    pub fn new(source: ColumnSource, text: &str, title: &str) -> Result<Self> {
        let text = text.trim();
        let (prefix, last_part) = match source {
            ColumnSource::Label if is_label_key(text) => ("label", text.rsplit('/').next().map(str::to_owned)),
            ColumnSource::Label => {
                let example = "Enter the key alone, such as app.kubernetes.io/version";
                return Err(Error::invalid(format!("“{text}” is not a label key. {example}")));
            }
            ColumnSource::Field => {
                let path = text.parse::<ColumnPath>().map_err(|cause| Error::invalid(cause.to_string()))?;
                ("field", path.last_field().map(str::to_owned))
            }
        };
        let title = if title.trim().is_empty() { last_part.as_deref().unwrap_or(text) } else { title.trim() };
        Ok(Self { id: format!("{prefix}:{text}"), title: title.to_owned(), source, text: text.to_owned() })
    }

    pub(super) fn path(&self) -> Option<ColumnPath> {
        self.text.parse().ok().filter(|_| self.source == ColumnSource::Field)
    }

    pub(super) fn column(&self) -> Column {
        Column { id: self.id.clone(), ..Column::wide(&self.title) }
    }
}

/// The values of the field columns, which a subscription of their own delivers.
#[derive(Clone, Copy)]
pub struct FieldValues<'a> {
    /// In the order of their keys. Each row has a cell for each field column.
    pub entries: &'a [Arc<Entry>],
    /// Whether the objects came with parts left out, so that an empty cell proves nothing.
    pub are_partial: bool,
}

enum Origin {
    Label(String),
    /// The position among the cells of [`FieldValues`].
    Field(usize),
}

/// The cells of a table's added columns.
#[derive(Default)]
pub(super) struct AddedCells<'a> {
    origins: Vec<Origin>,
    /// Leads to the cells of a row's field columns, if they have arrived.
    fields: Option<Join<'a>>,
    are_partial: bool,
}

impl<'a> AddedCells<'a> {
    /// `entries` are the table's, in the order of their keys.
    pub fn new(columns: &[AddedColumn], entries: &'a [Arc<Entry>], values: Option<FieldValues<'a>>) -> Self {
        let origin = |(position, column): (usize, &AddedColumn)| match column.path() {
            Some(_) => Origin::Field(columns[..position].iter().filter_map(AddedColumn::path).count()),
            None => Origin::Label(column.text.clone()),
        };
        let origins = columns.iter().enumerate().map(origin).collect();
        let Some(FieldValues { entries: others, are_partial }) = values else {
            return Self { origins, ..Self::default() };
        };
        // One list may already have the successor of an object that the other still shows.
        let fields = Join::new(entries, others, |one, other| one.key == other.key && one.meta.uid == other.meta.uid);
        Self { origins, fields: Some(fields), are_partial }
    }

    /// Whether some of them come from another list than the table's.
    pub fn has_fields(&self) -> bool {
        self.fields.is_some()
    }

    pub fn count(&self) -> usize {
        self.origins.len()
    }

    /// One text for each column, or `None` where it has not been read. `position` is as in [`Join::counterpart`].
    pub fn texts<'s>(
        &'s self,
        position: Option<usize>,
        entry: &'s Entry,
    ) -> impl Iterator<Item = Option<&'s str>> + Clone {
        self.origins.iter().map(move |origin| match origin {
            // Some labels, such as a node's role, say all by being there.
            Origin::Label(key) => {
                Some(entry.meta.labels.get(key).map_or("", |it| if it.is_empty() { "(empty)" } else { it }))
            }
            Origin::Field(cell) => {
                let text = self.fields.as_ref()?.counterpart(entry, position)?.row.cells.get(*cell)?.words();
                (!text.is_empty() || !self.are_partial).then_some(text)
            }
        })
    }
}

/// Numbers and quantities sort by their amount, so `9` comes before `10`, and `512Mi` before `1Gi`.
pub(super) fn sort_key(text: &str) -> SortKey<'_> {
    const NANO: i128 = 1_000_000_000;
    if text.is_empty() {
        return SortKey::Empty;
    }
    let amount =
        text.starts_with(|first: char| first.is_ascii_digit() || first == '-').then(|| text.parse::<Quantity>());
    match amount.and_then(|parsed| parsed.ok()).map(Quantity::nanos) {
        Some(nanos) => {
            let whole = nanos.div_euclid(NANO).clamp(i64::MIN.into(), i64::MAX.into());
            SortKey::Number(whole as i64, nanos.rem_euclid(NANO) as u32)
        }
        None => SortKey::text(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_sort_as_what_they_are() {
        let ordered = ["", "-2", "250m", "0.5", "9", "10", "512Mi", "1Gi", "10.0.0.9", "10.0.0.10", "1.2.3", "web"];
        assert!(ordered.map(sort_key).is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn a_column_is_checked_and_named() {
        let title = |source, text| AddedColumn::new(source, text, " ").map(|it| it.title).map_err(|it| it.message);
        assert_eq!(title(ColumnSource::Label, " app.kubernetes.io/version ").unwrap(), "version");
        assert_eq!(title(ColumnSource::Field, ".spec.containers[*].image").unwrap(), "image");
        assert!(title(ColumnSource::Label, "app=web").unwrap_err().contains("“app=web” is not a label key"));
        assert!(title(ColumnSource::Field, "spec[").unwrap_err().contains("“spec[” is not a field path"));
    }
}
