//! `PATH...` on a command line: files, folders of manifests, and `-` for standard input.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use qd_connect::{Error, Result};
use qd_model::step::Body;
use qd_model::{KindId, Object, catalog};
use qd_spec::schema;
use walkdir::{DirEntry, WalkDir};

use crate::output;

/// The files that the paths stand for, each once. A folder gives its YAML and JSON files, at any depth.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    walk(paths, false)
}

fn walk(paths: &[PathBuf], into_linked_folders: bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let count = files.len();
        let walk = WalkDir::new(path).follow_links(into_linked_folders).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)) {
            let file = entry.map_err(|cause| unusable(path, cause))?.into_path();
            let extension = file.extension().unwrap_or_default();
            if ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known)) && file.is_file() {
                files.push(file);
            }
        }
        if files.len() == count {
            return Err(unusable(path, "the folder holds no .yaml, .yml or .json file"));
        }
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(files)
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

/// Every object in the files. A document of no kind is skipped with a note.
pub fn objects(paths: &[PathBuf]) -> Result<Vec<Object>> {
    let mut objects = Vec::new();
    for file in files(paths)? {
        let text = qd_manifest::decode(&bytes(&file)?).map_err(|cause| unusable(&file, cause))?;
        let read = qd_manifest::read_each(&text, |document| match Object::from_document(document.value) {
            Some(object) if is_misspelt(&object) => {
                let kind = output::sanitize(object.kind.name());
                eprintln!("qdeck: {}: skipped a document, as Kubernetes has no kind called {kind}", file.display());
            }
            Some(object) => objects.push(object),
            None => eprintln!("qdeck: {}: skipped a document that states no kind", file.display()),
        });
        read.map_err(|cause| unusable(&file, cause))?;
    }
    Ok(objects)
}

/// Every document that states its kind, with its text. One of no kind is skipped with a note.
pub fn documents(paths: &[PathBuf]) -> Result<Vec<(KindId, Body)>> {
    let mut documents = Vec::new();
    // Passing over a linked folder would have `--prune` delete its objects.
    for file in walk(paths, true)? {
        let text = qd_manifest::decode(&bytes(&file)?).map_err(|cause| unusable(&file, cause))?;
        for document in qd_manifest::read(&text).map_err(|cause| unusable(&file, cause))? {
            match catalog::identify(&document.value) {
                // It configures the tool that renders the folder, and no cluster serves it.
                Some(kind) if kind.group() == "kustomize.config.k8s.io" => {
                    return Err(unusable(&file, "this is a kustomization. Render it, and pipe the result to `-`"));
                }
                Some(kind) => documents.push((kind, Body { text: Some(document.text(&text)), value: document.value })),
                // Skipping an object that only lacks its kind would have `--prune` delete it.
                None if document.value.get("metadata").is_some() => {
                    return Err(unusable(&file, "a document has `metadata` and states no `kind`"));
                }
                None => eprintln!("qdeck: {}: skipped a document that states no kind", file.display()),
            }
        }
    }
    Ok(documents)
}

/// Whether the kind is unknown, though its group is one in which no custom kind can be defined.
fn is_misspelt(object: &Object) -> bool {
    let is_built_in =
        || schema::builtin_kinds().any(|(version, kind)| KindId::kubernetes(version, kind) == object.kind);
    ["", "apps", "batch"].contains(&object.kind.group()) && catalog::find(&object.kind).is_none() && !is_built_in()
}

pub fn unusable(file: &Path, cause: impl Display) -> Error {
    Error::invalid(format!("{}: {cause}", file.display()))
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "node_modules"
}
