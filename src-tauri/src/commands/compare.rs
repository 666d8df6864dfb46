//! Commands for the Compare page.

use qd_console::Result;
use qd_console::change::Review;
use qd_console::compare::{
    CompareChoices, CompareRequest, CompareView, ComparedDetail, ComparedObject, ComparisonId, Drift,
};
use qd_console::view::ViewId;
use qd_model::ConnectionId;
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn compare_choices(console: Shared<'_>, source: ConnectionId) -> Result<CompareChoices> {
    console.comparisons.choices(&source).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_comparison(
    console: Shared<'_>,
    request: CompareRequest,
    channel: Channel<CompareView>,
) -> Result<ViewId> {
    Ok(console.comparisons.watch(request, sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub async fn compared_objects(
    console: Shared<'_>,
    comparison: ComparisonId,
    drift: Option<Drift>,
    search: String,
) -> Result<Vec<ComparedObject>> {
    console.comparisons.rows(comparison, drift, &search)
}

#[tauri::command]
#[specta::specta]
pub async fn compared_detail(console: Shared<'_>, comparison: ComparisonId, object: u32) -> Result<ComparedDetail> {
    console.comparisons.detail(comparison, object).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_compared(
    console: Shared<'_>,
    comparison: ComparisonId,
    objects: Vec<u32>,
    force: bool,
) -> Result<Review> {
    console.comparisons.propose_apply(comparison, &objects, force).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_take(console: Shared<'_>, comparison: ComparisonId, objects: Vec<u32>) -> Result<Review> {
    console.comparisons.propose_take(comparison, &objects).await
}
