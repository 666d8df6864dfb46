//! The objects in a revision's manifest.

use qd_manifest::{Document, ErrorKind, Json};
use serde_json::Value;

use crate::{Key, KindId, KindInfo, Object, catalog};

/// Stands in for a key that a later one overrides, so that the parser meets no duplicate.
const OVERRIDDEN: &str = "overridden-by-a-later-key-";
const MOST_DUPLICATES: usize = 64;

/// What a chart rendered to.
#[derive(Clone, Default)]
pub struct Manifest {
    /// Each has its namespace written out, unless it is cluster-wide.
    pub objects: Vec<Object>,
    /// How many documents could not be read.
    pub unreadable: usize,
}

impl Manifest {
    /// Reads each document apart, so that one which cannot be read costs only itself.
    pub(super) fn read<'a>(texts: impl IntoIterator<Item = &'a str>, namespace: &str, kinds: &[KindInfo]) -> Self {
        let mut manifest = Self::default();
        for text in texts.into_iter().flat_map(|text| text.split_inclusive("\n---\n")) {
            let Some(values) = read_leniently(text.strip_suffix("---\n").unwrap_or(text)) else {
                manifest.unreadable += 1;
                continue;
            };
            for value in values {
                match placed(value, namespace, kinds) {
                    Some(object) => manifest.objects.push(object),
                    None => manifest.unreadable += 1,
                }
            }
        }
        manifest
    }

    /// Its object of the same kind, namespace and name as `other`.
    pub fn counterpart(&self, other: &Object) -> Option<&Object> {
        self.objects.iter().find(|own| own.kind == other.kind && own.key == other.key)
    }
}

/// Helm lets the last of two equal keys win, and many charts rely on that.
fn read_leniently(text: &str) -> Option<Vec<Value>> {
    let mut text = text.to_owned();
    for count in 0..MOST_DUPLICATES {
        match qd_manifest::read(&text).map_err(|error| error.kind) {
            Ok(documents) => return Some(documents.into_iter().map(without_overridden).collect()),
            Err(ErrorKind::DuplicateKey { key, first_line }) => {
                let lines_before = text.split_inclusive('\n').take((first_line as usize).saturating_sub(1));
                let line: usize = lines_before.map(str::len).sum();
                let start = line + text[line..].find(&key)?;
                text.replace_range(start..start + key.len(), &format!("{OVERRIDDEN}{count}"));
            }
            Err(_) => return None,
        }
    }
    None
}

fn without_overridden(Document { mut value, .. }: Document) -> Value {
    let mut rest = vec![&mut value];
    while let Some(inner) = rest.pop() {
        match inner {
            Value::Object(fields) => {
                fields.retain(|key, _| !key.starts_with(OVERRIDDEN));
                rest.extend(fields.values_mut());
            }
            Value::Array(items) => rest.extend(items),
            _ => {}
        }
    }
    value
}

/// Helm gives an object the release's namespace only as it installs it.
fn placed(mut value: Value, namespace: &str, kinds: &[KindInfo]) -> Option<Object> {
    let kind = KindId::stated_by(&value)?;
    let served = kinds.iter().find(|info| info.id == kind);
    let namespace = match served.map_or_else(|| catalog::is_namespaced(&kind), |info| info.namespaced) {
        true => value.stated("metadata.namespace").unwrap_or(namespace).to_owned(),
        false => String::new(),
    };
    let key = Key::named(&namespace, value.text("metadata.name"));
    let metadata = value.get_mut("metadata")?.as_object_mut()?;
    match namespace.is_empty() {
        true => metadata.shift_remove("namespace"),
        false => metadata.insert("namespace".to_owned(), namespace.into()),
    };
    Some(Object { kind, key, value })
}
