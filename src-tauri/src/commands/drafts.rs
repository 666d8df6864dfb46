//! Commands for the editor and its drafts.

use qd_console::Result;
use qd_console::change::Review;
use qd_console::draft::{DraftChange, DraftId, DraftReply, DraftSource, DraftSummary, DraftUpdate, as_updates};
use qd_console::view::ViewId;
use qd_model::{ConnectionId, Note};
use qd_spec::schema::Completions;
use tauri::AppHandle;
use tauri::ipc::Channel;
use tauri_plugin_dialog::DialogExt;

use super::support::{Shared, chosen_path, sink};

#[tauri::command]
#[specta::specta]
pub async fn open_draft(console: Shared<'_>, source: DraftSource) -> Result<DraftId> {
    console.drafts.open(source).await
}

/// Null if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn import_draft(app: AppHandle, console: Shared<'_>, connection: ConnectionId) -> Result<Option<DraftId>> {
    let dialog = app.dialog().file().set_title("Open a manifest").add_filter("Manifests", &["yaml", "yml", "json"]);
    let Some(file) = chosen_path(|done| dialog.add_filter("All files", &["*"]).pick_file(done)).await else {
        return Ok(None);
    };
    console.drafts.import(connection, &file).await.map(Some)
}

/// Where the draft was written; null if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn export_draft(app: AppHandle, console: Shared<'_>, draft: DraftId) -> Result<Option<String>> {
    let dialog = app.dialog().file().set_title("Export the draft").set_file_name(console.drafts.file_name(&draft)?);
    let Some(file) = chosen_path(|done| dialog.save_file(done)).await else { return Ok(None) };
    console.drafts.export(&draft, &file).await.map(|()| Some(file.display().to_string()))
}

#[tauri::command]
#[specta::specta]
pub async fn watch_draft(console: Shared<'_>, draft: DraftId, channel: Channel<DraftUpdate>) -> Result<ViewId> {
    console.drafts.watch(&draft, as_updates(sink(channel))).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_drafts(
    console: Shared<'_>,
    connection: ConnectionId,
    channel: Channel<Vec<DraftSummary>>,
) -> Result<ViewId> {
    console.drafts.watch_list(connection, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn change_draft(console: Shared<'_>, draft: DraftId, seen: u32, change: DraftChange) -> Result<DraftReply> {
    console.drafts.change(&draft, seen, change)
}

#[tauri::command]
#[specta::specta]
pub async fn complete_draft(console: Shared<'_>, draft: DraftId, before: String, after: String) -> Result<Completions> {
    console.drafts.complete(&draft, &before, &after)
}

#[tauri::command]
#[specta::specta]
pub async fn discard_draft(console: Shared<'_>, draft: DraftId) -> Result<()> {
    console.drafts.discard(&draft).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_draft(console: Shared<'_>, draft: DraftId) -> Result<Review> {
    console.changes.propose(vec![console.drafts.intent(&draft)?]).await
}

#[tauri::command]
#[specta::specta]
pub async fn retire_draft(console: Shared<'_>, draft: DraftId, revision: u32) -> Result<bool> {
    console.drafts.discard_if_unchanged(&draft, revision).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_draft_consequences(
    console: Shared<'_>,
    draft: DraftId,
    channel: Channel<Vec<Note>>,
) -> Result<ViewId> {
    console.drafts.watch_consequences(&draft, sink(channel)).await
}
