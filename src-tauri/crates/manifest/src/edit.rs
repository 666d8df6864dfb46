//! Edits to a single field, as forms, fixes and `qdeck set` make them, and how they apply to a parsed value.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use specta::Type;

use crate::document::MAX_DEPTH;
use crate::{FieldPath, Segment, scalar};

/// One change to one field. Values are JSON text, so that a 64-bit integer never becomes a JavaScript number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum Edit {
    /// Creates missing parents. An index one past a list's end appends.
    Set { path: FieldPath, json: String },
    /// Puts an item into a list, before the one at `path`.
    Insert { path: FieldPath, json: String },
    /// Does nothing where the field is absent.
    Remove { path: FieldPath },
    /// Renames the last key of `path`, keeping its value and its place.
    Rename { path: FieldPath, key: String },
    /// Swaps a list's item with the one before it, if both are there.
    Raise { path: FieldPath },
}

/// Why an [`Edit`] cannot be applied to a document.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("the new value is not JSON ({0}). Put text in double quotes")]
    NotJson(String),
    #[error("`{0}` is not a map, so it has no fields")]
    NotMap(FieldPath),
    #[error("`{0}` is not a list, so it has no items")]
    NotList(FieldPath),
    #[error("`{0}` is past the end of its list, which has {1} item(s)")]
    PastEnd(FieldPath, usize),
    #[error("`{0}` exists already")]
    KeyExists(FieldPath),
    #[error("the field would nest deeper than the limit of {} levels", MAX_DEPTH)]
    TooDeep,
}

impl Edit {
    /// An [`Edit::Set`] of any value that converts to JSON.
    pub fn set(path: FieldPath, value: impl Into<Value>) -> Self {
        Self::Set { path, json: value.into().to_string() }
    }

    /// An [`Edit::Insert`] of any value that converts to JSON.
    pub fn insert(path: FieldPath, value: impl Into<Value>) -> Self {
        Self::Insert { path, json: value.into().to_string() }
    }

    /// The field that the edit changes.
    pub fn path(&self) -> &FieldPath {
        match self {
            Self::Set { path, .. }
            | Self::Insert { path, .. }
            | Self::Remove { path }
            | Self::Rename { path, .. }
            | Self::Raise { path } => path,
        }
    }

    /// Applies the edit to a parsed document. If it fails, missing parents may already have been created.
    pub fn apply_to(&self, document: &mut Value) -> Result<(), EditError> {
        let path = self.path();
        let parent = path.parent().unwrap_or_default();
        match (self, path.segments().last()) {
            (Self::Set { json, .. }, _) => {
                let value = parse(json)?;
                *get_or_create(document, path)? = value;
            }
            (Self::Insert { json, .. }, Some(Segment::Index(index))) => {
                let value = parse(json)?;
                list_for_index(get_or_create(document, &parent)?, &parent, *index)?.insert(*index, value);
            }
            (Self::Insert { .. }, _) => return Err(EditError::NotList(parent)),
            _ if path.get(document).is_none() => {}
            (Self::Remove { .. }, Some(last)) => match (get_or_create(document, &parent)?, last) {
                (Value::Object(fields), Segment::Key(key)) => drop(fields.shift_remove(key)),
                (Value::Array(items), Segment::Index(index)) => drop(items.remove(*index)),
                _ => {}
            },
            (Self::Remove { .. }, None) => *document = Value::Object(Map::new()),
            (Self::Rename { key, .. }, Some(Segment::Key(old))) => {
                if key != old && parent.key(key).get(document).is_some() {
                    return Err(EditError::KeyExists(parent.key(key)));
                }
                if let Value::Object(fields) = get_or_create(document, &parent)? {
                    let renamed = |(own, value)| (if own == *old { key.clone() } else { own }, value);
                    *fields = std::mem::take(fields).into_iter().map(renamed).collect();
                }
            }
            (Self::Rename { .. }, _) => return Err(EditError::NotMap(parent)),
            (Self::Raise { .. }, last) => match (get_or_create(document, &parent)?, last) {
                (Value::Array(items), Some(Segment::Index(index))) => items.swap(index.saturating_sub(1), *index),
                _ => return Err(EditError::NotList(parent)),
            },
        }
        Ok(())
    }

    /// The edits that, made in order, turn `old` into `new`.
    pub fn between(old: &Value, new: &Value) -> Vec<Self> {
        Self::between_at(&FieldPath::root(), old, new)
    }

    /// As [`Self::between`], for two values of the field at `path`.
    pub(crate) fn between_at(path: &FieldPath, old: &Value, new: &Value) -> Vec<Self> {
        match (old, new) {
            _ if old == new => Vec::new(),
            (Value::Object(old), Value::Object(new)) => {
                let changed = new.iter().flat_map(|(key, value)| match old.get(key) {
                    Some(before) => Self::between_at(&path.key(key), before, value),
                    None => vec![Self::set(path.key(key), value.clone())],
                });
                let removed = old.keys().filter(|key| !new.contains_key(*key));
                changed.chain(removed.map(|key| Self::Remove { path: path.key(key) })).collect()
            }
            (Value::Array(old), Value::Array(new)) => between_lists(path, old, new),
            _ => vec![Self::set(path.clone(), new.clone())],
        }
    }
}

/// The edits that turn one list into another. Items that are equal or have the same `name` are edited in place; the
/// rest are inserted or removed.
fn between_lists(path: &FieldPath, mut old: &[Value], new: &[Value]) -> Vec<Edit> {
    let same = |a: &Value, b: &Value| a == b || a.get("name").is_some_and(|name| b.get("name") == Some(name));
    let mut edits = Vec::new();
    for (index, item) in new.iter().enumerate() {
        let at = path.index(index);
        let needed_later = |before: &Value| new[index + 1..].iter().any(|later| same(before, later));
        if let Some(skipped) = old.iter().position(|before| same(before, item))
            && !old[..skipped].iter().any(needed_later)
        {
            edits.extend((0..skipped).map(|_| Edit::Remove { path: at.clone() }));
            old = &old[skipped..];
        }
        match old.split_first() {
            Some((before, rest)) if same(before, item) || !needed_later(before) => {
                edits.extend(Edit::between_at(&at, before, item));
                old = rest;
            }
            _ => edits.push(Edit::insert(at, item.clone())),
        }
    }
    edits.extend(old.iter().map(|_| Edit::Remove { path: path.index(new.len()) }));
    edits
}

fn parse(json: &str) -> Result<Value, EditError> {
    let mut value = serde_json::from_str(json).map_err(|error| EditError::NotJson(error.to_string()))?;
    scalar::normalise(&mut value);
    Ok(value)
}

/// The value at `path`. If it is missing, it is created as null, along with its parents.
fn get_or_create<'a>(document: &'a mut Value, path: &FieldPath) -> Result<&'a mut Value, EditError> {
    if path.segments().len() > MAX_DEPTH {
        return Err(EditError::TooDeep);
    }
    let (Some(parent), Some(last)) = (path.parent(), path.segments().last()) else { return Ok(document) };
    let container = get_or_create(document, &parent)?;
    match last {
        Segment::Key(key) if container.is_null() || container.is_object() => Ok(&mut container[key]),
        Segment::Key(_) => Err(EditError::NotMap(parent)),
        Segment::Index(index) => {
            let items = list_for_index(container, &parent, *index)?;
            items.resize(items.len().max(index + 1), Value::Null);
            Ok(&mut items[*index])
        }
    }
}

/// The items of `list`, checking that `index` is at most one past the end. Null becomes an empty list.
fn list_for_index<'a>(list: &'a mut Value, path: &FieldPath, index: usize) -> Result<&'a mut Vec<Value>, EditError> {
    if list.is_null() {
        *list = Value::Array(Vec::new());
    }
    match list {
        Value::Array(items) if index > items.len() => Err(EditError::PastEnd(path.index(index), items.len())),
        Value::Array(items) => Ok(items),
        _ => Err(EditError::NotList(path.clone())),
    }
}
