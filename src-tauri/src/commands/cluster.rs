use qd_connect::Permission;
use qd_console::permissions::ActedOn;
use qd_console::server::NewServer;
use qd_console::usage::UsageView;
use qd_console::{Result, ViewId};
use qd_spec::ConnectionId;
use qd_spec::row::Link;
use tauri::ipc::Channel;

use super::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_usage(
    console: Shared<'_>,
    connection: ConnectionId,
    object: Option<Link>,
    channel: Channel<UsageView>,
) -> Result<ViewId> {
    console.watch_usage(&connection, object, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn denials(
    console: Shared<'_>,
    connection: ConnectionId,
    permissions: Vec<Permission>,
    objects: Vec<ActedOn>,
) -> Result<Vec<Option<String>>> {
    console.denials(&connection, &permissions, &objects).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_server(console: Shared<'_>, server: NewServer) -> Result<ConnectionId> {
    console.add_server(server).await
}
