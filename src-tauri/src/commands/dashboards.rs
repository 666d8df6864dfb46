//! Commands for the pages that only read: tables, the overview, details and search.

use qd_console::Result;
use qd_console::detail::{self, DetailView};
use qd_console::find::{self, FoundObjects};
use qd_console::overview::{self, Overview};
use qd_console::table::{self, TableQuery, TableView};
use qd_console::view::{FailedView, ViewId};
use qd_manifest::FieldPath;
use qd_model::{ConnectionId, Reference};
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_table(
    console: Shared<'_>,
    connection: ConnectionId,
    query: TableQuery,
    channel: Channel<TableView>,
) -> Result<ViewId> {
    table::watch(&console.connections, &connection, query, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_overview(
    console: Shared<'_>,
    connection: ConnectionId,
    namespaces: Vec<String>,
    channel: Channel<Overview>,
) -> Result<ViewId> {
    overview::watch(&console.connections, &connection, namespaces, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_detail(console: Shared<'_>, reference: Reference, channel: Channel<DetailView>) -> Result<ViewId> {
    detail::watch(&console.connections, reference, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_namespaces(
    console: Shared<'_>,
    connection: ConnectionId,
    channel: Channel<Vec<String>>,
) -> Result<ViewId> {
    find::watch_namespaces(&console.connections, &connection, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_found(
    console: Shared<'_>,
    connection: ConnectionId,
    text: String,
    channel: Channel<FoundObjects>,
) -> Result<ViewId> {
    find::watch_objects(&console.connections, &connection, &text, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub fn close_view(console: Shared<'_>, view: ViewId) {
    console.views.close(view);
}

#[tauri::command]
#[specta::specta]
pub async fn reveal(console: Shared<'_>, reference: Reference, path: FieldPath) -> Result<String> {
    detail::reveal(&console.connections, &reference, &path).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_failed_views(console: Shared<'_>, channel: Channel<Vec<FailedView>>) -> Result<ViewId> {
    Ok(console.views.watch_failed(sink(channel)))
}
