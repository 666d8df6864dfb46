//! Finds and reads files, and the checkout around them.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use qd_connect::{Error, Result};
use qd_model::checkout::{SETTINGS_FILE, Settings, is_manifest_name};
use walkdir::{DirEntry, WalkDir};

/// How many files and folders around the named ones are looked at.
const MAX_SURROUNDINGS: usize = 100_000;
/// The same where the root is a guess, which may be as large as a home folder.
const MAX_GUESSED_SURROUNDINGS: usize = 5_000;

/// The checkout that a named path lies in.
pub struct Root {
    /// Absolute.
    pub folder: PathBuf,
    pub settings: Settings,
    /// How many of its entries are looked at. None are if it is just the folder of the path.
    limit: usize,
}

impl Root {
    /// The root is the nearest folder with a settings file or a `.git`. With neither, it is the outermost chart, or the
    /// folder above the outermost kustomization, where its overlays usually are.
    pub fn around(folder: &Path) -> Result<Self> {
        let has = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).symlink_metadata().is_ok());
        let package = || {
            let kustomizations = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
            let roots = folder.ancestors().filter_map(|own| match has(own, &kustomizations) {
                true => own.parent(),
                false => has(own, &["Chart.yaml"]).then_some(own),
            });
            roots.last()
        };
        let marked = folder.ancestors().find(|own| has(own, &[SETTINGS_FILE, ".git"]));
        let file = marked.map(|root| root.join(SETTINGS_FILE)).filter(|file| file.symlink_metadata().is_ok());
        let settings = match file {
            Some(file) if !file.symlink_metadata().is_ok_and(|own| own.is_file()) => {
                return Err(unusable(&file, "the settings must be a plain file, and not a link or a folder"));
            }
            Some(file) => Settings::parse(&bytes(&file)?).map_err(|cause| unusable(&file, cause))?,
            None => Settings::default(),
        };
        let guessed = || package().map(|root| (root, MAX_GUESSED_SURROUNDINGS));
        let (root, limit) = marked.map(|root| (root, MAX_SURROUNDINGS)).or_else(guessed).unwrap_or((folder, 0));
        Ok(Self { folder: root.to_owned(), settings, limit })
    }

    /// An absolute path as the settings write it.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }

    /// The manifests of the checkout. Those in the folders above `near` come first, so that no limit hides them.
    pub fn surroundings<'a>(&self, near: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
        let above: std::collections::BTreeSet<_> =
            near.flat_map(Path::ancestors).filter(|own| own.starts_with(&self.folder)).collect();
        let walks =
            above.into_iter().map(|folder| WalkDir::new(folder).max_depth(1)).chain([WalkDir::new(&self.folder)]);
        let is_left_out =
            |entry: &DirEntry| is_hidden(entry) || self.settings.exclude.matches(self.relative(entry.path()));
        let entries = walks
            .flat_map(|walk| walk.into_iter().filter_entry(|entry| !is_left_out(entry)).flatten().take(self.limit));
        entries
            .filter(|entry| entry.file_type().is_file() && is_manifest_name(entry.path()))
            .map(DirEntry::into_path)
            .collect()
    }
}

/// A folder's YAML and JSON files at any depth, in order. There is at least one.
pub fn manifests_in(folder: &Path, into_linked_folders: bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).follow_links(into_linked_folders).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| !is_hidden(entry)) {
        let file = entry.map_err(|cause| unusable(folder, cause))?.into_path();
        if is_manifest_name(&file) && file.is_file() {
            files.push(file);
        }
    }
    if files.is_empty() { Err(unusable(folder, "the folder holds no .yaml, .yml or .json file")) } else { Ok(files) }
}

/// A file's content. Reading stops one byte past the size limit.
pub fn bytes(file: &Path) -> Result<Vec<u8>> {
    let limit = qd_manifest::MAX_BYTES as u64;
    if file.metadata().is_ok_and(|metadata| metadata.len() > limit) {
        return Err(unusable(file, qd_manifest::ErrorKind::TooLarge));
    }
    let mut bytes = Vec::new();
    let read = if file == Path::new("-") {
        std::io::stdin().take(limit + 1).read_to_end(&mut bytes)
    } else {
        File::open(file).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
    };
    read.map_err(|cause| unusable(file, cause))?;
    Ok(bytes)
}

/// The error for a file that cannot be used.
pub fn unusable(file: &Path, cause: impl Display) -> Error {
    Error::invalid(format!("{}: {cause}", file.display()))
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && (entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "node_modules")
}
