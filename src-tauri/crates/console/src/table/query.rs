//! What the window asks of a table, and what it is sent.

use qd_model::{Action, CellView, Column, Count, Health, Key, KindId};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::added::AddedColumn;
use crate::store::Freshness;

/// The column that a table is sorted by.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
pub struct TableSort {
    pub column: String,
    pub descending: bool,
}

/// A table's filters, order and visible range.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TableQuery {
    pub kind: KindId,
    /// Empty for all.
    pub namespaces: Vec<String>,
    pub search: String,
    pub health: Option<Health>,
    pub sort: Option<TableSort>,
    pub first: u32,
    pub count: u32,
    /// The rows that the user has ticked.
    pub ticked: Vec<Key>,
    /// Whether the user has asked to fetch secret values, for the cells that follow from them.
    pub with_secrets: bool,
    /// The user's own columns, where they are shown. They come last in the view.
    pub added: Vec<AddedColumn>,
}

/// One object in a table.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct TableRow {
    pub key: Key,
    pub name: String,
    pub namespace: String,
    pub status: Option<String>,
    /// That the object is being deleted, where its status does not say so.
    pub deletion: Option<String>,
    pub actions: Vec<Action>,
    pub cells: Vec<CellView>,
}

/// How many objects have one health.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct HealthCount {
    pub health: Health,
    pub count: u32,
}

/// The visible rows of a table, and counts of the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TableView {
    pub columns: Vec<Column>,
    /// The position of `rows[0]` among the matching rows.
    pub first: u32,
    pub rows: Vec<TableRow>,
    pub matching: u32,
    /// The ticked rows that still exist and match the filters, as they are now. Of very many it holds enough to say
    /// which actions apply: the first ones, and one for each namespace and set of actions among the rest.
    pub ticked: Vec<TableRow>,
    /// The ticked rows that are gone or no longer match. No action may reach these.
    pub unticked: Vec<Key>,
    /// Before any filter.
    pub total: Count,
    /// Of the rows that match everything but the health filter.
    pub health: Vec<HealthCount>,
    pub freshness: Freshness,
    pub search_problem: Option<String>,
    /// Whether some cells stay unread until the query asks for secret values.
    pub needs_secrets: bool,
}
