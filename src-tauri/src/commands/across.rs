//! Commands for the pages over several connections.

use qd_console::Result;
use qd_console::across::attention::{self, AcrossAttention};
use qd_console::across::search::{self, AcrossSearch};
use qd_console::across::table::{self, AcrossTable};
use qd_console::table::TableQuery;
use qd_console::view::ViewId;
use qd_model::ConnectionId;
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_table_across(
    console: Shared<'_>,
    connections: Vec<ConnectionId>,
    query: TableQuery,
    channel: Channel<AcrossTable>,
) -> Result<ViewId> {
    Ok(table::watch(&console.connections, connections, query, sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub async fn watch_search_across(
    console: Shared<'_>,
    connections: Vec<ConnectionId>,
    text: String,
    channel: Channel<AcrossSearch>,
) -> Result<ViewId> {
    search::watch(&console.connections, connections, &text, sink(channel))
}

#[tauri::command]
#[specta::specta]
pub async fn watch_attention_across(
    console: Shared<'_>,
    connections: Vec<ConnectionId>,
    namespaces: Vec<String>,
    channel: Channel<AcrossAttention>,
) -> Result<ViewId> {
    Ok(attention::watch(&console.connections, connections, namespaces, sink(channel)))
}
