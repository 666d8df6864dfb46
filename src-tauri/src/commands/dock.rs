//! Commands for logs, terminals and port forwards.

use qd_connect::TerminalInput;
use qd_console::Result;
use qd_console::dock::{DeclaredPort, ForwardView, LogChoice, LogView, LogWindow, TerminalEvent};
use qd_console::view::ViewId;
use qd_model::Reference;
use tauri::AppHandle;
use tauri::ipc::Channel;
use tauri_plugin_dialog::DialogExt;

use super::support::{Shared, chosen_path, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_logs(
    console: Shared<'_>,
    reference: Reference,
    choice: LogChoice,
    channel: Channel<LogView>,
) -> Result<ViewId> {
    console.dock.watch_logs(&reference, choice, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub fn move_log_window(console: Shared<'_>, logs: ViewId, window: LogWindow) {
    console.dock.move_log_window(logs, window);
}

/// False if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn save_logs(app: AppHandle, console: Shared<'_>, logs: ViewId, name: String) -> Result<bool> {
    let dialog = app.dialog().file().set_title("Save logs").set_file_name(format!("{name}.log"));
    let Some(file) = chosen_path(|done| dialog.save_file(done)).await else { return Ok(false) };
    console.dock.save_logs(logs, &file).await.map(|()| true)
}

#[tauri::command]
#[specta::specta]
pub async fn open_terminal(
    console: Shared<'_>,
    reference: Reference,
    container: Option<String>,
    channel: Channel<TerminalEvent>,
) -> Result<ViewId> {
    console.dock.open_terminal(&reference, container, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn send_to_terminal(console: Shared<'_>, terminal: ViewId, input: TerminalInput) -> Result<()> {
    console.dock.send_to_terminal(terminal, input).await
}

#[tauri::command]
#[specta::specta]
pub fn terminal_shown(console: Shared<'_>, terminal: ViewId) {
    console.dock.terminal_shown(terminal);
}

#[tauri::command]
#[specta::specta]
pub async fn declared_ports(console: Shared<'_>, reference: Reference) -> Result<Vec<DeclaredPort>> {
    console.dock.declared_ports(&reference).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_forward(
    console: Shared<'_>,
    reference: Reference,
    port: String,
    local: String,
) -> Result<ForwardView> {
    console.dock.start_forward(&reference, &port, &local).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_forwards(console: Shared<'_>, channel: Channel<Vec<ForwardView>>) -> Result<ViewId> {
    Ok(console.dock.watch_forwards(sink(channel)))
}
