//! `managedFields`: who owns which fields of an object.

use std::collections::BTreeSet;

use qd_manifest::{FieldPath, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::step::Restoration;
use crate::{Time, from_value};

/// The field manager that Quarterdeck writes as.
pub const MANAGER: &str = "quarterdeck";

/// One entry of `metadata.managedFields`. It is not part of `ObjectMeta`, since only writes need it and it is large.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ManagedFields {
    pub manager: String,
    operation: String,
    /// The version in which its manager last wrote.
    pub api_version: String,
    /// Empty for a write to the object itself.
    pub subresource: String,
    /// When its manager last changed one of its fields. A write to `scale` leaves none.
    pub time: Time,
    fields_v1: Value,
}

impl ManagedFields {
    /// The entries of an object.
    pub fn of(object: &Value) -> Vec<Self> {
        object.list("metadata.managedFields").iter().map(from_value).collect()
    }

    /// Whether its manager wrote by server-side apply.
    pub fn is_apply(&self) -> bool {
        self.operation == "Apply"
    }

    /// Whether its manager owns any part of the object's `status`.
    pub(crate) fn owns_status(&self) -> bool {
        self.fields_v1.get("f:status").is_some()
    }

    /// Whether its manager added this finalizer.
    pub fn owns_finalizer(&self, name: &str) -> bool {
        self.fields_v1["f:metadata"]["f:finalizers"].get(format!("v:{}", json!(name))).is_some()
    }

    /// Whether its manager owns any part of the object's pod template.
    pub fn owns_template(&self) -> bool {
        self.fields_v1["f:spec"].get("f:template").is_some()
    }

    /// Whether its manager owns a field that differs between two versions. If the entry is one of `after`, that manager
    /// made the change, since a write takes over the fields that it changes.
    pub fn owns_change(&self, before: &Value, after: &Value) -> bool {
        !self.fields().changed(before, after).0.is_empty()
    }

    /// The fields that its manager owns.
    pub fn fields(&self) -> FieldSet {
        FieldSet::from_tree(&self.fields_v1)
    }
}

/// The fields of one `managedFields` entry, each as its steps: `f:spec`, `f:containers`, `k:{"name":"app"}`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSet(BTreeSet<Vec<String>>);

impl FieldSet {
    /// The fields of an entry that is kept as a document, because it is to be written back.
    fn of(entry: &Value) -> Self {
        Self::from_tree(entry.at("fieldsV1"))
    }

    fn from_tree(tree: &Value) -> Self {
        fn collect(node: &Value, steps: &mut Vec<String>, all: &mut BTreeSet<Vec<String>>) {
            if !steps.is_empty() && (node.get(".").is_some() || node.entries("").next().is_none()) {
                all.insert(steps.clone());
            }
            for (step, inner) in node.entries("").filter(|(step, _)| *step != ".") {
                steps.push(step.to_owned());
                collect(inner, steps, all);
                steps.pop();
            }
        }
        let mut all = BTreeSet::new();
        collect(tree, &mut Vec::new(), &mut all);
        Self(all)
    }

    /// Whether the field at these keys is among them.
    pub fn holds(&self, keys: &[&str]) -> bool {
        self.0.contains(&keys.iter().map(|key| format!("f:{key}")).collect::<Vec<_>>())
    }

    /// Whether any of them is at these keys, or inside the field there.
    pub fn reaches(&self, keys: &[&str]) -> bool {
        let steps: Vec<_> = keys.iter().map(|key| format!("f:{key}")).collect();
        self.0.iter().any(|own| own.starts_with(&steps))
    }

    /// Those of its fields that one version has and the other lacks, or has with another value.
    fn changed(&self, before: &Value, after: &Value) -> Self {
        let differs = |steps: &&Vec<String>| match (follow(steps, before), follow(steps, after)) {
            // A map or a list item is owned only as being there. The fields inside it have owners of their own.
            (Some((_, old)), Some((_, new))) => old != new && !self.has_below(steps) && !is_container(steps, old),
            (old, new) => old.is_some() != new.is_some(),
        };
        Self(self.0.iter().filter(differs).cloned().collect())
    }

    fn has_below(&self, steps: &Vec<String>) -> bool {
        self.0.range::<Vec<String>, _>(steps..).nth(1).is_some_and(|next| next.starts_with(steps))
    }

    /// Where its fields are in `before` that change on the way to `after`, and whether each is removed.
    /// A map that goes whole is named without its fields.
    pub fn changes(&self, before: &Value, after: &Value) -> Vec<(FieldPath, bool)> {
        let mut found: Vec<(FieldPath, bool)> = Vec::new();
        for steps in &self.changed(before, after).0 {
            let Some((path, _)) = follow(steps, before) else { continue };
            if !found.last().is_some_and(|(outer, _)| path.starts_with(outer)) {
                found.push((path, follow(steps, after).is_none()));
            }
        }
        found
    }

    fn to_json(&self) -> Value {
        let mut tree = json!({});
        for steps in &self.0 {
            let node = steps.iter().fold(&mut tree, |node, step| &mut node[step]);
            *node = if self.has_below(steps) { json!({".": {}}) } else { json!({}) };
        }
        tree
    }
}

/// Whether the field only holds others, which may have other owners.
fn is_container(steps: &[String], value: &Value) -> bool {
    let last = steps.last().map_or("", String::as_str);
    last.starts_with("k:") || ["f:labels", "f:annotations"].contains(&last) || *value == json!({})
}

fn follow<'a>(steps: &[String], object: &'a Value) -> Option<(FieldPath, &'a Value)> {
    steps.iter().try_fold((FieldPath::root(), object), |(path, value), step| {
        let (sort, text) = step.split_once(':')?;
        if sort == "f" {
            return Some((path.key(text), value.get(text)?));
        }
        let (items, wanted): (_, Value) = (value.as_array()?, serde_json::from_str(text).ok()?);
        // A key that an item leaves out has its default, which is what the entry then states.
        let has_keys = |item: &Value| wanted.entries("").all(|(key, own)| item.get(key).is_none_or(|it| it == own));
        let index = match sort {
            "k" => items.iter().position(has_keys)?,
            "v" => items.iter().position(|item| *item == wanted)?,
            _ => wanted.as_u64()?.try_into().ok()?,
        };
        Some((path.index(index), items.get(index)?))
    })
}

/// The `managedFields` with which the fields that an undo has put back belong to their former owners again.
/// Left with us, they would make the next server-side apply of those owners fail.
///
/// The undo changed `before` into `after`, and `current` is the object now. `None` if nothing needs handing back.
pub fn handed_back(restored: &Restoration, before: &Value, after: &Value, current: &Value) -> Option<Value> {
    let read = |entries: &[Value]| entries.iter().map(|entry| (entry.clone(), FieldSet::of(entry))).collect::<Vec<_>>();
    let (former, now) = (read(&restored.managed_fields), read(current.list("metadata.managedFields")));
    let is_ours = |entry: &Value, operation| entry.text("manager") == MANAGER && entry.text("operation") == operation;
    let is_same =
        |one: &Value, other: &Value| ["manager", "operation", "subresource"].iter().all(|key| one[key] == other[key]);
    let mut entries = now.clone();
    for (entry, fields) in &mut entries {
        if is_ours(entry, "Update") {
            fields.0 = &fields.0 - &fields.changed(before, after).0;
        } else if is_ours(entry, "Apply") && restored.was_applied {
            let then = former.iter().find(|(own, _)| is_same(own, entry));
            fields.0.retain(|field| then.is_some_and(|(_, then)| then.0.contains(field)));
        }
    }
    for (entry, fields) in former.iter().filter(|(entry, _)| entry.text("subresource") != "status") {
        let mut back = fields.changed(before, after).0;
        // A field that someone has changed since the undo is theirs.
        back.retain(|steps| follow(steps, after).is_some());
        let back = &back - &fields.changed(after, current).0;
        match entries.iter_mut().find(|(own, _)| is_same(own, entry)) {
            Some((_, own)) => own.0.extend(back),
            None => entries.push((entry.clone(), FieldSet(back))),
        }
    }
    entries.retain(|(_, fields)| !fields.0.is_empty());
    (!former.is_empty() && !entries.is_empty() && entries != now).then(|| {
        let written = |(mut entry, fields): (Value, FieldSet)| {
            entry["fieldsV1"] = fields.to_json();
            entry
        };
        entries.into_iter().map(written).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(manager: &str, operation: &str, fields: Value) -> Value {
        json!({"manager": manager, "operation": operation, "fieldsV1": fields})
    }

    #[test]
    fn only_changed_fields_are_named_and_a_removed_item_once() {
        let item = json!({".": {}, "f:name": {}, "f:image": {}, "f:resources": {}});
        let owned = json!({"f:containers": {r#"k:{"name":"a"}"#: item, r#"k:{"name":"b"}"#: item}});
        let set = FieldSet::of(&entry("helm", "Apply", owned.clone()));
        let before = json!({"containers": [{"name": "a", "image": "1", "resources": {}}, {"name": "b", "image": "1"}]});
        let after = json!({"containers": [{"name": "a", "image": "2", "resources": {"limits": {}}, "tty": true}]});
        let changes: Vec<_> =
            set.changes(&before, &after).into_iter().map(|(path, gone)| (path.to_string(), gone)).collect();
        assert_eq!(changes, [("containers[0].image".to_owned(), false), ("containers[1]".to_owned(), true)]);
        assert_eq!(set.to_json(), owned);
    }

    #[test]
    fn an_undo_hands_back_only_what_it_restored() {
        let former = vec![entry("helm", "Apply", json!({"f:a": {}, "f:b": {}, "f:c": {}}))];
        let now = [entry("helm", "Apply", json!({"f:c": {}})), entry(MANAGER, "Update", json!({"f:a": {}, "f:b": {}}))];
        let after = json!({"metadata": {"managedFields": now}, "a": 1, "b": 2, "c": 1});
        let restored = Restoration { managed_fields: former, ..Restoration::default() };
        let expected =
            [entry("helm", "Apply", json!({"f:a": {}, "f:c": {}})), entry(MANAGER, "Update", json!({"f:b": {}}))];
        assert_eq!(handed_back(&restored, &json!({"a": 2, "b": 2, "c": 1}), &after, &after), Some(json!(expected)));
    }
}
