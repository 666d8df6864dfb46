//! What the commands have in common: the console, channels and file dialogs.

use std::path::PathBuf;

use qd_console::Console;
use serde::Serialize;
use tauri::ipc::Channel;
use tauri_plugin_dialog::FilePath;

/// The console, as Tauri hands it to a command.
pub type Shared<'a> = tauri::State<'a, Console>;

/// Feeds a live view into a channel. Sending fails only when the window is gone, and its views with it.
pub fn sink<T: Serialize + Send + Sync + 'static>(channel: Channel<T>) -> impl Fn(T) + Send + Sync + 'static {
    move |view| drop(channel.send(view))
}

/// Awaits a native file dialog. Paths come only from these, never from the webview.
pub async fn chosen_path(show: impl FnOnce(Box<dyn FnOnce(Option<FilePath>) + Send>)) -> Option<PathBuf> {
    let (done, choice) = tokio::sync::oneshot::channel();
    show(Box::new(|path| drop(done.send(path))));
    choice.await.ok()??.into_path().ok()
}
