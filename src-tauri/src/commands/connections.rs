use qd_console::profile::ConnectionSettings;
use qd_console::status::ConnectionView;
use qd_console::{Result, ViewId};
use qd_spec::ConnectionId;
use tauri::AppHandle;
use tauri::ipc::Channel;
use tauri_plugin_dialog::DialogExt;

use super::window::chosen_path;
use super::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_connections(console: Shared<'_>, channel: Channel<Vec<ConnectionView>>) -> Result<ViewId> {
    Ok(console.watch_connections(sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub async fn connect(console: Shared<'_>, connection: ConnectionId) -> Result<()> {
    console.session(&connection).await.map(drop)
}

#[tauri::command]
#[specta::specta]
pub async fn reconnect(console: Shared<'_>, connection: ConnectionId) -> Result<()> {
    console.reconnect(&connection).await
}

#[tauri::command]
#[specta::specta]
pub async fn disconnect(console: Shared<'_>, connection: ConnectionId) -> Result<()> {
    console.disconnect(&connection);
    Ok(())
}

#[tauri::command]
#[specta::specta]
pub async fn reload_connections(console: Shared<'_>) -> Result<()> {
    console.catch_up()
}

/// Null if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn open_folder(app: AppHandle, console: Shared<'_>) -> Result<Option<ConnectionId>> {
    let folder =
        chosen_path(|done| app.dialog().file().set_title("Open a folder of manifests").pick_folder(done)).await;
    folder.map(|folder| console.add_folder(&folder)).transpose()
}

#[tauri::command]
#[specta::specta]
pub async fn configure_connection(
    console: Shared<'_>,
    connection: ConnectionId,
    settings: ConnectionSettings,
) -> Result<()> {
    console.configure_connection(&connection, settings)
}

#[tauri::command]
#[specta::specta]
pub async fn remove_connection(console: Shared<'_>, connection: ConnectionId) -> Result<()> {
    console.remove_connection(&connection).await
}

#[tauri::command]
#[specta::specta]
pub async fn reset_sample(console: Shared<'_>) -> Result<()> {
    console.reset_sample()
}
