//! Commands for the practice cluster.

use qd_console::Result;
use qd_console::practice::PracticeState;
use qd_console::view::ViewId;
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_practice(console: Shared<'_>, channel: Channel<PracticeState>) -> Result<ViewId> {
    Ok(console.practice.watch(sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub async fn start_practice(console: Shared<'_>, may_download: bool) -> Result<PracticeState> {
    console.practice.start(may_download).await
}

#[tauri::command]
#[specta::specta]
pub async fn stop_practice(console: Shared<'_>) -> Result<()> {
    console.practice.stop().await
}
