//! Properties that hold for generated texts and edits.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::*;
use crate::{Edit, FieldPath, Json, Segment};

const SAMPLES: [&str; 6] = [
    "# head\nkind: A # why\nmeta:\n    name: 'a'\n\n    # above\n    labels: {app: web, n1: [1, 2]}\nlist:\n- name: a\n  mode: 0644\n  script: |\n    one\n      two\n  empty:\n-   - 1\n    - {}\n-\n  folded: >-\n    a\n    b\nlast: \"x\"",
    "base: &base\n  a: 1\n  b: &b [x, z]\ncopy: *base\nmixed:\n  a: 0\n  <<: *base\n  c: *b\nflow: {<<: *base, d: 1}\n",
    "{\n  \"a\": [\n    1,\n    {\n      \"b\": null\n    }\n  ],\n  \"c\": {}\n}\n",
    "items:\r\n  - kind: A\r\n    l: &l\r\n      - a # one\r\n      - [\r\n        b, # two\r\n        c\r\n        ]\r\n  - kind: B\r\n    l: *l\r\nkind: List\r\n---\r\nz: 1\r\n",
    "---\na: !!str 1\nb: [c: d, e]\nkept: |+\n  x\n\nf: plain\n  folded\n...\n",
    "a:\n- |2\n    x\n   \n- >\n  one\n  two\nb: |\n     x\n  \n       \n     z\nc: 1",
];

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn word() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "a", "on", "0", "1e3", ".", "-", " ", ":", "#", "\n", "'", "\"", "\\", "{", "]", ",", "é", "\t", "~", "*",
        "<<", "|", "\r", "\u{85}", "---", "?", "%", "😀",
    ];
    prop::collection::vec(select(PIECES), 0..4).prop_map(|pieces| pieces.concat())
}

/// The lines of a script, many of which look blank.
fn script_lines() -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(select(&["run", "  run ", "# note", "", "", " ", "    ", "\t"][..]), 0..4)
}

fn value() -> impl Strategy<Value = Value> {
    let typed = select(vec![json!(null), json!(true), json!(0.25), json!(-1), json!(i64::MAX), json!(u64::MAX)]);
    prop_oneof![typed, word().prop_map(Value::from)].boxed().prop_recursive(3, 12, 3, |inner| {
        let fields = prop::collection::vec((word(), inner.clone()), 0..3).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), fields]
    })
}

fn paths(value: &Value, at: FieldPath) -> Vec<FieldPath> {
    let fields = value.entries("").flat_map(|(key, child)| paths(child, at.key(key)));
    let items = value.list("").iter().enumerate().flat_map(|(index, child)| paths(child, at.index(index)));
    fields.chain(items).chain([at.clone()]).collect()
}

fn edit(document: &Value, place: Index, action: u8, key: String, new: Value) -> Option<Edit> {
    let path = place.get(&paths(document, FieldPath::root())).clone();
    let old = path.get(document)?;
    let in_list = matches!(path.segments().last()?, Segment::Index(_));
    Some(match action {
        _ if path == FieldPath::of("kind") => return None,
        0 => Edit::Remove { path },
        1 if in_list => Edit::insert(path, new),
        1 if path.parent()?.get(document)?.get(&key).is_none() => Edit::Rename { path, key },
        2 if old.is_object() => Edit::set(path.key(key), new),
        2 if old.is_array() => Edit::set(path.index(old.list("").len()), new),
        3 if in_list => Edit::Raise { path },
        _ => Edit::set(path, new),
    })
}

fn values(text: &str) -> Vec<Value> {
    read(text).unwrap().into_iter().map(|document| document.value).collect()
}

/// Whether kustomize, which unlike kubectl supplies no line break to a block that ends the text, loses one.
fn ends_inside_a_block(text: &str) -> bool {
    let tree = parser::find(text, 0).unwrap().0.unwrap();
    let last = std::iter::successors(Some(&tree.root), |node| Some(&node.entries().last()?.node)).last().unwrap();
    last.style() == Some(node::Style::Block) && last.range.end == text.len() && last.value().text("").ends_with('\n')
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn written_values_read_back(field in value()) {
        let document = json!({"field": field});
        prop_assert_eq!(read_one(&write(&document)).unwrap(), document);
    }

    #[test]
    fn edits_change_their_field_and_no_other(
        sample in select(&SAMPLES[..]),
        steps in prop::collection::vec((any::<Index>(), 0..5_u8, word(), value()), 1..5),
    ) {
        let (mut text, mut expected) = (sample.to_owned(), values(sample));
        for (place, action, key, new) in steps {
            let Some(edit) = edit(&expected[0], place, action, key, new) else { continue };
            edit.apply_to(&mut expected[0]).unwrap();
            text = apply(&text, 0, std::slice::from_ref(&edit)).unwrap_or_else(|error| panic!("{error}\n{edit:?}\n{text}"));
            prop_assert_eq!(&values(&text), &expected);
            prop_assert!(!ends_inside_a_block(&text), "{text:?}");
            prop_assert!(sample != SAMPLES[2] || serde_json::from_str::<Value>(&text).is_ok());
            prop_assert!(!sample.contains('\r') || !text.replace("\r\n", "").contains('\n'));
        }
    }

    #[test]
    fn setting_a_scalar_changes_one_line(place in any::<Index>(), new in word().prop_filter("one line", |word| !word.contains('\n'))) {
        let leaves = ["kind", "meta.name", "meta.labels.app", "meta.labels.n1[1]", "list[0].mode", "list[0].empty", "list[1][0]", "last"];
        let changed = apply(SAMPLES[0], 0, &[Edit::set(place.get(&leaves).parse().unwrap(), new)]).unwrap();
        prop_assert_eq!(changed.lines().count(), SAMPLES[0].lines().count());
        prop_assert!(changed.lines().zip(SAMPLES[0].lines()).filter(|(new, old)| new != old).count() <= 1);
        prop_assert!(changed.contains(" # why\n"));
    }

    #[test]
    fn changing_a_line_of_a_block_changes_that_line(
        (above, below) in (script_lines(), script_lines()),
        (indent, padding) in (1..7_usize, 0..7_usize),
        chomping in select(&["", "-", "+"][..]),
        line_break in select(&["\n", "\r\n"][..]),
    ) {
        let line = |line: &&str| format!("{}{line}\n", " ".repeat(if line.is_empty() { padding.min(indent) } else { indent }));
        let body: String = above.iter().chain(&["old"]).chain(&below).map(line).collect();
        let text = format!("a: |{indent}{chomping}\n{body}b:\n  c: 1\n").replace('\n', line_break);
        let new = read_one(&text).unwrap().text("a").replace("old", "new");
        prop_assert_eq!(apply(&text, 0, &[Edit::set(FieldPath::of("a"), new)]).unwrap(), text.replace("old", "new"));
    }

    #[test]
    fn a_difference_turns_one_value_into_the_other(old in value(), new in value()) {
        let (mut old, new) = (json!({"field": old}), json!({"field": new}));
        prop_assert_eq!(read_one(&update(&write(&old), 0, &new).unwrap()).unwrap(), new.clone());
        Edit::between(&old.clone(), &new).iter().for_each(|edit| edit.apply_to(&mut old).unwrap());
        prop_assert_eq!(old, new);
    }

    #[test]
    fn damaged_text_is_read_or_refused_without_a_panic(
        sample in select(&SAMPLES[..]),
        damage in prop::collection::vec((any::<Index>(), 0..6_usize, word()), 1..4),
        (place, action, key, new) in (any::<Index>(), 0..5_u8, word(), value()),
    ) {
        let mut text = sample.to_owned();
        for (at, length, word) in damage {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &word);
        }
        for (index, document) in read(&text).unwrap_or_default().into_iter().enumerate() {
            let _ = (extract(&text, index), remove(&text, index), replace(&text, index, "kind: Z\n"));
            if let Some(edit) = edit(&document.value, place, action, key.clone(), new.clone()) {
                prop_assert!(locate(&text, index, edit.path()).unwrap().is_some());
                let _ = apply(&text, index, &[edit]);
            }
        }
    }
}
