//! The native menu. The window carries out what is chosen in it.

use serde::{Deserialize, Serialize};
use specta::Type;
use tauri::menu::{Menu, MenuEvent, MenuItem, Submenu, SubmenuBuilder, WINDOW_SUBMENU_ID};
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
    let open = ("open-folder", "Open Folder…", Some("CmdOrCtrl+Shift+O"));
    let is_mac = cfg!(target_os = "macos");
    let file =
        if is_mac { submenu("File", &[open])? } else { submenu("File", &[open, (QUIT, "Quit", Some("Ctrl+Q"))])? };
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
            ("back", "Back", is_mac.then_some("Cmd+[")),
            ("forward", "Forward", is_mac.then_some("Cmd+]")),
        ],
    )?;
    if !is_mac {
        return Menu::with_items(app, &[&file, &view, &go]);
    }
    let [application, edit, window] = mac_menus(app)?;
    Menu::with_items(app, &[&application, &file, &edit, &view, &go, &window])
}

/// macOS takes the first menu for the application's, and its clipboard and window keys work only through menu items.
fn mac_menus(app: &AppHandle) -> tauri::Result<[Submenu<Wry>; 3]> {
    let application = SubmenuBuilder::new(app, "Quarterdeck").about(None).separator().services().separator();
    let application = application.hide().hide_others().show_all().separator().quit();
    let edit = SubmenuBuilder::new(app, "Edit").undo().redo().separator().cut().copy().paste().select_all();
    let window = SubmenuBuilder::with_id(app, WINDOW_SUBMENU_ID, "Window").minimize().maximize().fullscreen();
    Ok([application.build()?, edit.build()?, window.separator().close_window().build()?])
}

pub fn forward(app: &AppHandle, event: MenuEvent) {
    if event.id() == QUIT {
        app.exit(0);
    } else if let Err(cause) = MenuChosen(event.id.0).emit(app) {
        tracing::warn!(%cause, "the window did not get a menu choice");
    }
}
