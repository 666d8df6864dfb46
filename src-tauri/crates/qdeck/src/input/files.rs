//! The files that `PATH...` stands for, read, with what their checkout says about them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use qd_connect::Result;
use qd_model::checkout::{Checkout, Patterns, Role};
use rayon::prelude::*;

use super::disk::{Root, bytes, manifests_in, unusable};

/// A larger file around the named ones is a dump or a bundle, and says nothing about them.
const MAX_SURROUNDING_BYTES: u64 = 1 << 20;

/// Which files to take.
#[derive(Default)]
pub struct Selection {
    /// Left out besides what the settings exclude.
    pub exclude: Patterns,
    /// Whether a path that is named is left out like any other, as when a hook passes every changed file.
    pub excludes_named: bool,
    pub into_linked_folders: bool,
}

/// One file of the input.
pub struct File {
    /// As the user would write it.
    pub shown: PathBuf,
    /// Absolute, as the checkout knows it.
    pub path: PathBuf,
    pub is_named: bool,
    /// The position of its checkout in [`Input::roots`].
    pub root: usize,
    pub text: qd_manifest::Result<String>,
}

/// The named files, each once.
pub struct Input {
    pub files: Vec<File>,
    pub roots: Vec<Root>,
    pub checkout: Checkout,
    /// How many files were left out by a pattern.
    pub excluded: usize,
    /// Whether the checkout has manifests beside them that were not named.
    pub is_partial: bool,
}

impl Input {
    /// Reads the files on every core. A folder gives its YAML and JSON files, at any depth.
    pub fn read(paths: &[PathBuf], selection: &Selection) -> Result<Self> {
        let (mut files, mut roots, mut excluded) = (Vec::new(), Vec::<Root>::new(), 0);
        let (mut starts, mut seen) = (HashMap::new(), HashSet::new());
        let here = std::env::current_dir().and_then(|own| own.canonicalize()).unwrap_or_default();
        let named_folders: Vec<_> =
            paths.iter().filter(|path| path.is_dir()).flat_map(|path| path.canonicalize()).collect();
        // A flag's pattern may start at the checkout's root, at the working folder, or at a folder that is named.
        let is_excluded = |root: &Root, path: &Path| {
            let starts = [&root.folder, &here].into_iter().chain(&named_folders);
            root.settings.exclude.matches(root.relative(path))
                || starts.filter_map(|start| path.strip_prefix(start).ok()).any(|own| selection.exclude.matches(own))
        };
        for named in paths {
            let (is_folder, is_stream) =
                (named.is_dir(), !named.is_dir() && !named.is_file() || named == Path::new("-"));
            let start = if is_folder { named } else { named.parent().filter(|_| !is_stream).unwrap_or(Path::new("")) };
            let folder = here.join(start).canonicalize().map_err(|cause| unusable(named, cause))?;
            if !starts.contains_key(&folder) {
                let root = Root::around(&folder)?;
                let known = roots.iter().position(|own| own.folder == root.folder);
                starts.insert(folder.clone(), known.unwrap_or(roots.len()));
                roots.extend(known.is_none().then_some(root));
            }
            let root = starts[&folder];
            let absolute = |shown: &Path| {
                if is_stream { "-".into() } else { folder.join(shown.strip_prefix(start).unwrap_or(shown)) }
            };
            let may_exclude = !is_stream && (selection.excludes_named || !is_excluded(&roots[root], &absolute(named)));
            for shown in
                if is_folder { manifests_in(named, selection.into_linked_folders)? } else { vec![named.clone()] }
            {
                let path = absolute(&shown);
                if may_exclude && is_excluded(&roots[root], &path) {
                    excluded += 1;
                } else if seen.insert(shown.canonicalize().unwrap_or_else(|_| shown.clone())) {
                    files.push(File { shown, path, is_named: !is_folder, root, text: Ok(String::new()) });
                }
            }
        }
        let texts: Vec<_> =
            files.par_iter().map(|file| bytes(&file.shown).map(|own| qd_manifest::decode(&own))).collect();
        for (file, text) in files.iter_mut().zip(texts) {
            file.text = text?;
        }

        let own: HashMap<&Path, &File> = files.iter().map(|file| (&*file.path, file)).collect();
        let mut around = BTreeSet::new();
        for (position, root) in roots
            .iter()
            .enumerate()
            .filter(|(position, _)| files.iter().any(|file| file.root == *position && file.path.is_absolute()))
        {
            let near = starts.iter().filter(|(_, own)| **own == position).map(|(folder, _)| &**folder);
            around.extend(
                root.surroundings(near)
                    .into_iter()
                    .filter(|path| !own.contains_key(&**path) && !is_excluded(root, path)),
            );
        }
        let folders: HashSet<_> = own.keys().filter_map(|path| path.parent()).collect();
        let is_partial = around.iter().any(|path| path.parent().is_some_and(|folder| folders.contains(folder)));
        let all: Vec<&Path> = files.iter().map(|file| &*file.path).chain(around.iter().map(|path| &**path)).collect();
        let checkout = Checkout::survey(&all, |path, _| match own.get(path) {
            Some(file) => file.text.as_deref().ok().map(Cow::Borrowed),
            None if path.metadata().ok()?.len() > MAX_SURROUNDING_BYTES => None,
            None => qd_manifest::decode(&bytes(path).ok()?).ok().map(Cow::Owned),
        });
        Ok(Self { files, roots, checkout, excluded, is_partial })
    }

    /// What a file is, if that excuses it from being readable.
    pub fn excuse(&self, file: &File) -> Option<Role> {
        match &file.text {
            Ok(text) => self.checkout.role_of_unreadable(&file.path, text),
            Err(_) => self.checkout.role_of_file(&file.path).filter(|role| matches!(role, Role::Template | Role::Data)),
        }
    }
}
