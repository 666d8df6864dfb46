//! Fields that hold other fields.

use std::sync::Arc;

use qd_manifest::Json;
use serde_json::Value;

use super::{Field, Scope, Widget, choice, text};

fn holding(path: &str, label: &str, widget: Widget, fields: impl IntoIterator<Item = Field>) -> Field {
    Field { children: fields.into_iter().collect(), ..Field::new(path, label, widget) }
}

/// A part of the form with an entry in its navigation.
pub fn section(title: &str, fields: impl IntoIterator<Item = Field>) -> Field {
    group("", title, fields)
}

/// Fields below one path. With no label they sit among their neighbours.
pub fn group(path: &str, label: &str, fields: impl IntoIterator<Item = Field>) -> Field {
    holding(path, label, Widget::Group, fields)
}

/// A group that the user adds and removes as a whole.
pub fn optional(path: &str, label: &str, fields: impl IntoIterator<Item = Field>) -> Field {
    holding(path, label, Widget::Optional, fields)
}

/// A list with a card for each item.
pub fn list(path: &str, label: &str, item: impl IntoIterator<Item = Field>) -> Field {
    holding(path, label, Widget::List, item)
}

/// A list with a line for each item, for items of a few short fields.
pub fn rows(path: &str, label: &str, item: impl IntoIterator<Item = Field>) -> Field {
    holding(path, label, Widget::Rows, item)
}

/// A list of strings. For other plain values, use `rows(path, label, [number("", "")])`.
pub fn strings(path: &str, label: &str) -> Field {
    rows(path, label, [text("", "")])
}

/// A map whose keys the user chooses.
pub fn map(path: &str, label: &str, entry: impl IntoIterator<Item = Field>) -> Field {
    holding(path, label, Widget::Map, entry)
}

/// A map of strings.
pub fn pairs(path: &str, label: &str) -> Field {
    map(path, label, [text("", "")])
}

/// A choice among [`variant`]s, of which the document holds one. Choosing one removes the others.
pub fn one_of(path: &str, label: &str, variants: impl IntoIterator<Item = Field>) -> Field {
    holding(path, label, Widget::OneOf, variants)
}

/// Chosen while the document has `path`, below which its fields are. The variant at `""` stands for none of the rest.
pub fn variant(path: &str, label: &str, fields: impl IntoIterator<Item = Field>) -> Field {
    group(path, label, fields)
}

/// The `type` that says which of its siblings holds the settings. Each case is a type, its label, that sibling and what
/// it starts as. Choosing one removes the siblings of the others.
pub fn type_choice(label: &str, cases: Vec<(&'static str, &'static str, &'static str, Value)>) -> Field {
    let options: Vec<_> = cases.iter().map(|(name, label, ..)| (*name, *label)).collect();
    choice("type", label, options).required().then(move |chosen, scope| {
        let edits = cases.iter().filter_map(|(name, _, key, initial)| match (*name == chosen, scope.here.has(key)) {
            (true, false) => Some(scope.set(key, initial.clone())),
            (false, true) => Some(scope.remove(key)),
            _ => None,
        });
        edits.collect()
    })
}

/// Fields that depend on the document.
pub fn computed(fields: impl Fn(&Scope) -> Vec<Field> + Send + Sync + 'static) -> Field {
    Field { computed: Some(Arc::new(fields)), ..group("", "", []) }
}
