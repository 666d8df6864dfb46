//! The Sample: a Folder that ships in the app, and is copied to the data folder on first use.

use std::fs;
use std::path::PathBuf;

use include_dir::{Dir, include_dir};
use qd_connect::Target;

use crate::profile::{Colour, Profile};
use crate::{Console, Error, Result};

pub const SAMPLE: &str = "sample";
pub(crate) static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sample");

impl Console {
    fn sample_folder(&self) -> PathBuf {
        self.config.data_dir.join(SAMPLE)
    }

    pub(crate) fn sample_profile(&self) -> Profile {
        let target = Target::Folder { path: self.sample_folder() };
        Profile {
            id: SAMPLE.into(),
            colour: Colour::Slate,
            ..Profile::new("Sample", "An offline sample, saved in a folder", target)
        }
    }

    pub(crate) fn ensure_sample(&self) -> Result<()> {
        if self.sample_folder().exists() { Ok(()) } else { self.copy_sample() }
    }

    /// Throws away the user's changes to the Sample.
    pub fn reset_sample(&self) -> Result<()> {
        self.disconnect(&SAMPLE.into());
        self.copy_sample()
    }

    /// Renamed into place, so that a crash never leaves half a Sample.
    fn copy_sample(&self) -> Result<()> {
        let folder = self.sample_folder();
        let copy = || {
            let staged = tempfile::tempdir_in(&self.config.data_dir)?;
            FILES.extract(staged.path())?;
            if folder.exists() {
                fs::remove_dir_all(&folder)?;
            }
            fs::rename(staged.path(), &folder)
        };
        copy().map_err(|cause| Error::failed(format!("Cannot copy the Sample to {}: {cause}", folder.display())))
    }
}
