//! A step as an edit to one file: just its own document changes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use qd_model::checkout::{ENCRYPTED_CAUSE, SETTINGS_FILE};
use qd_model::step::{Body, Operation, Step};
use qd_model::{Key, KindId, catalog};

use super::disk::{PRIVATE, changed_on_disk};
use super::file::{File, Place};
use super::index::{Index, unreadable_file};
use super::key;
use super::part::listed_name;
use super::receipt::{Gap, Receipt};
use super::tree::Tree;
use crate::{Error, ErrorCode, Outcome, Result};

pub(super) fn execute(tree: &Tree, step: &Step) -> Result<Outcome> {
    let index = tree.refresh(&HashSet::from_iter(destination(tree, step).ok()))?;
    let (kind, path) = (&step.kind, destination(tree, step)?);
    let old = index.files.get(&path).map(|(_, file)| &**file);
    if let Some(file) = old.filter(|file| file.error.is_some()) {
        return Err(unreadable_file(file));
    }
    if old.is_some_and(|file| file.is_encrypted) {
        return Err(Error::invalid(format!("{} {ENCRYPTED_CAUSE}.", path.display())));
    }
    if index.settings.exclude.matches(&path) {
        return Err(Error::invalid(format!(
            "{} is excluded by {SETTINGS_FILE}, so it is not written.",
            path.display()
        )));
    }
    let reversed = Receipt::reversed_by(step).filter(|receipt| receipt.path() == path);
    let exact = reversed.as_ref().and_then(|receipt| receipt.text_before(old));
    let uneditable = |error| uneditable(&path, error);

    // A `new` of `None` means that there is no file after the write.
    let (new, gap) = match &step.operation {
        Operation::Create { body } => {
            ensure_name_is_free(&index, step, body)?;
            match exact {
                Some(text) => (text, None),
                None => (Some(with_document(old, step, body, reversed.as_ref())?), None),
            }
        }
        Operation::Update { key, before, body } => {
            let place = find_unchanged(&index, kind, key, before)?;
            if name_of(&index, kind, body)? != name_of(&index, kind, before)? {
                return Err(Error::invalid(
                    "An object cannot be renamed. Create it under the new name and delete the old.",
                ));
            }
            let (text, document) = (&place.file.text(), place.stored().document);
            let edited = match (exact.flatten(), own_text(body)) {
                (Some(exact), _) => Ok(exact),
                (None, Some(own)) => qd_manifest::replace(text, document, &own),
                (None, None) => qd_manifest::update(text, document, &body.value),
            };
            (Some(edited.map_err(uneditable)?), None)
        }
        Operation::Delete { key, before, .. } => {
            let place = find_unchanged(&index, kind, key, before)?;
            let removal = qd_manifest::remove(&place.file.text(), place.stored().document).map_err(uneditable)?;
            let is_emptied =
                tree.disk.only.is_none() && removal.rest.lines().all(|line| matches!(line.trim(), "" | "---"));
            (exact.unwrap_or((!is_emptied).then_some(removal.rest)), Some(Gap::around(&place, removal.cut)))
        }
        Operation::Action { name, .. } => return Err(Error::unsupported(&format!("the action {name}"))),
    };

    let receipt = Receipt::new(&path, old, new.as_deref(), tree.disk.mode(&path), gap);
    match (old, &new, &reversed) {
        (Some(file), Some(text), _) if *text == file.text() => {}
        (Some(file), Some(text), _) => tree.disk.replace(file, text)?,
        (Some(file), None, _) => tree.disk.remove(file)?,
        (None, Some(text), Some(was)) => tree.disk.create(&path, &was.encoding.encode(text), was.mode)?,
        (None, Some(text), None) => {
            let is_secret =
                step.operation.body().is_some_and(|body| !qd_model::secret_fields(kind, &body.value).is_empty());
            tree.disk.create(&path, text.as_bytes(), is_secret.then_some(PRIVATE))?;
        }
        (None, None, _) => {}
    }

    let index = tree.refresh(&HashSet::from([path.clone()]))?;
    let written = step.operation.body().and_then(|body| {
        let namesakes = index.namesakes(kind, &key::in_file(&name_of(&index, kind, body).ok()?, &path));
        namesakes.into_iter().find(|(_, place)| place.value() == body.value)
    });
    let (key, after) = written.map(|(key, place)| (key, place.body())).unzip();
    let key = key.or_else(|| step.operation.key().cloned());
    Ok(Outcome { key, after, receipt: serde_json::to_value(receipt).ok(), ..Outcome::default() })
}

/// The file that a step writes, relative to the folder.
pub(super) fn destination(tree: &Tree, step: &Step) -> Result<PathBuf> {
    let (index, kind) = (tree.current(), &step.kind);
    let body = match &step.operation {
        Operation::Create { body } => body,
        Operation::Update { key, before, .. } | Operation::Delete { key, before, .. } => {
            return Ok(in_one_file(&index, kind, key, before)?[0].file.path.clone());
        }
        Operation::Action { name, .. } => return Err(Error::unsupported(&format!("the action {name}"))),
    };
    let name = name_of(&index, kind, body)?;
    let former = || key::file_in(step.restores.as_ref()?.key.as_ref()?, &name).map(Path::to_owned);
    let known = Receipt::reversed_by(step).map(|receipt| receipt.path().to_owned()).or_else(former);
    Ok(known.or_else(|| tree.disk.only.clone()).unwrap_or_else(|| {
        let meta = catalog::meta(kind, &body.value);
        tree.disk.unused_path(
            &meta.namespace,
            &format!("{}-{}", kind.name(), listed_name(&meta, &body.value).unwrap_or_default()),
        )
    }))
}

/// A new object's name must be unused. A restored object may share its name, as it did before it was deleted.
fn ensure_name_is_free(index: &Index, step: &Step, body: &Body) -> Result<()> {
    let name = name_of(index, &step.kind, body)?;
    let former = step.restores.as_ref().and_then(|restored| restored.key.as_ref());
    // A server makes a new name from a prefix each time, so any number of objects may share one.
    let is_generated = catalog::meta(&step.kind, &body.value).name.is_empty();
    if is_generated || former.is_some_and(|former| key::split(former).1.is_some()) {
        return Ok(());
    }
    let Some((_, taken)) = index.namesakes(&step.kind, former.unwrap_or(&name)).into_iter().next() else {
        return Ok(());
    };
    let message = format!("The {} {name} is already in {}.", step.kind.name(), taken.file.path.display());
    Err(Error::new(ErrorCode::Conflict, message))
}

/// The text of `file` with one more document: where it stood before, or else at the end.
fn with_document(file: Option<&File>, step: &Step, body: &Body, reversed: Option<&Receipt>) -> Result<String> {
    let text = own_text(body).unwrap_or_else(|| qd_manifest::write(&body.value));
    let gap = reversed.and_then(|receipt| receipt.gap.as_ref());
    let Some(file) = file else {
        let as_it_was = gap.map(|gap| gap.cut.clone());
        return Ok(as_it_was
            .filter(|cut| qd_manifest::read_one(cut).is_ok_and(|value| value == body.value))
            .unwrap_or(text));
    };
    let path = file.path.display();
    match gap {
        Some(_) if file.objects.is_empty() && !file.others.is_empty() => Err(Error::new(
            ErrorCode::Conflict,
            format!("{path} now holds something other than manifests. Move that away first."),
        )),
        Some(gap) => qd_manifest::reinsert(&file.text(), gap.position_in(file, step), &gap.cut, &text)
            .map_err(|error| uneditable(&file.path, error)),
        None if file.text().trim_start().starts_with('{') => {
            Err(Error::invalid(format!("Objects can be added only to a YAML file. Open the folder of {path}.")))
        }
        None => Ok(qd_manifest::append(&file.text(), &text)),
    }
}

/// The objects of the key's name in its file. There is at least one.
fn in_one_file(index: &Index, kind: &KindId, key: &Key, before: &Body) -> Result<Vec<Place>> {
    let places: Vec<_> = index.namesakes(kind, key).into_iter().map(|(_, place)| place).collect();
    match places.first() {
        None => Err(index.not_found_error(kind.name(), key)),
        Some(first) if places.iter().all(|place| Arc::ptr_eq(&place.file, &first.file)) => Ok(places),
        Some(_) => Ok(vec![index.find(kind, key, Some(&before.value))?.1]),
    }
}

/// Finds the object, and fails if it no longer equals `before`. The rest of its file may have changed.
fn find_unchanged(index: &Index, kind: &KindId, key: &Key, before: &Body) -> Result<Place> {
    let places = in_one_file(index, kind, key, before)?;
    let is_unchanged = |place: &Place| {
        let now = place.body();
        let same_text = |(before, now): (&String, &String)| before.trim_end() == now.trim_end();
        now.value == before.value && before.text.as_ref().zip(now.text.as_ref()).is_none_or(same_text)
    };
    let mut by_key_first = index.places(kind).get(key).cloned().into_iter().chain(places.iter().cloned());
    by_key_first.find(is_unchanged).ok_or_else(|| changed_on_disk(&places[0].file.path))
}

/// The key of an object by its namespace and name alone.
fn name_of(index: &Index, kind: &KindId, body: &Body) -> Result<Key> {
    let meta = catalog::meta(kind, &body.value);
    match listed_name(&meta, &body.value).filter(|_| catalog::identify(&body.value).as_ref() == Some(kind)) {
        Some(name) => Ok(index.name(kind, &meta.namespace, name)),
        None => Err(Error::invalid(format!("In a folder, a {} must state its kind and a name.", kind.name()))),
    }
}

/// The user's text, updated with any values that were filled in later.
fn own_text(body: &Body) -> Option<String> {
    let text = qd_manifest::update(body.text.as_ref()?, 0, &body.value).ok()?;
    qd_manifest::read_one(&text).is_ok().then_some(text)
}

fn uneditable(path: &Path, error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::invalid(format!("{} cannot be edited: {error}.", path.display())).with_source(error)
}
