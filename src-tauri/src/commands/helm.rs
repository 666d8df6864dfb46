//! Commands for Helm releases.

use qd_console::Result;
use qd_console::change::Review;
use qd_console::helm::{
    self, ReleaseAction, ReleaseObjects, ReleaseRevision, ReleaseState, ReleaseValues, UpgradeStart,
};
use qd_console::history::StepDiff;
use qd_console::view::ViewId;
use qd_model::Reference;
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_release_state(
    console: Shared<'_>,
    release: Reference,
    channel: Channel<Option<ReleaseState>>,
) -> Result<ViewId> {
    helm::watch_state(&console.connections, release, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_release_objects(
    console: Shared<'_>,
    release: Reference,
    revision: u32,
    channel: Channel<ReleaseObjects>,
) -> Result<ViewId> {
    helm::watch_objects(&console.connections, &release, revision, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn release_revisions(console: Shared<'_>, release: Reference) -> Result<Vec<ReleaseRevision>> {
    helm::revisions(&console.connections, &release).await
}

#[tauri::command]
#[specta::specta]
pub async fn release_difference(
    console: Shared<'_>,
    release: Reference,
    from: Option<u32>,
    to: u32,
    shows_secrets: bool,
) -> Result<StepDiff> {
    helm::difference(&console.connections, &release, from, to, shows_secrets).await
}

#[tauri::command]
#[specta::specta]
pub async fn release_upgrade_start(console: Shared<'_>, release: Reference) -> Result<UpgradeStart> {
    helm::upgrade_start(&console.connections, &release).await
}

#[tauri::command]
#[specta::specta]
pub async fn release_values(console: Shared<'_>, release: Reference, revision: u32) -> Result<ReleaseValues> {
    helm::values(&console.connections, &release, revision).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_release_action(console: Shared<'_>, release: Reference, action: ReleaseAction) -> Result<Review> {
    helm::propose(&console.connections, &console.changes, &release, action).await
}
