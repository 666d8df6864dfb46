//! Debug builds read the front end from the checkout, so that a change to it needs no Rust build.

use std::borrow::Cow;
use std::path::{Component, Path};

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Wry};

const BUILT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/dist");

pub struct CheckoutAssets;

impl CheckoutAssets {
    pub fn are_available() -> bool {
        cfg!(debug_assertions) && Path::new(BUILT).join("index.html").is_file()
    }
}

impl Assets<Wry> for CheckoutAssets {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let file = Path::new(key.as_ref().trim_start_matches('/'));
        let stays_inside = file.components().all(|part| matches!(part, Component::Normal(_)));
        stays_inside.then(|| std::fs::read(Path::new(BUILT).join(file)).ok())?.map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
