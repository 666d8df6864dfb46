//! The app's window with one word in it. The benchmark holds the app's start against this one's first paint.

use std::borrow::Cow;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Wry};

const PAGE: &str = "<!doctype html><p>Empty</p>\
    <script>requestAnimationFrame(() => setTimeout(() => { window.paintedAt = Date.now(); }));</script>";

struct OnePage;

impl Assets<Wry> for OnePage {
    fn get(&self, _key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        Some(Cow::Borrowed(PAGE.as_bytes()))
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}

fn main() -> tauri::Result<()> {
    let mut context: tauri::Context<Wry> = tauri::generate_context!();
    context.set_assets(Box::new(OnePage));
    context.config_mut().app.security.csp = None;
    tauri::Builder::default().run(context)
}
