//! A step as an edit to one file: just its own document changes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use qd_spec::manifest;
use qd_spec::step::{Body, Operation, Step};
use qd_spec::{Key, KindId, registry};

use super::Tree;
use super::disk::changed_on_disk;
use super::file::Place;
use super::index::Index;
use crate::{Error, ErrorCode, Outcome, Result};

pub(super) fn execute(tree: &Tree, step: &Step) -> Result<Outcome> {
    let kind = &step.kind;
    let (key, path) = match &step.operation {
        Operation::Create { body } => create(tree, kind, body)?,
        Operation::Update { key, before, body } => (key.clone(), update(tree, kind, key, before, body)?),
        Operation::Delete { key, before } => (key.clone(), delete(tree, kind, key, before)?),
        Operation::Action { name, .. } => return Err(Error::unsupported(&format!("the action {name}"))),
    };
    let index = tree.refresh(&HashSet::from([path]))?;
    let remains = !matches!(step.operation, Operation::Delete { .. });
    let after = index.find(kind, &key).ok().filter(|_| remains).map(|place| place.body());
    Ok(Outcome { key: Some(key), after, ..Outcome::default() })
}

fn create(tree: &Tree, kind: &KindId, body: &Body) -> Result<(Key, PathBuf)> {
    let index = tree.refresh(&HashSet::new())?;
    let key = key_of(&index, kind, body)?;
    if let Ok(taken) = index.find(kind, &key) {
        let message = format!("The {} {key} is already in {}.", kind.name(), taken.file.path.display());
        return Err(Error::new(ErrorCode::Conflict, message));
    }
    let text = own_text(body).unwrap_or_else(|| manifest::write(&body.value));
    let Some(only) = &tree.disk.only else {
        let definition = registry::definition(kind);
        let (meta, private) = ((definition.meta)(&body.value), !(definition.secrets)(&body.value).is_empty());
        let path = tree.disk.create(&meta.namespace, &format!("{}-{}", kind.name(), meta.name), &text, private)?;
        return Ok((key, path));
    };
    // A file that did not parse is held without its text, which must not be what is written back.
    let file = index.files.get(only).map(|(_, file)| file).filter(|file| file.note.is_none() || !file.text.is_empty());
    let file = file.filter(|file| !file.text.trim_start().starts_with('{')).ok_or_else(|| {
        Error::invalid(format!(
            "Objects can be added only to a valid YAML file. Open the folder of {}.",
            only.display()
        ))
    })?;
    tree.disk.replace(file, &manifest::append(&file.text, &text))?;
    Ok((key, only.clone()))
}

fn update(tree: &Tree, kind: &KindId, key: &Key, before: &Body, body: &Body) -> Result<PathBuf> {
    let place = still(tree, kind, key, before)?;
    let index = tree.current();
    if key_of(&index, kind, body)? != key_of(&index, kind, before)? {
        return Err(Error::invalid("An object cannot be renamed. Create it under the new name and delete the old."));
    }
    let (file, document) = (&place.file, place.stored().document);
    let edited = match own_text(body) {
        Some(text) => manifest::replace(&file.text, document, &text),
        None => manifest::update(&file.text, document, &body.value),
    };
    let edited = edited.map_err(|error| uneditable(&file.path, &error))?;
    if edited != file.text {
        tree.disk.replace(file, &edited)?;
    }
    Ok(file.path.clone())
}

fn delete(tree: &Tree, kind: &KindId, key: &Key, before: &Body) -> Result<PathBuf> {
    let place = still(tree, kind, key, before)?;
    let file = &place.file;
    let rest = manifest::remove(&file.text, place.stored().document).map_err(|error| uneditable(&file.path, &error))?;
    if tree.disk.only.is_none() && rest.lines().all(|line| matches!(line.trim(), "" | "---")) {
        tree.disk.remove(file)?;
    } else {
        tree.disk.replace(file, &rest)?;
    }
    Ok(file.path.clone())
}

/// The object as it is on disk now, provided that this is `before`. The rest of its file may have changed.
fn still(tree: &Tree, kind: &KindId, key: &Key, before: &Body) -> Result<Place> {
    let known = tree.current().find(kind, key).map(|place| place.file.path.clone());
    let place = tree.refresh(&known.into_iter().collect())?.find(kind, key)?;
    let now = place.body();
    let same_text = |(before, now): (&String, &String)| before.trim_end() == now.trim_end();
    if now.value != before.value || !before.text.as_ref().zip(now.text.as_ref()).is_none_or(same_text) {
        return Err(changed_on_disk(&place.file.path));
    }
    Ok(place)
}

fn key_of(index: &Index, kind: &KindId, body: &Body) -> Result<Key> {
    let meta = (registry::definition(kind).meta)(&body.value);
    if meta.name.is_empty() || registry::identify(&body.value).as_ref() != Some(kind) {
        return Err(Error::invalid(format!("In a folder, a {} must state its kind and a name.", kind.name())));
    }
    Ok(index.key(kind, &meta.namespace, &meta.name))
}

/// The user's text, with whatever was filled in after they wrote it.
fn own_text(body: &Body) -> Option<String> {
    let text = manifest::update(body.text.as_ref()?, 0, &body.value).ok()?;
    manifest::read_one(&text).is_ok().then_some(text)
}

fn uneditable(path: &Path, error: &manifest::Error) -> Error {
    Error::invalid(format!("{} cannot be edited: {error}.", path.display()))
}
