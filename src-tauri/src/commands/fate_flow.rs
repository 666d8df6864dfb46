//! Commands for FATE-Flow's jobs and tables.

use qd_console::Result;
use qd_console::change::Review;
use qd_console::fate::flow::{self, FateFlowLogin, FlowJobView, JobAction, TableChoices, TablePreview};
use qd_console::view::ViewId;
use qd_model::fate::flow::{LogSource, LogTail};
use qd_model::{ConnectionId, Reference};
use tauri::AppHandle;
use tauri::ipc::Channel;
use tauri_plugin_dialog::DialogExt;

use super::support::{Shared, chosen_path, sink};

#[tauri::command]
#[specta::specta]
pub async fn add_fate_flow(console: Shared<'_>, login: FateFlowLogin) -> Result<ConnectionId> {
    flow::add_fate_flow(&console.connections, login).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_flow_job(
    console: Shared<'_>,
    job: Reference,
    with_metrics: bool,
    channel: Channel<FlowJobView>,
) -> Result<ViewId> {
    flow::watch_job(&console.connections, job, with_metrics, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn flow_job_log(console: Shared<'_>, job: Reference, source: LogSource) -> Result<LogTail> {
    flow::job_log(&console.connections, &job, &source).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_flow_job_action(console: Shared<'_>, job: Reference, action: JobAction) -> Result<Review> {
    flow::propose_job_action(&console.changes, job, action).await
}

/// Null if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn choose_table_file(
    app: AppHandle,
    console: Shared<'_>,
    connection: ConnectionId,
) -> Result<Option<TablePreview>> {
    let dialog = app.dialog().file().set_title("Upload a table").add_filter("Tables", &["csv", "tsv", "txt"]);
    let Some(file) = chosen_path(|done| dialog.add_filter("All files", &["*"]).pick_file(done)).await else {
        return Ok(None);
    };
    flow::choose_table(&console.connections, &console.chosen_table, &connection, file).await.map(Some)
}

#[tauri::command]
#[specta::specta]
pub async fn propose_table_upload(
    console: Shared<'_>,
    connection: ConnectionId,
    choices: TableChoices,
) -> Result<Review> {
    flow::propose_upload(&console.connections, &console.changes, &console.chosen_table, connection, choices).await
}
