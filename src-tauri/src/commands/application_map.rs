//! The command for the Map page.

use qd_console::view::ViewId;
use qd_console::{Result, application_map};
use qd_model::ConnectionId;
use qd_policy::impact::{ApplicationMap, MapQuery};
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_application_map(
    console: Shared<'_>,
    connection: ConnectionId,
    query: MapQuery,
    channel: Channel<Option<ApplicationMap>>,
) -> Result<ViewId> {
    application_map::watch(&console.connections, &connection, query, sink(channel)).await
}
