//! Manifest text: what is read can be written, and an edit is either refused or changes just what it names.

use std::hash::{DefaultHasher, Hash, Hasher};

use qd_kinds::registry;
use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Object;
use qd_spec::schema::{self, Schemas};
use serde_json::{Value, json};

pub fn check(input: &[u8]) {
    let Ok(text) = qd_manifest::decode(input) else { return };
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    let dice = hasher.finish() as usize;
    schema::complete(&text, text.floor_char_boundary(dice % (text.len() + 1)), |document| {
        registry::schema(&Object::read(document, None), &Schemas::new())
    });

    let Some(documents) = values(&text).filter(|documents| !documents.is_empty()) else { return };
    let chosen = dice % documents.len();
    let document = &documents[chosen];
    let wrapped = json!({"field": document});
    if let Some(again) = values(&qd_manifest::write(&wrapped)) {
        assert_eq!(again, [wrapped], "written and read again");
    }

    let mut others = documents.clone();
    others.remove(chosen);
    if let Ok(qd_manifest::Removal { rest, .. }) = qd_manifest::remove(&text, chosen) {
        assert_eq!(values(&rest), Some(others), "after removing document {chosen}");
    }
    let _ = (qd_manifest::extract(&text, chosen), qd_manifest::replace(&text, chosen, "kind: Other\n"));

    let places = paths(document, FieldPath::root());
    let path = places[(dice >> 8) % places.len()].clone();
    qd_manifest::locate(&text, chosen, &path).expect("a text that was read can be searched");
    let edits = [
        Edit::Remove { path: path.clone() },
        Edit::set(path.clone(), "two\nlines"),
        Edit::set(path.clone(), json!({"on": [1, "0644"]})),
        Edit::set(path.key("added"), "y"),
        Edit::insert(path.index(0), 7),
        Edit::Raise { path: path.clone() },
        Edit::Rename { path, key: "no".to_owned() },
    ];
    for edit in edits {
        let Ok(edited) = qd_manifest::apply(&text, chosen, std::slice::from_ref(&edit)) else { continue };
        let mut expected = documents.clone();
        edit.apply_to(&mut expected[chosen]).expect("what the text takes, the value takes");
        assert_eq!(values(&edited), Some(expected), "after {edit:?}");
    }
}

fn values(text: &str) -> Option<Vec<Value>> {
    Some(qd_manifest::read(text).ok()?.into_iter().map(|document| document.value).collect())
}

fn paths(value: &Value, at: FieldPath) -> Vec<FieldPath> {
    let fields = value.entries("").flat_map(|(key, child)| paths(child, at.key(key)));
    let items = value.list("").iter().enumerate().flat_map(|(index, child)| paths(child, at.index(index)));
    fields.chain(items).chain([at.clone()]).collect()
}
