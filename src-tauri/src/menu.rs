//! The native menu. The window carries out what is chosen in it.

use serde::{Deserialize, Serialize};
use specta::Type;
use tauri::menu::{Menu, MenuEvent, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Wry};
use tauri_specta::Event;

const QUIT: &str = "quit";

/// The id of one of the window's app commands.
#[derive(Clone, Serialize, Deserialize, Type, Event)]
pub struct MenuChosen(String);

pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let submenu = |title, items: &[(&str, &str, Option<&str>)]| {
        let mut submenu = SubmenuBuilder::new(app, title);
        for (id, label, keys) in items {
            submenu = submenu.item(&MenuItem::with_id(app, id, label, true, *keys)?);
        }
        submenu.build()
    };
    // A menu's keys never reach the terminal, where plain Ctrl+O saves a file in nano.
    let file = submenu(
        "File",
        &[("open-folder", "Open Folder…", Some("CmdOrCtrl+Shift+O")), (QUIT, "Quit", Some("CmdOrCtrl+Q"))],
    )?;
    let view = submenu(
        "View",
        &[
            ("theme-system", "System Theme", None),
            ("theme-light", "Light Theme", None),
            ("theme-dark", "Dark Theme", None),
        ],
    )?;
    let go = submenu(
        "Go",
        &[
            ("palette", "Command Palette…", None),
            ("home", "All Connections", None),
            ("back", "Back", None),
            ("forward", "Forward", None),
        ],
    )?;
    let menu = Menu::with_items(app, &[&file, &view, &go])?;
    // On macOS the clipboard keys work only through these items.
    if cfg!(target_os = "macos") {
        menu.insert(&SubmenuBuilder::new(app, "Edit").cut().copy().paste().select_all().build()?, 1)?;
    }
    Ok(menu)
}

pub fn forward(app: &AppHandle, event: MenuEvent) {
    if event.id() == QUIT {
        app.exit(0);
    } else if let Err(cause) = MenuChosen(event.id.0).emit(app) {
        tracing::warn!(%cause, "the window did not get a menu choice");
    }
}
