//! Commands for listing, opening and configuring connections.

use qd_console::Result;
use qd_console::connection::{Arrangement, ConnectionSettings, ConnectionView, KubeconfigSource};
use qd_console::view::ViewId;
use qd_model::ConnectionId;
use tauri::AppHandle;
use tauri::ipc::Channel;
use tauri_plugin_dialog::DialogExt;

use super::support::{Shared, chosen_path, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_connections(console: Shared<'_>, channel: Channel<Vec<ConnectionView>>) -> Result<ViewId> {
    Ok(console.connections.watch_list(sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub async fn connect(console: Shared<'_>, connection: ConnectionId) -> Result<()> {
    console.connections.session(&connection).await.map(drop)
}

#[tauri::command]
#[specta::specta]
pub async fn reconnect(console: Shared<'_>, connection: ConnectionId) -> Result<()> {
    console.connections.reconnect(&connection).await
}

#[tauri::command]
#[specta::specta]
pub async fn disconnect(console: Shared<'_>, connection: ConnectionId) -> Result<()> {
    console.connections.disconnect(&connection);
    Ok(())
}

#[tauri::command]
#[specta::specta]
pub async fn reload_connections(console: Shared<'_>) -> Result<()> {
    // Another instance may have changed the history too.
    console.history.refresh();
    console.connections.reload().await
}

/// Null if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn open_folder(app: AppHandle, console: Shared<'_>) -> Result<Option<ConnectionId>> {
    let folder =
        chosen_path(|done| app.dialog().file().set_title("Open a folder of manifests").pick_folder(done)).await;
    let Some(folder) = folder else { return Ok(None) };
    console.connections.add_folder(&folder).await.map(Some)
}

#[tauri::command]
#[specta::specta]
pub async fn configure_connection(
    console: Shared<'_>,
    connection: ConnectionId,
    settings: ConnectionSettings,
) -> Result<()> {
    console.connections.configure(&connection, settings).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_connection(console: Shared<'_>, connection: ConnectionId) -> Result<()> {
    console.connections.remove(&connection).await
}

#[tauri::command]
#[specta::specta]
pub async fn reset_sample(console: Shared<'_>) -> Result<()> {
    console.connections.reset_sample().await
}

#[tauri::command]
#[specta::specta]
pub async fn arrange_connections(
    console: Shared<'_>,
    connections: Vec<ConnectionId>,
    arrangement: Arrangement,
) -> Result<()> {
    console.connections.arrange(&connections, &arrangement).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_kubeconfigs(console: Shared<'_>, channel: Channel<Vec<KubeconfigSource>>) -> Result<ViewId> {
    Ok(console.connections.watch_kubeconfig_sources(sink(channel)))
}

/// False if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn add_kubeconfig(app: AppHandle, console: Shared<'_>, folder: bool) -> Result<bool> {
    let chosen = chosen_path(|done| match folder {
        true => app.dialog().file().set_title("Add a folder of kubeconfigs").pick_folder(done),
        false => app.dialog().file().set_title("Add a kubeconfig").pick_file(done),
    });
    let Some(path) = chosen.await else { return Ok(false) };
    console.connections.add_kubeconfig(&path).await.map(|()| true)
}

#[tauri::command]
#[specta::specta]
pub async fn remove_kubeconfig(console: Shared<'_>, path: String) -> Result<()> {
    console.connections.remove_kubeconfig(&path).await
}
