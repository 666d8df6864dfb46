//! The form engine with real kinds.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{NODE, POD, SECRET};
use qd_model::{Object, Report, Snapshot};
use qd_spec::form::*;
use serde_json::{Value, json};

use crate::registry;

qd_model::rules! { TEST: Error "test" "Always."; }

fn context<'a>(document: &'a Value, snapshot: &'a Snapshot) -> Context<'a> {
    Context::new(document, snapshot)
}

fn act(field: Field, document: Value, id: &str, action: FormAction) -> Result<Vec<Edit>, InputError> {
    Form::new([section("All", [field])]).edits(&context(&document, &Snapshot::default()), id, &action)
}

fn typed(field: Field, document: Value, id: &str, text: &str) -> Result<Vec<Edit>, InputError> {
    act(field, document, id, FormAction::Input { text: text.to_owned() })
}

fn drawn(field: Field, document: Value, snapshot: &Snapshot) -> FieldView {
    Form::new([section("All", [field])]).view(&context(&document, snapshot), &[]).remove(0).children.remove(0)
}

fn set(path: &str, value: Value) -> Edit {
    Edit::set(path.parse().unwrap(), value)
}

fn remove(path: &str) -> Edit {
    Edit::Remove { path: path.parse().unwrap() }
}

#[test]
fn typed_text_is_stored_as_the_fields_type() {
    let cases = [
        (text("a", "A"), "0644", json!("0644")),
        (number("a", "A"), "9007199254740993", json!(9_007_199_254_740_993_i64)),
        (number_as_string("a", "A"), " 9370", json!("9370")),
        (int_or_string("a", "A"), "80", json!(80)),
        (int_or_string("a", "A"), "25%", json!("25%")),
        (file_mode("a", "A"), "0644", json!(420)),
        (toggle("a", "A"), "false", json!(false)),
        (base64("a", "A"), "hi", json!("aGk=")),
        (json_value("a", "A"), "[1]", json!([1])),
    ];
    for (field, text, stored) in cases {
        assert_eq!(typed(field, json!({}), "a#A", text), Ok(vec![set("a", stored)]), "{text}");
    }
    assert!(matches!(typed(number("a", "A"), json!({}), "a#A", "1.5"), Err(InputError::Refused(_))));
}

#[test]
fn emptying_a_field_takes_emptied_parents_along_but_never_an_item() {
    let field = || list("items", "Items", [text("limits.cpu", "CPU"), text("name", "Name").required()]);
    let only = || json!({"items": [{"limits": {"cpu": "1"}}]});
    let both = json!({"items": [{"limits": {"cpu": "1", "unknown": 1}}]});
    assert_eq!(typed(field(), only(), "items[0].limits.cpu#CPU", ""), Ok(vec![remove("items[0].limits")]));
    assert_eq!(typed(field(), both, "items[0].limits.cpu#CPU", ""), Ok(vec![remove("items[0].limits.cpu")]));
    assert_eq!(typed(field(), only(), "items[0].name#Name", ""), Ok(vec![set("items[0].name", json!(""))]));
    assert_eq!(act(field(), only(), "items[0]#item", FormAction::Remove), Ok(vec![remove("items")]));
    assert_eq!(act(field().keep_empty(), only(), "items[0]#item", FormAction::Remove), Ok(vec![remove("items[0]")]));
}

#[test]
fn choosing_a_variant_removes_the_others() {
    let field = || {
        let plain = variant("", "Plain", [text("value", "Value")]);
        one_of("", "From", [plain, variant("from.a", "A", []), variant("from.b", "B", [])])
    };
    let from_a = || json!({"name": "x", "from": {"a": {}}});
    assert_eq!(typed(field(), from_a(), "#From", "from.b"), Ok(vec![set("from.b", json!({})), remove("from.a")]));
    assert_eq!(typed(field(), from_a(), "#From", ""), Ok(vec![remove("from")]));
    assert_eq!(typed(field(), from_a(), "#From", "from.a"), Ok(vec![]));
    let plain = json!({"value": "1"});
    assert_eq!(typed(field(), plain, "#From", "from.a"), Ok(vec![set("from.a", json!({})), remove("value")]));
}

#[test]
fn a_map_never_loses_an_entry_to_a_repeated_key() {
    let document = || json!({"m": {"a": "1", "b.c": "2"}});
    let key = || "b.c".to_owned();
    let added = act(pairs("m", "M"), json!({"m": {"key": "1"}}), "m#M", FormAction::Add);
    assert_eq!(added, Ok(vec![set("m.key-2", json!(""))]));
    assert!(act(pairs("m", "M"), document(), "m.a#item", FormAction::Rename { key: key() }).is_err());
    let renamed = act(pairs("m", "M"), document(), "m.a#item", FormAction::Rename { key: "d".to_owned() });
    assert_eq!(renamed, Ok(vec![Edit::Rename { path: FieldPath::of("m.a"), key: "d".to_owned() }]));
}

#[test]
fn a_value_that_the_form_cannot_show_is_not_overwritten() {
    assert_eq!(typed(text("a", "A"), json!({"a": {"b": 1}}), "a#A", "x"), Err(InputError::ReadOnly));
    assert_eq!(typed(base64("a", "A"), json!({"a": "/w=="}), "a#A", "x"), Err(InputError::ReadOnly));
    let unknown = drawn(choice("a", "A", ["x"]), json!({"a": "y"}), &Snapshot::default());
    assert_eq!(unknown.options, ["x".into(), "y".into()]);
}

#[test]
fn pickers_offer_what_is_in_reach() {
    let object = |kind: &str, namespace: &str, name: &str| {
        let metadata = json!({"name": name, "namespace": namespace, "labels": {"app": name}});
        Object::named(kind.into(), json!({"metadata": metadata}))
    };
    let objects = [object(SECRET, "a", "s1"), object(SECRET, "b", "s2"), object(POD, "a", "p"), object(NODE, "", "n")];
    let snapshot = registry::snapshot(&objects);
    let document = || json!({"metadata": {"namespace": "a"}, "selector": {"app": "p"}});
    let offered = |kind| drawn(reference("x", "X", kind), document(), &snapshot).options.remove(0).value;
    assert_eq!([offered(SECRET), offered(NODE)], ["s1", "n"]);
    let note = drawn(selector("selector", "S", POD), document(), &snapshot).note;
    assert_eq!(note.as_deref(), Some("Matches 1 pod now: p."));

    let confined = snapshot.marked(POD, qd_model::Availability::Partial);
    let field = drawn(selector("selector", "S", POD), document(), &confined);
    let unknown = "What this matches is not known: you may list pods in some namespaces only.";
    assert_eq!(field.note.as_deref(), Some(unknown));
    assert!(format!("{field:?}").contains("at least 1 pod"), "{field:?}");
}

#[test]
fn a_finding_lands_on_the_nearest_field() {
    let form = Form::new([section("All", [list("items", "Items", [text("name", "Name"), text("limits.cpu", "CPU")])])]);
    let cases =
        [("items[0].name", "items[0].name"), ("items[0].nme", "items[0]"), ("items[0].limits", "items[0].limits.cpu")];
    for (at, field) in cases {
        let mut report = Report::default();
        report.add(ALL[0], at.parse().unwrap(), "wrong");
        let view = form.view(&context(&json!({"items": [{}]}), &Snapshot::default()), &report.findings);
        assert_eq!(FieldView::find(&view, field).unwrap().findings, report.findings, "{at}");
    }
}

#[test]
fn names_read_as_words() {
    let names = ["podIPFamily", "externalIPs", "hostPID", "max_size", "dnsPolicy"];
    assert_eq!(names.map(words), ["Pod IP family", "External IPs", "Host PID", "Max size", "DNS policy"]);
}
