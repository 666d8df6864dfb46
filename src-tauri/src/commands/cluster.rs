//! Commands for what only a Kubernetes cluster has: usage, permissions and signing in.

use qd_connect::Permission;
use qd_connect::kubernetes::{self, SignIn};
use qd_console::Result;
use qd_console::connection::{self, NewServer};
use qd_console::permissions::{self, ActedOn};
use qd_console::usage::{self, UsageView};
use qd_console::view::ViewId;
use qd_model::{ConnectionId, Link};
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_usage(
    console: Shared<'_>,
    connection: ConnectionId,
    object: Option<Link>,
    channel: Channel<UsageView>,
) -> Result<ViewId> {
    usage::watch(&console.connections, &connection, object, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn denials(
    console: Shared<'_>,
    connection: ConnectionId,
    permissions: Vec<Permission>,
    objects: Vec<ActedOn>,
) -> Result<Vec<Option<String>>> {
    permissions::denials(&console.connections, &connection, &permissions, &objects).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_server(console: Shared<'_>, server: NewServer) -> Result<ConnectionId> {
    connection::add_server(&console.connections, server).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_sign_ins(console: Shared<'_>, channel: Channel<Vec<SignIn>>) -> Result<ViewId> {
    Ok(console.views.watch_sign_ins(sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub fn cancel_sign_in(id: u32) {
    kubernetes::cancel_sign_in(id);
}
