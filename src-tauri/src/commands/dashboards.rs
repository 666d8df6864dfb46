use qd_console::detail::DetailView;
use qd_console::find::FoundObject;
use qd_console::live::FailedView;
use qd_console::overview::Overview;
use qd_console::table::{TableQuery, TableView};
use qd_console::{Result, ViewId};
use qd_spec::{ConnectionId, FieldPath, Reference};
use tauri::ipc::Channel;

use super::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_table(
    console: Shared<'_>,
    connection: ConnectionId,
    query: TableQuery,
    channel: Channel<TableView>,
) -> Result<ViewId> {
    console.watch_table(&connection, query, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_overview(
    console: Shared<'_>,
    connection: ConnectionId,
    namespaces: Vec<String>,
    channel: Channel<Overview>,
) -> Result<ViewId> {
    console.watch_overview(&connection, namespaces, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_detail(console: Shared<'_>, reference: Reference, channel: Channel<DetailView>) -> Result<ViewId> {
    console.watch_detail(reference, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_namespaces(
    console: Shared<'_>,
    connection: ConnectionId,
    channel: Channel<Vec<String>>,
) -> Result<ViewId> {
    console.watch_namespaces(&connection, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_found(
    console: Shared<'_>,
    connection: ConnectionId,
    text: String,
    channel: Channel<Vec<FoundObject>>,
) -> Result<ViewId> {
    console.watch_found(&connection, &text, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub fn close_view(console: Shared<'_>, view: ViewId) {
    console.close_view(view);
}

#[tauri::command]
#[specta::specta]
pub async fn reveal(console: Shared<'_>, reference: Reference, path: FieldPath) -> Result<String> {
    console.reveal(&reference, &path).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_failed_views(console: Shared<'_>, channel: Channel<Vec<FailedView>>) -> Result<ViewId> {
    Ok(console.watch_failed_views(sink(channel)))
}
