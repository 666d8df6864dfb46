//! Commands for reviewing and applying changes, and for their history.

use qd_console::Result;
use qd_console::change::{self, Review, ReviewId, ReviewProgress};
use qd_console::history::{ChangeId, ChangeProgress, ChangeSummary, Retention, StepDiff};
use qd_console::view::ViewId;
use qd_kinds::kubernetes::actions::AdminAction;
use qd_kinds::kubernetes::rollout::RolloutRevision;
use qd_model::{ConnectionId, Reference};
use qd_spec::plan::ReviewChoice;
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn propose_action(console: Shared<'_>, objects: Vec<Reference>, action: AdminAction) -> Result<Review> {
    console.changes.propose_action(&objects, &action).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_undo(console: Shared<'_>, change: ChangeId) -> Result<Review> {
    console.changes.propose_undo(&change).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_continue(console: Shared<'_>, change: ChangeId) -> Result<Review> {
    console.changes.propose_continue(&change).await
}

#[tauri::command]
#[specta::specta]
pub async fn answer_review(
    console: Shared<'_>,
    review: ReviewId,
    question: String,
    choice: ReviewChoice,
) -> Result<Review> {
    console.changes.answer_review(&review, &question, choice).await
}

#[tauri::command]
#[specta::specta]
pub async fn apply_review(console: Shared<'_>, review: ReviewId, typed: Vec<String>) -> Result<ChangeId> {
    console.changes.apply(&review, &typed).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_review_progress(console: Shared<'_>, channel: Channel<Option<ReviewProgress>>) -> Result<ViewId> {
    Ok(console.changes.watch_review_progress(sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub async fn cancel_review(console: Shared<'_>, serial: u32) -> Result<()> {
    console.changes.cancel_review(serial);
    Ok(())
}

#[tauri::command]
#[specta::specta]
pub async fn cancel_change(console: Shared<'_>, change: ChangeId) -> Result<()> {
    console.changes.cancel(&change)
}

#[tauri::command]
#[specta::specta]
pub async fn settled_change(console: Shared<'_>, change: ChangeId) -> Result<ChangeSummary> {
    console.history.settled(&change).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_change(console: Shared<'_>, change: ChangeId, channel: Channel<ChangeProgress>) -> Result<ViewId> {
    console.history.watch_progress(change, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_history(
    console: Shared<'_>,
    connection: Option<ConnectionId>,
    limit: u32,
    channel: Channel<Vec<ChangeSummary>>,
) -> Result<ViewId> {
    console.history.watch_list(connection, limit, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn change_diff(console: Shared<'_>, change: ChangeId, position: u32) -> Result<StepDiff> {
    console.history.diff(&change, position).await
}

#[tauri::command]
#[specta::specta]
pub async fn replicas(console: Shared<'_>, workload: Reference) -> Result<change::Replicas> {
    change::replicas(&console.connections, &workload).await
}

#[tauri::command]
#[specta::specta]
pub async fn revisions(console: Shared<'_>, workload: Reference) -> Result<Vec<RolloutRevision>> {
    change::revisions(&console.connections, &workload).await
}

#[tauri::command]
#[specta::specta]
pub async fn keychain_notice(console: Shared<'_>) -> Result<Option<String>> {
    Ok(console.vault.notice().await)
}

#[tauri::command]
#[specta::specta]
pub async fn history_retention(console: Shared<'_>) -> Result<Retention> {
    console.history.retention().await
}

/// How many changes this retention would delete now.
#[tauri::command]
#[specta::specta]
pub async fn count_expired(console: Shared<'_>, retention: Retention) -> Result<u32> {
    console.history.count_expired(retention).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_history_retention(console: Shared<'_>, retention: Retention) -> Result<()> {
    console.history.set_retention(retention).await
}
