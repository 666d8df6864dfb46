//! Commands for the window's start, its preferences and its links.

use qd_console::preferences::Start;
use qd_console::{Error, Result};
use qd_model::ConnectionId;
use tauri::{State, Url};

use super::support::Shared;

/// What the command line asked for.
pub struct Launch {
    pub requested: Option<ConnectionId>,
}

#[tauri::command]
#[specta::specta]
pub async fn start(console: Shared<'_>, launch: State<'_, Launch>) -> Result<Start> {
    console.preferences.start(launch.requested.clone()).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_preference(console: Shared<'_>, name: String, value: String) -> Result<()> {
    console.preferences.set(&name, &value).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_url(address: String) -> Result<()> {
    let url = web_address(&address).ok_or_else(|| Error::invalid("Only http and https links are opened."))?;
    tauri_plugin_opener::open_url(url, None::<&str>)
        .map_err(|cause| Error::failed(format!("The browser did not open: {cause}")).with_source(cause))
}

fn web_address(address: &str) -> Option<Url> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_web_addresses_open() {
        assert!(super::web_address("HTTPS://board.example/x").is_some());
        for address in ["file:///etc/hosts", "javascript:alert(1)", "ssh://host", "/bin/sh", "board.example"] {
            assert_eq!(super::web_address(address), None, "{address}");
        }
    }
}
