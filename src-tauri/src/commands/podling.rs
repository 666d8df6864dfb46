//! Commands for Podling masters and pod agents.

use qd_console::change::Review;
use qd_console::draft::DraftId;
use qd_console::view::ViewId;
use qd_console::{Result, podling};
use qd_model::{ConnectionId, Reference};
use qd_scheduler::podling::PodlingPreview;
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn add_podling(console: Shared<'_>, name: String, address: String, token: String) -> Result<ConnectionId> {
    podling::add_master(&console.connections, &name, &address, &token).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_pod_agents(console: Shared<'_>, name: String, addresses: String) -> Result<ConnectionId> {
    podling::add_pod_agents(&console.connections, &name, &addresses).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_podling_draft(
    console: Shared<'_>,
    draft: DraftId,
    channel: Channel<Vec<PodlingPreview>>,
) -> Result<ViewId> {
    podling::watch_draft(&console.connections, &console.drafts, &draft, sink(channel)).await
}

#[tauri::command]
#[specta::specta]

pub async fn propose_prune(console: Shared<'_>, connection: ConnectionId, all: bool) -> Result<Review> {
    podling::propose_prune(&console.changes, connection, all).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_deregister(console: Shared<'_>, node: Reference) -> Result<Review> {
    podling::propose_deregister(&console.changes, node).await
}

#[tauri::command]
#[specta::specta]
pub async fn worker_log(console: Shared<'_>, reference: Reference) -> Result<String> {
    podling::worker_log(&console.connections, &reference).await
}
