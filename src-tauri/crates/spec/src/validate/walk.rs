//! A walk over a custom object's values, each with its schema and with what it was before an update.

use std::collections::HashMap;

use qd_manifest::{FieldPath, Segment};
use serde_json::Value;

use crate::schema::Schema;

/// One step of a path that is spelt out only where something is found.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

pub(super) fn path_of(steps: &[Step]) -> FieldPath {
    let segment = |step: &Step| match step {
        Step::Key(key) => Segment::Key((*key).to_owned()),
        Step::Index(index) => Segment::Index(*index),
    };
    steps.iter().map(segment).collect()
}

/// One value of an object.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub value: &'a Value,
    pub schema: Schema<'a>,
    /// The value that it replaces. Only the items of a keyed list can be told apart, so those of others have none.
    pub old: Option<&'a Value>,
    /// Whether an update leaves it, or the list around it, as it was.
    pub is_unchanged: bool,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value, old: Option<&'a Value>, schema: Schema<'a>) -> Self {
        Self { value, schema, old, is_unchanged: old == Some(value) }
    }

    /// Visits this value and all below it, the inner ones first. Metadata is left out: it has rules of its own.
    pub fn visit(self, visitor: &mut impl FnMut(Self, &[Step<'a>])) {
        self.descend(&mut Vec::new(), visitor);
    }

    fn descend(self, path: &mut Vec<Step<'a>>, visitor: &mut impl FnMut(Self, &[Step<'a>])) {
        let is_resource = path.is_empty() || self.schema.is_embedded_resource();
        let mut child = |step, value, schema, old: Option<&'a Value>| {
            path.push(step);
            Self { value, schema, old, is_unchanged: self.is_unchanged || old == Some(value) }.descend(path, visitor);
            path.pop();
        };
        match self.value {
            Value::Object(fields) => {
                for (key, value) in fields.iter().filter(|(key, _)| !is_resource || *key != "metadata") {
                    if let Some(field) = self.schema.field(key) {
                        child(Step::Key(key), value, field, self.old.and_then(|old| old.get(key)));
                    }
                }
            }
            Value::Array(items) => {
                if let Some(each) = self.schema.item() {
                    let keys = identity_keys(self.schema).filter(|keys| !keys.is_empty());
                    let old_items = self.old.and_then(Value::as_array).into_iter().flatten();
                    let by_identity: HashMap<_, _> =
                        old_items.filter_map(|old| Some((identity(old, keys.as_ref()?), old))).collect();
                    for (index, item) in items.iter().enumerate() {
                        let old = keys.as_ref().and_then(|keys| by_identity.get(&identity(item, keys)));
                        child(Step::Index(index), item, each, old.copied());
                    }
                }
            }
            _ => {}
        }
        visitor(self, path);
    }
}

/// For a list whose order means nothing: the fields that tell its items apart, or none if each is its own key.
pub(super) fn identity_keys(list: Schema<'_>) -> Option<Vec<&str>> {
    match list.keyword("x-kubernetes-list-type").as_str()? {
        "map" => Some(list.merge_keys()),
        "set" => Some(Vec::new()),
        _ => None,
    }
}

/// What tells an item from the others of its list.
pub(super) fn identity<'a>(item: &'a Value, keys: &[&str]) -> Vec<&'a Value> {
    if keys.is_empty() { vec![item] } else { keys.iter().map(|key| &item[key]).collect() }
}
