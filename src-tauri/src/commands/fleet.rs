use qd_console::change::{Review, ReviewId};
use qd_console::draft::DraftId;
use qd_console::fleet::{FleetOutlook, JoinRequest};
use qd_console::{Result, ViewId};
use qd_scheduler::fleet::{FleetPreview, FleetWhatIf, FleetWorkloads};
use qd_scheduler::nodes::NodeChange;
use qd_spec::{ConnectionId, Reference};
use tauri::ipc::Channel;

use super::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_workloads(
    console: Shared<'_>,
    connection: ConnectionId,
    search: String,
    channel: Channel<FleetWorkloads>,
) -> Result<ViewId> {
    console.watch_fleet_workloads(&connection, search, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_preview(
    console: Shared<'_>,
    reference: Reference,
    channel: Channel<Option<FleetPreview>>,
) -> Result<ViewId> {
    console.watch_fleet_preview(reference, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_what_if(
    console: Shared<'_>,
    connection: ConnectionId,
    changes: Vec<NodeChange>,
    channel: Channel<FleetWhatIf>,
) -> Result<ViewId> {
    console.watch_fleet_what_if(&connection, changes, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_draft(
    console: Shared<'_>,
    draft: DraftId,
    document: u32,
    channel: Channel<FleetOutlook>,
) -> Result<ViewId> {
    console.watch_fleet_draft(&draft, document as usize, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn fleet_review(console: Shared<'_>, review: ReviewId, connection: ConnectionId) -> Result<FleetOutlook> {
    console.fleet_review(&review, &connection).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_join(console: Shared<'_>, host: ConnectionId, request: JoinRequest) -> Result<Review> {
    console.propose_join(&host, request).await
}
