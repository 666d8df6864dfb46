use qd_console::practice::PracticeState;
use qd_console::{Result, ViewId};
use tauri::ipc::Channel;

use super::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_practice(console: Shared<'_>, channel: Channel<PracticeState>) -> Result<ViewId> {
    Ok(console.watch_practice(sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub async fn start_practice(console: Shared<'_>, may_download: bool) -> Result<PracticeState> {
    console.start_practice(may_download).await
}

#[tauri::command]
#[specta::specta]
pub async fn stop_practice(console: Shared<'_>) -> Result<()> {
    console.stop_practice().await
}
