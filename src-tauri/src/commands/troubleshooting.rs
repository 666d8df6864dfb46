//! Commands for objects that are stuck, and for pods that need another size or a shell.

use qd_console::sizes::{self, Sizes};
use qd_console::view::ViewId;
use qd_console::{Result, change};
use qd_kinds::kubernetes::debugging::DebugChoices;
use qd_kinds::kubernetes::finalizers::Finalizer;
use qd_model::{Note, Reference};
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn finalizers(console: Shared<'_>, reference: Reference) -> Result<Vec<Finalizer>> {
    change::finalizers(&console.connections, &reference).await
}

#[tauri::command]
#[specta::specta]
pub async fn namespace_remains(console: Shared<'_>, namespace: Reference) -> Result<Vec<Note>> {
    change::namespace_remains(&console.connections, &namespace).await
}

#[tauri::command]
#[specta::specta]
pub async fn debug_choices(console: Shared<'_>, pod: Reference) -> Result<DebugChoices> {
    change::debug_choices(&console.connections, &pod).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_sizes(console: Shared<'_>, reference: Reference, channel: Channel<Sizes>) -> Result<ViewId> {
    sizes::watch(&console.connections, reference, sink(channel)).await
}
