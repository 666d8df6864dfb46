//! Commands for node placement previews, snapshots and the storage page.

use qd_console::Result;
use qd_console::change::Review;
use qd_console::draft::DraftId;
use qd_console::placement::{self, NodeWhatIfView, PartyPlacement, PlacementSubject, Placements, SavedSnapshot};
use qd_console::view::ViewId;
use qd_kinds::storage::StorageOverview;
use qd_model::{ConnectionId, Reference};
use qd_scheduler::nodes::{ContainerRequests, NodeChange};
use tauri::AppHandle;
use tauri::ipc::Channel;
use tauri_plugin_dialog::DialogExt;

use super::support::{Shared, chosen_path, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_placement(
    console: Shared<'_>,
    subject: PlacementSubject,
    channel: Channel<Placements>,
) -> Result<ViewId> {
    placement::watch(&console.connections, &console.views, &console.drafts, subject, sink(channel)).await
}

/// A new `_revision` only tells the window to ask again.
#[tauri::command]
#[specta::specta]
pub async fn watch_party_placement(
    console: Shared<'_>,
    draft: DraftId,
    _revision: u32,
    channel: Channel<Vec<PartyPlacement>>,
) -> Result<ViewId> {
    placement::watch_parties(&console.connections, &console.views, &console.drafts, &draft, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_node_what_if(
    console: Shared<'_>,
    connection: ConnectionId,
    changes: Vec<NodeChange>,
    channel: Channel<NodeWhatIfView>,
) -> Result<ViewId> {
    placement::watch_what_if(&console.connections, &connection, changes, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_what_if(
    console: Shared<'_>,
    connection: ConnectionId,
    changes: Vec<NodeChange>,
) -> Result<Review> {
    placement::propose_what_if(&console.connections, &console.changes, &connection, &changes).await
}

#[tauri::command]
#[specta::specta]
pub async fn container_requests(console: Shared<'_>, workload: Reference) -> Result<Vec<ContainerRequests>> {
    placement::container_requests(&console.connections, &workload).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_snapshot(
    app: AppHandle,
    console: Shared<'_>,
    connection: ConnectionId,
) -> Result<Option<SavedSnapshot>> {
    match chosen_path(|done| app.dialog().file().set_title("Save the snapshot in").pick_folder(done)).await {
        Some(parent) => placement::save_snapshot(&console.connections, &connection, &parent).await.map(Some),
        None => Ok(None),
    }
}

#[tauri::command]
#[specta::specta]
pub async fn watch_storage(
    console: Shared<'_>,
    connection: ConnectionId,
    channel: Channel<StorageOverview>,
) -> Result<ViewId> {
    placement::watch_storage(&console.connections, &connection, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_storage_kinds(console: Shared<'_>, connection: ConnectionId) -> Result<Review> {
    placement::propose_storage_kinds(&console.changes, &connection).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_storage_claim(console: Shared<'_>, node: Reference) -> Result<Review> {
    placement::propose_storage_claim(&console.connections, &console.changes, &node).await
}
