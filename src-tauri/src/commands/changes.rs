use qd_console::change::{ChangeId, ChangeProgress, ChangeSummary, Retention, Review, ReviewId, StepDiff};
use qd_console::{Result, ViewId};
use qd_spec::kubernetes::actions::{AdminAction, RolloutRevision};
use qd_spec::plan::ReviewChoice;
use qd_spec::{ConnectionId, Reference};
use tauri::ipc::Channel;

use super::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn propose_action(console: Shared<'_>, objects: Vec<Reference>, action: AdminAction) -> Result<Review> {
    console.propose_action(&objects, &action).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_undo(console: Shared<'_>, change: ChangeId) -> Result<Review> {
    console.propose_undo(&change).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_continue(console: Shared<'_>, change: ChangeId) -> Result<Review> {
    console.propose_continue(&change).await
}

#[tauri::command]
#[specta::specta]
pub async fn answer_review(
    console: Shared<'_>,
    review: ReviewId,
    question: String,
    choice: ReviewChoice,
) -> Result<Review> {
    console.answer_review(&review, &question, choice).await
}

#[tauri::command]
#[specta::specta]
pub async fn apply_review(console: Shared<'_>, review: ReviewId, typed: Vec<String>) -> Result<ChangeId> {
    console.apply(&review, &typed).await
}

#[tauri::command]
#[specta::specta]
pub async fn cancel_change(console: Shared<'_>, change: ChangeId) -> Result<()> {
    console.cancel_change(&change)
}

#[tauri::command]
#[specta::specta]
pub async fn settled_change(console: Shared<'_>, change: ChangeId) -> Result<ChangeSummary> {
    console.settled(&change).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_change(console: Shared<'_>, change: ChangeId, channel: Channel<ChangeProgress>) -> Result<ViewId> {
    console.watch_change(change, sink(channel))
}

#[tauri::command]
#[specta::specta]
pub async fn watch_history(
    console: Shared<'_>,
    connection: Option<ConnectionId>,
    limit: u32,
    channel: Channel<Vec<ChangeSummary>>,
) -> Result<ViewId> {
    console.watch_history(connection, limit, sink(channel))
}

#[tauri::command]
#[specta::specta]
pub async fn change_diff(console: Shared<'_>, change: ChangeId, position: u32) -> Result<StepDiff> {
    console.change_diff(&change, position).await
}

#[tauri::command]
#[specta::specta]
pub async fn replicas(console: Shared<'_>, workload: Reference) -> Result<u32> {
    console.replicas(&workload).await
}

#[tauri::command]
#[specta::specta]
pub async fn revisions(console: Shared<'_>, workload: Reference) -> Result<Vec<RolloutRevision>> {
    console.revisions(&workload).await
}

#[tauri::command]
#[specta::specta]
pub async fn keychain_notice(console: Shared<'_>) -> Result<Option<String>> {
    Ok(console.vault.notice().await)
}

#[tauri::command]
#[specta::specta]
pub async fn history_retention(console: Shared<'_>) -> Result<Retention> {
    console.retention()
}

/// How many changes this retention would delete now.
#[tauri::command]
#[specta::specta]
pub async fn count_expired(console: Shared<'_>, retention: Retention) -> Result<u32> {
    Ok(console.expired_changes(retention)?.len() as u32)
}

#[tauri::command]
#[specta::specta]
pub async fn set_history_retention(console: Shared<'_>, retention: Retention) -> Result<()> {
    console.set_retention(retention)
}
