//! Commands for KubeAdmiral's pages and previews.

use qd_console::Result;
use qd_console::change::Review;
use qd_console::draft::DraftId;
use qd_console::fleet::{self, FitSubject, FleetCopies, FleetOutlook, FleetReceived, JoinRequest, MemberFits};
use qd_console::view::ViewId;
use qd_model::{ConnectionId, Reference};
use qd_scheduler::fleet::{FleetPreview, FleetWhatIf, FleetWorkloads};
use qd_scheduler::nodes::NodeChange;
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_workloads(
    console: Shared<'_>,
    connection: ConnectionId,
    search: String,
    channel: Channel<FleetWorkloads>,
) -> Result<ViewId> {
    fleet::watch_workloads(&console.connections, &connection, search, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_preview(
    console: Shared<'_>,
    reference: Reference,
    channel: Channel<Option<FleetPreview>>,
) -> Result<ViewId> {
    fleet::watch_preview(&console.connections, reference, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_received(
    console: Shared<'_>,
    reference: Reference,
    channel: Channel<Option<FleetReceived>>,
) -> Result<ViewId> {
    fleet::watch_received(&console.connections, reference, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_scaled(
    console: Shared<'_>,
    reference: Reference,
    replicas: u32,
    channel: Channel<Option<FleetPreview>>,
) -> Result<ViewId> {
    fleet::watch_scaled(&console.connections, reference, replicas, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_copies(
    console: Shared<'_>,
    reference: Reference,
    channel: Channel<Option<FleetCopies>>,
) -> Result<ViewId> {
    fleet::watch_copies(&console.connections, reference, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_member_fits(
    console: Shared<'_>,
    subject: FitSubject,
    channel: Channel<MemberFits>,
) -> Result<ViewId> {
    fleet::watch_fits(&console.connections, &console.drafts, subject, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_what_if(
    console: Shared<'_>,
    connection: ConnectionId,
    changes: Vec<NodeChange>,
    channel: Channel<FleetWhatIf>,
) -> Result<ViewId> {
    fleet::watch_what_if(&console.connections, &connection, changes, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_fleet_draft(
    console: Shared<'_>,
    draft: DraftId,
    document: u32,
    channel: Channel<FleetOutlook>,
) -> Result<ViewId> {
    fleet::watch_draft(&console.connections, &console.drafts, &draft, document as usize, sink(channel)).await
}

#[tauri::command]
#[specta::specta]

pub async fn propose_join(console: Shared<'_>, host: ConnectionId, request: JoinRequest) -> Result<Review> {
    fleet::propose_join(&console.connections, &console.changes, &host, request).await
}
