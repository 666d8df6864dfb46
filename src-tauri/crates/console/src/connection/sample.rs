//! The Sample: a Folder that ships in the app, and is copied to the data folder on first use.

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::{Error, Result, blocking};

/// The id of the Sample's connection.
pub const SAMPLE: &str = "sample";

pub(crate) static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sample");

pub(super) fn folder(data_dir: &Path) -> PathBuf {
    data_dir.join(SAMPLE)
}

/// Replaces the user's copy. The new one is renamed into place, so that a crash never leaves half a Sample.
pub(super) async fn copy_to(data_dir: &Path) -> Result<()> {
    let (parent, target) = (data_dir.to_owned(), folder(data_dir));
    let copy = move || {
        let staged = tempfile::tempdir_in(parent)?;
        FILES.extract(staged.path())?;
        if target.exists() {
            fs::remove_dir_all(&target)?;
        }
        fs::rename(staged.path(), &target)
    };
    let copied = blocking::run(copy).await;
    copied.map_err(|cause| {
        Error::failed(format!("Cannot copy the Sample to {}: {cause}", folder(data_dir).display())).with_source(cause)
    })
}
