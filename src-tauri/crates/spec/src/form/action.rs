//! Turns what the user does to a field into edits.

use qd_manifest::{Edit, FieldPath, Json, Segment};
use serde::Deserialize;
use serde_json::{Value, json};
use specta::Type;

use super::resolve::{self, Bound};
use super::{Context, Field, Scope, Widget};

/// What the user does to a field.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FormAction {
    /// The new text of an input, the chosen option or variant, or a press of a button.
    Input { text: String },
    /// Adds an item to a list, an entry with a free key to a map, or an optional group.
    Add,
    /// Removes an item, an entry or an optional group.
    Remove,
    /// Swaps a list's item with the one before it.
    Raise,
    /// Changes the key of a map entry.
    Rename { key: String },
}

/// Why an action on a field changed nothing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InputError {
    #[error("This field is no longer in the form.")]
    Gone,
    #[error("This field is read-only.")]
    ReadOnly,
    #[error("{0}")]
    Refused(String),
}

pub(super) fn edits(bound: &Bound, context: &Context, action: &FormAction) -> Result<Vec<Edit>, InputError> {
    let (field, scope) = (&bound.field, bound.scope(context));
    match (action, &bound.removable) {
        (FormAction::Remove, Some(anchor)) => Ok(vec![removal(&bound.path, anchor, scope.document)]),
        (FormAction::Raise, Some(_)) if bound.key.is_none() => Ok(vec![Edit::Raise { path: bound.path.clone() }]),
        (FormAction::Rename { key }, Some(_)) if bound.key.as_ref() == Some(key) => Ok(Vec::new()),
        (FormAction::Rename { key }, Some(_)) if bound.key.is_some() => {
            check_key(key, scope.above(1))?;
            Ok(vec![Edit::Rename { path: bound.path.clone(), key: key.clone() }])
        }
        _ if bound.place.read_only => Err(InputError::ReadOnly),
        (FormAction::Input { text }, _) => {
            let own = field.writes.as_ref().map_or_else(|| input(bound, &scope, text), |write| write(text, &scope));
            let mut edits = own.map_err(InputError::Refused)?;
            edits.extend(field.then.iter().flat_map(|then| then(text, &scope)));
            Ok(edits)
        }
        (FormAction::Add, _) => Ok(vec![match field.widget {
            Widget::List | Widget::Rows => append(&scope, initial(field, &scope)),
            Widget::Map => Edit::set(bound.path.key(free_key(scope.value)), initial(field, &scope)),
            Widget::Optional if scope.value.is_null() => Edit::set(bound.path.clone(), initial(field, &scope)),
            _ => return Err(InputError::Gone),
        }]),
        (FormAction::Remove, None) if field.widget == Widget::Optional => {
            Ok(vec![removal(&bound.path, &bound.place.anchor, scope.document)])
        }
        _ => Err(InputError::Gone),
    }
}

fn input(bound: &Bound, scope: &Scope, text: &str) -> Result<Vec<Edit>, String> {
    let (field, path) = (&bound.field, &bound.path);
    let stays = field.required || field.keeps_empty || *path == bound.place.anchor;
    let anchor = if stays { path } else { &bound.place.anchor };
    let parse = field.codec.parse;
    Ok(match field.widget {
        Widget::OneOf => switch(bound, scope, text)?,
        Widget::MultiChoice => vec![match scope.value.list("").iter().position(|item| item.shown("") == text) {
            Some(index) => removal(&path.index(index), anchor, scope.document),
            None => append(scope, parse(text)?),
        }],
        widget if !widget.is_input() => return Err(InputError::Gone.to_string()),
        _ if !text.is_empty() => vec![Edit::set(path.clone(), parse(text)?)],
        // Null keeps the line and its comment in place until the next number is typed.
        _ if stays => vec![Edit::set(path.clone(), parse("").unwrap_or(Value::Null))],
        _ if path.get(scope.document).is_none() => Vec::new(),
        _ => vec![removal(path, anchor, scope.document)],
    })
}

fn switch(bound: &Bound, scope: &Scope, key: &str) -> Result<Vec<Edit>, String> {
    let variants = &bound.field.children;
    let next = variants.iter().find(|variant| variant.path.to_string() == key);
    let next = next.ok_or_else(|| format!("`{key}` is not one of the options."))?;
    if resolve::chosen(&bound.field, scope.value).is_some_and(|now| now.path == next.path) {
        return Ok(Vec::new());
    }
    let target = bound.path.join(&next.path);
    let is_none = next.path.segments().is_empty();
    if is_none && !bound.field.path.segments().is_empty() && next.children.is_empty() {
        return Ok(vec![removal(&bound.path, &bound.place.anchor, scope.document)]);
    }
    let mut edits = Vec::from_iter((!is_none).then(|| Edit::set(target.clone(), initial(next, scope))));
    for other in variants.iter().filter(|other| other.path != next.path) {
        // A variant without a key of its own is stored as its child fields.
        let held = if other.path.segments().is_empty() { &other.children[..] } else { std::slice::from_ref(other) };
        for path in held.iter().map(|field| bound.path.join(&field.path)) {
            if path != bound.path && path.get(scope.document).is_some() {
                let shared = path.segments().iter().zip(target.segments()).take_while(|(a, b)| a == b);
                edits.push(removal(&path, &shared.map(|(segment, _)| segment.clone()).collect(), scope.document));
            }
        }
    }
    Ok(edits)
}

fn initial(field: &Field, scope: &Scope) -> Value {
    match &field.initial {
        Some(initial) => initial(scope),
        None if field.has_plain_items() => (field.children[0].codec.parse)("").unwrap_or(Value::Null),
        None => json!({}),
    }
}

fn append(scope: &Scope, item: Value) -> Edit {
    match scope.value.as_array() {
        Some(items) => Edit::set(scope.path.index(items.len()), item),
        None => Edit::set(scope.path.clone(), vec![item]),
    }
}

/// Removes a value, with the parents below `anchor` that hold nothing else.
fn removal(path: &FieldPath, anchor: &FieldPath, document: &Value) -> Edit {
    let mut path = path.clone();
    while let Some(parent) = path.parent().filter(|parent| parent.segments().len() > anchor.segments().len()) {
        let held = parent.get(document).map_or(0, |value| value.list("").len() + value.entries("").count());
        if held > 1 || matches!(parent.segments().last(), Some(Segment::Index(_))) {
            break;
        }
        path = parent;
    }
    Edit::Remove { path }
}

fn free_key(map: &Value) -> String {
    let mut keys = std::iter::once("key".to_owned()).chain((2..).map(|number| format!("key-{number}")));
    keys.find(|key| map.get(key).is_none()).unwrap_or_default()
}

fn check_key(key: &str, map: &Value) -> Result<(), InputError> {
    match map.get(key) {
        _ if key.is_empty() => Err(InputError::Refused("Enter a key.".to_owned())),
        Some(_) => Err(InputError::Refused(format!("There is already an entry `{key}`."))),
        None => Ok(()),
    }
}
