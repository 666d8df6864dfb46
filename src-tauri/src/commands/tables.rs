//! Commands for a table's added columns, its selection and its export.

use qd_console::Result;
use qd_console::table::{self, AddedColumn, ColumnSource, Exported, TableQuery, TableRow};
use qd_model::{ConnectionId, Key, KindId};
use tauri::AppHandle;
use tauri_plugin_dialog::DialogExt;

use super::support::{Shared, chosen_path};

#[tauri::command]
#[specta::specta]
pub fn new_column(source: ColumnSource, text: String, title: String) -> Result<AddedColumn> {
    AddedColumn::new(source, &text, &title)
}

#[tauri::command]
#[specta::specta]
pub async fn label_keys(
    console: Shared<'_>,
    connection: ConnectionId,
    kind: KindId,
    text: String,
) -> Result<Vec<String>> {
    table::label_keys(&console.connections, &connection, &kind, &text).await
}

#[tauri::command]
#[specta::specta]
pub async fn matching_keys(
    console: Shared<'_>,
    connection: ConnectionId,
    query: TableQuery,
    between: Option<(Key, Key)>,
) -> Result<Vec<Key>> {
    table::matching_keys(&console.connections, &connection, query, between).await
}

#[tauri::command]
#[specta::specta]
pub async fn ticked_rows(console: Shared<'_>, connection: ConnectionId, query: TableQuery) -> Result<Vec<TableRow>> {
    table::ticked_rows(&console.connections, &connection, query).await
}

/// Null if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn export_table(
    app: AppHandle,
    console: Shared<'_>,
    connection: ConnectionId,
    query: TableQuery,
    columns: Vec<String>,
) -> Result<Option<Exported>> {
    let name = format!("{}.csv", query.kind.name().to_lowercase());
    let dialog = app.dialog().file().set_title("Export to CSV").set_file_name(name);
    let Some(file) = chosen_path(|done| dialog.save_file(done)).await else { return Ok(None) };
    table::export(&console.connections, &connection, query, columns, &file).await.map(Some)
}
