use qd_console::change::{Review, ReviewId};
use qd_console::draft::DraftId;
use qd_console::{Result, ViewId};
use qd_scheduler::podling::PodlingPreview;
use qd_spec::{ConnectionId, Reference};
use tauri::ipc::Channel;

use super::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn add_podling(console: Shared<'_>, name: String, address: String, token: String) -> Result<ConnectionId> {
    console.add_podling(&name, &address, &token).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_pod_agents(console: Shared<'_>, name: String, addresses: String) -> Result<ConnectionId> {
    console.add_pod_agents(&name, &addresses).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_podling_draft(
    console: Shared<'_>,
    draft: DraftId,
    channel: Channel<Vec<PodlingPreview>>,
) -> Result<ViewId> {
    console.watch_podling_draft(&draft, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn podling_review(
    console: Shared<'_>,
    review: ReviewId,
    connection: ConnectionId,
) -> Result<Vec<PodlingPreview>> {
    console.podling_review(&review, &connection).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_prune(console: Shared<'_>, connection: ConnectionId, all: bool) -> Result<Review> {
    console.propose_prune(connection, all).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_deregister(console: Shared<'_>, node: Reference) -> Result<Review> {
    console.propose_deregister(node).await
}

#[tauri::command]
#[specta::specta]
pub async fn worker_log(console: Shared<'_>, reference: Reference) -> Result<String> {
    console.worker_log(&reference).await
}
