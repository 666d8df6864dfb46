//! All that touches the file system. Links are never followed, so nothing outside the folder is read or written.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fs, iter};

use qd_manifest::{Encoding, ErrorKind};
use qd_model::checkout::{SETTINGS_FILE, Settings, is_manifest_name};
use rayon::prelude::*;
use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use super::file::File;
use crate::{Error, ErrorCode, Result};

/// Modification times are coarse, so a file that was written this recently can change again and keep its time.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// A file of more bytes is taken for a dump, and read in pieces.
const LARGE_FILE: u64 = 2 << 20;

/// A file's modification time and length. `None` if they cannot be relied on to show a change.
type Stamp = Option<(SystemTime, u64)>;
pub(super) type Files = BTreeMap<PathBuf, (Stamp, Arc<File>)>;

/// The permissions of a file that only its owner may read.
pub(super) const PRIVATE: u32 = 0o600;

pub(super) struct Disk {
    /// Canonical path: symbolic links are resolved.
    pub root: PathBuf,
    /// The file's name, if a single file was opened and not a folder.
    pub only: Option<PathBuf>,
}

impl Disk {
    pub fn at(path: &Path) -> Result<Self> {
        let real = path.canonicalize().map_err(|error| unreadable(path, error))?;
        Ok(match (real.parent(), real.file_name()) {
            (Some(folder), Some(name)) if !real.is_dir() => Self { root: folder.into(), only: Some(name.into()) },
            _ => Self { root: real, only: None },
        })
    }

    /// Whether a change at this path, relative to the folder, can matter.
    pub fn covers(&self, path: &Path) -> bool {
        self.only.as_ref().map_or_else(|| !path.iter().any(is_ignored), |only| only == path)
    }

    /// Lists the files, and reads those that are new, look changed since `known`, or are in `touched`.
    pub fn scan(&self, known: &Files, touched: &HashSet<PathBuf>) -> Result<Files> {
        let start = self.only.as_ref().map_or_else(|| self.root.clone(), |only| self.root.join(only));
        let load = |entry: &DirEntry| {
            let path = self.relative(entry.path());
            let stamp = entry.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
            let stamp = stamp.filter(|(time, _)| !time.elapsed().is_ok_and(|age| age < CLOCK_TICK));
            let file = match known.get(&path) {
                Some((old, file)) if old.is_some() && *old == stamp && !touched.contains(&path) => file.clone(),
                old => read(entry, path.clone(), old.map(|(_, file)| file)),
            };
            (path, (stamp, file))
        };
        let own =
            WalkDir::new(self.root.join(SETTINGS_FILE)).follow_root_links(false).max_depth(0).into_iter().flatten();
        let mut files: Files = own.filter(|_| self.only.is_none()).map(|entry| load(&entry)).collect();
        let settings = settings_in(&files);
        let is_needed = |entry: &DirEntry| {
            let path = self.relative(entry.path());
            let is_for_crds = |folder: &Path| {
                folder.starts_with(&path) || path.strip_prefix(folder).is_ok_and(|rest| !rest.iter().any(is_ignored))
            };
            entry.depth() == 0 || is_listed(&path, &settings) || settings.crd_folders().any(is_for_crds)
        };
        let mut wanted = Vec::new();
        for entry in WalkDir::new(&start).follow_root_links(false).into_iter().filter_entry(is_needed) {
            match entry {
                Ok(entry) if self.only.is_some() || is_wanted(&entry) => wanted.push(entry),
                Ok(_) => {}
                Err(error) => {
                    let (path, at_root) = (self.relative(error.path().unwrap_or(&start)), error.depth() == 0);
                    let error = error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into());
                    if at_root {
                        return Err(unreadable(&start, error));
                    }
                    files.insert(path.clone(), (None, Arc::new(File::skipped(path, error))));
                }
            }
        }
        files.par_extend(wanted.par_iter().map(load));
        Ok(files)
    }

    fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).unwrap_or(path).to_owned()
    }

    /// Replaces the file's content atomically, and keeps its encoding and permissions.
    pub fn replace(&self, file: &File, text: &str) -> Result<()> {
        let path = self.resolve(&file.path)?;
        let failed = |error: io::Error| unwritable(&file.path, error);
        let permissions = fs::metadata(&path).map_err(failed)?.permissions();
        if permissions.readonly() {
            return Err(failed(io::ErrorKind::PermissionDenied.into()));
        }
        let temp = temp_file_beside(&path, &file.encoding.encode(text), PRIVATE).map_err(failed)?;
        temp.as_file().set_permissions(permissions).map_err(failed)?;
        self.ensure_unchanged(file)?;
        temp.persist(&path).map(drop).map_err(|error| failed(error.error))
    }

    pub fn remove(&self, file: &File) -> Result<()> {
        self.ensure_unchanged(file)?;
        fs::remove_file(self.resolve(&file.path)?).map_err(|error| unwritable(&file.path, error))
    }

    /// The Unix permissions of a file.
    pub fn mode(&self, path: &Path) -> Option<u32> {
        let permissions = fs::metadata(self.root.join(path)).ok()?.permissions();
        #[cfg(unix)]
        return Some(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o7777);
        #[cfg(not(unix))]
        return Some(permissions).and(None);
    }

    /// A path at which there is no file yet, in `subfolder` if there is one of that name.
    pub fn unused_path(&self, subfolder: &str, stem: &str) -> PathBuf {
        let subfolder = PathBuf::from(file_name(subfolder));
        let usable = self.covers(&subfolder) && self.resolve(&subfolder).is_ok_and(|folder| folder.is_dir());
        let (subfolder, stem) = (if usable { subfolder } else { PathBuf::new() }, file_name(stem));
        let suffixes = iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
        let mut paths = suffixes.map(|suffix| subfolder.join(format!("{stem}{suffix}.yaml")));
        paths.find(|path| self.root.join(path).symlink_metadata().is_err()).unwrap_or_default()
    }

    /// Writes a file that does not exist, and any folders above it. With no `mode` it gets the usual permissions.
    pub fn create(&self, path: &Path, content: &[u8], mode: Option<u32>) -> Result<()> {
        let failed = |error: io::Error| unwritable(path, error);
        if !self.covers(path) || !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Error::invalid(format!("{} is not a file of this folder.", path.display())));
        }
        let mut folder = PathBuf::new();
        for part in path.parent().into_iter().flatten() {
            let next = self.resolve(&folder)?.join(part);
            if next.symlink_metadata().is_err() {
                fs::create_dir(next).map_err(failed)?;
            }
            folder.push(part);
        }
        let whole = self.resolve(&folder)?.join(path.file_name().unwrap_or_default());
        let temp = temp_file_beside(&whole, content, mode.map_or(0o666, |_| PRIVATE)).map_err(failed)?;
        #[cfg(unix)]
        if let Some(mode) = mode {
            temp.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode)).map_err(failed)?;
        }
        temp.persist_noclobber(&whole).map(drop).map_err(|error| failed(error.error))
    }

    /// The absolute path. Fails if any part of it is a symbolic link.
    fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let whole = self.root.join(path);
        if whole.canonicalize().map_err(|error| unwritable(path, error))? != whole {
            return Err(Error::failed(format!("{} is behind a link, and links are not followed.", path.display())));
        }
        Ok(whole)
    }

    fn ensure_unchanged(&self, file: &File) -> Result<()> {
        let is_same = fs::File::open(self.root.join(&file.path)).and_then(|saved| file.is_saved_as(saved));
        if is_same.map_err(|error| unwritable(&file.path, error))? { Ok(()) } else { Err(changed_on_disk(&file.path)) }
    }
}

/// What the settings file among these files says, or the defaults.
pub(super) fn settings_in(files: &Files) -> Arc<Settings> {
    files.get(Path::new(SETTINGS_FILE)).and_then(|(_, file)| file.settings.clone()).unwrap_or_default()
}

/// Whether the objects at a path belong to the folder. Other files are read only for their definitions.
pub(super) fn is_listed(path: &Path, settings: &Settings) -> bool {
    !path.iter().any(is_ignored) && !settings.exclude.matches(path)
}

fn is_ignored(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}

/// True for manifests, and for links to folders, so that the user can be told that those are skipped.
fn is_wanted(entry: &DirEntry) -> bool {
    !entry.file_type().is_dir() && (is_manifest_name(entry.path()) || entry.path_is_symlink() && entry.path().is_dir())
}

fn read(entry: &DirEntry, path: PathBuf, old: Option<&Arc<File>>) -> Arc<File> {
    let is_unchanged = |old: &&Arc<File>| {
        entry.file_type().is_file() && fs::File::open(entry.path()).and_then(|it| old.is_saved_as(it)).unwrap_or(false)
    };
    old.filter(is_unchanged).cloned().unwrap_or_else(|| {
        let new = parsed(entry, &path).unwrap_or_else(|cause| File::skipped(path, cause));
        Arc::new(new.keeping_objects_of(old.map(Arc::as_ref)))
    })
}

fn parsed(entry: &DirEntry, path: &Path) -> Result<File, Box<dyn std::error::Error>> {
    if entry.path_is_symlink() {
        return Err("it is a link, and links are not followed".into());
    }
    if !entry.file_type().is_file() {
        return Err("it is not a plain file".into());
    }
    let length = entry.metadata()?.len();
    if length > qd_manifest::MAX_BYTES as u64 {
        return Err(ErrorKind::TooLarge.into());
    }
    if length > LARGE_FILE
        && path != Path::new(SETTINGS_FILE)
        && let Some(file) = File::parse_in_pieces(path.into(), io::BufReader::new(fs::File::open(entry.path())?))
    {
        return Ok(file);
    }
    let bytes = fs::read(entry.path())?;
    let (encoding, text) = (Encoding::of(&bytes), qd_manifest::decode(&bytes)?);
    drop(bytes);
    Ok(File::parse(path.into(), encoding, text))
}

/// Writes and syncs a hidden temporary file in the folder of `path`. Dropping it removes it.
fn temp_file_beside(path: &Path, content: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let open = |temp: &Path| {
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
        #[cfg(not(unix))]
        let _ = mode;
        options.write(true).create_new(true).open(temp)
    };
    let mut temp = tempfile::Builder::new().prefix(".quarterdeck-").make_in(path.parent().unwrap_or(path), open)?;
    temp.write_all(content)?;
    temp.as_file().sync_all()?;
    Ok(temp)
}

/// Turns any text into a single path component of safe characters.
fn file_name(text: &str) -> String {
    let plain = text.chars().map(|c| if c.is_ascii_alphanumeric() || c == '_' { c.to_ascii_lowercase() } else { '-' });
    plain.take(120).collect()
}

pub(super) fn changed_on_disk(path: &Path) -> Error {
    Error::new(ErrorCode::Conflict, format!("{} changed on disk since it was read. Review it again.", path.display()))
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Error::new(ErrorCode::Unreachable, format!("{} cannot be read: {error}.", path.display())).with_source(error)
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    Error::failed(format!("{} cannot be written: {error}. It is as it was.", path.display())).with_source(error)
}
