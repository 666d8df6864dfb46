//! Commands for the Access page and for the panes of accounts and roles.

use qd_console::Result;
use qd_console::access::{self, AccessChoices};
use qd_console::view::ViewId;
use qd_model::ConnectionId;
use qd_model::kubernetes::RoleSubject;
use qd_policy::access::{Abilities, AccessQuestion, RoleHolders, WhoCan};
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_who_can(
    console: Shared<'_>,
    connection: ConnectionId,
    question: AccessQuestion,
    channel: Channel<Option<WhoCan>>,
) -> Result<ViewId> {
    access::watch_who_can(&console.connections, &connection, question, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_abilities(
    console: Shared<'_>,
    connection: ConnectionId,
    subject: RoleSubject,
    namespace: String,
    channel: Channel<Option<Abilities>>,
) -> Result<ViewId> {
    access::watch_abilities(&console.connections, &connection, subject, namespace, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_role_holders(
    console: Shared<'_>,
    connection: ConnectionId,
    namespace: String,
    name: String,
    channel: Channel<Option<RoleHolders>>,
) -> Result<ViewId> {
    access::watch_holders(&console.connections, &connection, namespace, name, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_access_choices(
    console: Shared<'_>,
    connection: ConnectionId,
    channel: Channel<AccessChoices>,
) -> Result<ViewId> {
    access::watch_choices(&console.connections, &connection, sink(channel)).await
}
