//! A folder's keys. Names repeat in a checkout, so a key names its file: `shop/web in base/web.yaml`.
//!
//! Objects of the same name in one file are told apart by a digest of their content, since positions shift with edits.

use std::path::Path;

use qd_model::Key;

const IN: &str = " in ";
const CONTENT: &str = ", content ";
/// Data format 1 used the document's number instead. History and drafts may still hold such keys.
const DOCUMENT: &str = ", document ";

/// `name` is the key by namespace and name alone.
pub(super) fn in_file(name: &Key, file: &Path) -> Key {
    format!("{name}{IN}{}", file.display()).into()
}

/// What the keys of all the objects of this name start with.
pub(super) fn prefix(name: &str) -> String {
    format!("{name}{IN}")
}

pub(super) fn with_content(key: &str, mark: &str) -> Key {
    format!("{key}{CONTENT}{mark}").into()
}

/// Splits a key into the part that ends with the file, and the content digest or document number if there is one.
pub(super) fn split(key: &str) -> (&str, Option<&str>) {
    let marked = [CONTENT, DOCUMENT].iter().find_map(|separator| key.rsplit_once(separator));
    marked.filter(|(_, mark)| !mark.contains(['.', '/'])).map_or((key, None), |(stem, mark)| (stem, Some(mark)))
}

/// The file named in `key`, which must be a key of the object `name`.
pub(super) fn file_in<'a>(key: &'a str, name: &Key) -> Option<&'a Path> {
    split(key).0.strip_prefix(&prefix(name)).map(Path::new)
}

/// True if the key's file is `path` or lies below it.
pub(super) fn is_within(key: &str, path: &Path) -> bool {
    let stem = split(key).0;
    stem.match_indices(IN).any(|(at, _)| Path::new(&stem[at + IN.len()..]).starts_with(path))
}

/// The same key in the namespace `default`, if it names no namespace.
pub(super) fn in_default_namespace(key: &str) -> Option<Key> {
    let name = key.split_once(IN).map_or(key, |(name, _)| name);
    (!name.contains('/')).then(|| format!("default/{key}").into())
}
