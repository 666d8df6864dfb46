//! The command behind the Upgrade check.

use qd_console::Result;
use qd_console::upgrade::{self, UpgradeCheck, UpgradeQuery};
use qd_console::view::ViewId;
use qd_model::ConnectionId;
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_upgrade_check(
    console: Shared<'_>,
    connection: ConnectionId,
    query: UpgradeQuery,
    channel: Channel<UpgradeCheck>,
) -> Result<ViewId> {
    upgrade::watch(&console.connections, &console.views, &connection, query, sink(channel)).await
}
