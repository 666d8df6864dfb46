//! Commands for the timeline, and for comparing a workload's revisions.

use qd_console::Result;
use qd_console::history::StepDiff;
use qd_console::timeline::{self, Timeline, TimelineDifference, TimelineQuery};
use qd_console::view::ViewId;
use qd_model::{ConnectionId, KindId, Reference};
use tauri::ipc::Channel;

use super::support::{Shared, sink};

/// Records changes to the usual kinds and to these. With null, stops recording.
#[tauri::command]
#[specta::specta]
pub async fn record_changes(console: Shared<'_>, connection: ConnectionId, kinds: Option<Vec<KindId>>) -> Result<()> {
    timeline::record(&console.connections, &connection, kinds.as_deref()).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_timeline(
    console: Shared<'_>,
    connection: ConnectionId,
    query: TimelineQuery,
    channel: Channel<Timeline>,
) -> Result<ViewId> {
    timeline::watch(&console.connections, &console.history, &connection, query, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn timeline_difference(
    console: Shared<'_>,
    connection: ConnectionId,
    wanted: TimelineDifference,
) -> Result<StepDiff> {
    timeline::difference(&console.connections, &console.history, &connection, wanted).await
}

#[tauri::command]
#[specta::specta]
pub async fn compare_revisions(console: Shared<'_>, workload: Reference, from: u32, to: u32) -> Result<StepDiff> {
    timeline::compare_revisions(&console.connections, &workload, from, to).await
}
