//! `PATH...` on a command line: files, folders of manifests, and `-` for standard input.

mod disk;
mod files;

use std::path::PathBuf;

pub use disk::{Root, bytes, manifests_in, unusable};
pub use files::{File, Input, Selection};
use qd_connect::Result;
use qd_manifest::Document;
use qd_model::checkout::{Role, SETTINGS_FILE, is_encrypted};
use qd_model::step::Body;
use qd_model::{KindId, Object, catalog};
use qd_spec::schema;
use rayon::prelude::*;

use crate::output;

/// Every whole object in the files. Any other document is skipped with a note.
pub fn objects(paths: &[PathBuf]) -> Result<Vec<Object>> {
    let input = read(paths, false)?;
    let mut objects = Vec::new();
    for (file, documents) in input.files.iter().zip(parse(&input)?) {
        for (role, document) in documents {
            match Object::from_document(document.value).filter(|_| role == Role::Manifest) {
                Some(object) if is_misspelt(&object) => {
                    note(file, &format!("skipped a document, as Kubernetes has no kind called {}", object.kind.name()));
                }
                Some(object) => objects.push(object),
                None => note_skipped(file, role),
            }
        }
    }
    Ok(objects)
}

/// Every document to apply, with its text. Whatever would have to be rendered or decrypted first is refused, since
/// skipping it would have `--prune` delete its objects.
pub fn documents(paths: &[PathBuf]) -> Result<Vec<(KindId, Body)>> {
    // Passing over a linked folder would have `--prune` delete its objects too.
    let input = read(paths, true)?;
    let unrendered = |file: &File, role: Role| {
        unusable(
            &file.shown,
            format!(
                "this is {}. Render it first: name its kustomization's or chart's folder, with --render",
                role.noun()
            ),
        )
    };
    for file in &input.files {
        if let Some(role @ (Role::Kustomization | Role::Chart)) = input.checkout.role_of_file(&file.path) {
            return Err(unusable(&file.shown, format!("this is {}. Render it, with --render", role.noun())));
        }
    }
    let mut all = Vec::new();
    for (file, documents) in input.files.iter().zip(parse(&input)?) {
        let text = file.text.as_deref().unwrap_or_default();
        if documents.is_empty() && text.contains("apiVersion") && input.excuse(file) == Some(Role::Template) {
            return Err(unrendered(file, Role::Template));
        }
        for (role, document) in documents {
            let kind = catalog::identify(&document.value);
            // A file that only its name marks as a patch is applied as it is written.
            let is_guess = role == Role::Patch && input.checkout.role_of_file(&file.path).is_none();
            match (if is_guess { Role::of(&document.value) } else { role }, kind) {
                // The SOPS operator takes its own kind encrypted.
                (Role::Manifest | Role::Encrypted, kind)
                    if is_encrypted(&document.value) && kind.as_ref().is_none_or(|own| own.name() != "SopsSecret") =>
                {
                    return Err(unusable(
                        &file.shown,
                        "this is encrypted with SOPS. Pipe the output of `sops decrypt` to `-`",
                    ));
                }
                (Role::Manifest, Some(kind)) => {
                    all.push((kind, Body { text: Some(document.text(text)), value: document.value }))
                }
                (Role::Manifest | Role::Unknown, _) if document.value.get("metadata").is_some() => {
                    return Err(unusable(&file.shown, "a document has `metadata` and states no `kind`"));
                }
                (role @ (Role::Patch | Role::Template | Role::Kustomization), _) => return Err(unrendered(file, role)),
                (role, _) => note_skipped(file, role),
            }
        }
    }
    Ok(all)
}

fn read(paths: &[PathBuf], into_linked_folders: bool) -> Result<Input> {
    let input = Input::read(paths, &Selection { into_linked_folders, ..Selection::default() })?;
    if input.excluded > 0 {
        eprintln!("qdeck: {SETTINGS_FILE} excludes {} of the files", input.excluded);
    }
    Ok(input)
}

/// The documents of each file, with their roles.
fn parse(input: &Input) -> Result<Vec<Vec<(Role, Document)>>> {
    let parse = |file: &File| match file.text.as_deref().map_err(Clone::clone).and_then(qd_manifest::read) {
        Ok(documents) => {
            Ok(documents.into_iter().map(|own| (input.checkout.role(&file.path, Role::of(&own.value)), own)).collect())
        }
        Err(cause) => input
            .excuse(file)
            .map(|role| note_skipped(file, role))
            .map(|()| Vec::new())
            .ok_or_else(|| unusable(&file.shown, cause)),
    };
    input.files.par_iter().map(parse).collect::<Vec<_>>().into_iter().collect()
}

fn note_skipped(file: &File, role: Role) {
    note(file, &format!("skipped {}", if role == Role::Manifest { Role::Unknown } else { role }.noun()));
}

/// Tells the user something about a file, on standard error.
pub fn note(file: &File, text: &str) {
    eprintln!("qdeck: {}", output::sanitize(&format!("{}: {text}", file.shown.display())));
}

/// Whether the kind is unknown, though its group is one in which no custom kind can be defined.
fn is_misspelt(object: &Object) -> bool {
    let is_built_in =
        || schema::builtin_kinds().any(|(version, kind)| KindId::kubernetes(version, kind) == object.kind);
    ["", "apps", "batch"].contains(&object.kind.group()) && catalog::find(&object.kind).is_none() && !is_built_in()
}
