//! Editing a text in place.

use serde_json::{Value, json};

use crate::Edit;
use crate::*;

fn set(path: &str, value: Value) -> Edit {
    Edit::set(path.parse().unwrap(), value)
}

fn unset(path: &str) -> Edit {
    Edit::Remove { path: path.parse().unwrap() }
}

#[track_caller]
fn check(before: &str, edit: Edit, after: &str) {
    assert_eq!(apply(before, 0, std::slice::from_ref(&edit)).unwrap(), after);
    assert_eq!(
        apply(&before.replace('\n', "\r\n"), 0, &[edit]).unwrap(),
        after.replace('\n', if before.contains('\n') { "\r\n" } else { "\n" })
    );
}

#[test]
fn a_value_changes_in_place() {
    check(
        "a:   1 # why\nb: 0644\n",
        set("a", json!(9_007_199_254_740_993_i64)),
        "a:   9007199254740993 # why\nb: 0644\n",
    );
    check("mode: 0644\n", set("mode", json!(420)), "mode: 0644\n");
    check("a: 'x'\n", set("a", json!("it's")), "a: 'it''s'\n");
    check("a: \"x\"\n", set("a", json!("z")), "a: \"z\"\n");
    check("a: \"512\"\n", set("a", json!("512Mi")), "a: 512Mi\n");
    check("a: # why\nb: 1\n", set("a", json!("on")), "a: \"on\" # why\nb: 1\n");
    check("a: x # why\nb: 1", set("a", json!("1\n2\n")), "a: | # why\n  1\n  2\nb: 1");
    check("a: |\n  1\n  2\n\nb: 1\n", set("a", json!("x")), "a: x\n\nb: 1\n");
    check("a: {} # why\n", set("a.b.c", json!([1])), "a: # why\n  b:\n    c:\n      - 1\n");
    check("a:\n  # keep\n  b: 1\n  c: 2\n", set("a", json!({"b": 1, "c": 3})), "a:\n  # keep\n  b: 1\n  c: 3\n");
    check("# note\n", set("a", json!(1)), "# note\na: 1\n");
}

#[test]
fn a_block_keeps_the_lines_that_do_not_change() {
    let swap = |before: &str, old: &str, new: &str| {
        let value = read_one(before).unwrap()["a"].as_str().unwrap().replace(old, new);
        check(before, set("a", json!(value)), &before.replace(old, new));
    };
    swap("a: |\n  if\n    \n    one\n  \t\n  fi\nb: 1\n", "one", "two");
    swap("a: | # why\n      one\n   \n\n      end\n  \nb: 1\n", "one", "two");
    swap("a: |\n  one\n    \nb: 1\n", "one", "two");
    swap("a: |-\n  one\n", "one", "two");
    swap("a: |-2\n    one\n  end\n", "one", "two");
    swap("a: |+\n\n  one\n\n\nb: 1\n", "one", "two");
    swap("a: >-\n  first one\n  second\n\n  third\n", "one", "two and more");
    swap("a: >\n  first\n  one\n  third\n", "one", "two");
    check("a: |\n    x\n  \n    z\n", set("a", json!("w\nx\n\nz")), "a: |-\n    w\n    x\n  \n    z\n");
    check("a:\n- |\n  x\n", set("a[0]", json!(" x\n\n")), "a:\n- |2+\n   x\n\n");
    check("a: >\n   x\n   z\n", set("a", json!("x\nz\n")), "a: |\n   x\n   z\n");
    check("a: |\n  x\n    \nb: 1\n", unset("a"), "b: 1\n");
    check("a: |\n  x\n    \n", set("b", json!("1\n \n2\n")), "a: |\n  x\n    \nb: |\n  1\n   \n  2\n");
    check("a: |\n  x\n", set("a", json!("\tx\n")), "a: \"\\tx\\n\"\n");
    check("a: |\n  x\n", set("a", json!("x\r\n")), "a: \"x\\r\\n\"\n");
}

#[test]
fn a_block_that_an_edit_leaves_last_gets_a_line_break() {
    check("a: |\n  x", set("b", json!("z\n")), "a: |\n  x\nb: |\n  z\n");
    check("a: |\n  x", set("a", json!("z\n")), "a: |\n  z\n");
    check("a: |\n  x\nb: 1", unset("b"), "a: |\n  x\n");
    check("a:\n- |\n  x\n- 1", Edit::Raise { path: "a[1]".parse().unwrap() }, "a:\n- 1\n- |\n  x\n");
    check("a: 1\nb: 1", set("b", json!("x\nz")), "a: 1\nb: |-\n  x\n  z");
    check("a: 1\nb: |\n  x", set("a", json!(2)), "a: 2\nb: |\n  x");
    let list = "kind: List\nitems:\n- kind: A\n  a: |\n    x\n- kind: B";
    assert_eq!(remove(list, 1).unwrap().rest, list.replace("- kind: B", ""));
    assert_eq!(replace(list, 1, "kind: B\nb: |\n  z\n").unwrap(), format!("{list}\n  b: |\n    z\n"));
}

#[test]
fn entries_come_and_go_in_the_style_of_their_neighbours() {
    let list = "a:\n- x: 1 # one\n  z: 2\n# next\nb: 1\n";
    check(list, set("a[1]", json!({"l": [1]})), "a:\n- x: 1 # one\n  z: 2\n- l:\n  - 1\n# next\nb: 1\n");
    check(list, Edit::insert("a[0]".parse().unwrap(), "w"), "a:\n- w\n- x: 1 # one\n  z: 2\n# next\nb: 1\n");
    check(list, unset("a[0].x"), "a:\n- z: 2\n# next\nb: 1\n");
    check(list, unset("a[0]"), "a: []\n# next\nb: 1\n");
    check(
        list,
        Edit::Rename { path: "a[0].x".parse().unwrap(), key: "n".into() },
        &list.replace('x', "\"n\"").replace("ne\"n\"t", "next"),
    );
    check("a: 1\nb: 2", unset("b"), "a: 1");
    check("a: {x: 1, z: [1, 2]}\n", set("a.w", json!("p,q")), "a: {x: 1, z: [1, 2], w: \"p,q\"}\n");
    check("a: {x: 1, z: [1, 2]}\n", unset("a.z[1]"), "a: {x: 1, z: [1]}\n");
    check("a: [\n  1, # one\n  2 # two\n]\n", unset("a[1]"), "a: [\n  1 # one\n]\n");
}

#[test]
fn items_trade_places_with_their_comments() {
    let raise = |path: &str| Edit::Raise { path: path.parse().unwrap() };
    let (one, two) = ("# first\n- x: 0644 # one\n  # under\n", "# second\n- |\n  text\n");
    check(&format!("a:\n{one}{two}# next\nb: 1\n"), raise("a[1]"), &format!("a:\n{two}{one}# next\nb: 1\n"));
    check("a:\n- 1\n- 2", raise("a[1]"), "a:\n- 2\n- 1");
    check("a:\n- 1\n- 2\n", raise("a[0]"), "a:\n- 1\n- 2\n");
    check("a:\n- - 1 # one\n  - 2\n", raise("a[0][1]"), "a:\n- - 2\n  - 1 # one\n");
    check("a: [1, 'x', {b: 2}]\n", raise("a[2]"), "a: [1, {b: 2}, 'x']\n");
    check("a:\n- &x {b: 1}\n- c: *x\n", raise("a[1]"), "a:\n- c:\n    b: 1\n- &x {b: 1}\n");
    check("a: &x [1, 2]\nb: *x\n", raise("a[1]"), "a: &x [2, 1]\nb: [1, 2]\n");
}

#[test]
fn json_stays_json() {
    let text = "{\n\t\"a\": 1,\n\t\"b\": {}\n}\n";
    check(text, set("b.c", json!(["x"])), "{\n\t\"a\": 1,\n\t\"b\": {\n\t\t\"c\": [\n\t\t\t\"x\"\n\t\t]\n\t}\n}\n");
    check(text, unset("b"), "{\n\t\"a\": 1\n}\n");
    check("{\"a\":1}", set("b", json!("x")), "{\"a\":1, \"b\": \"x\"}");
    assert_eq!(replace(text, 0, "a: 2\nb: {}\n").unwrap(), text.replace('1', "2"));
}

#[test]
fn an_edit_never_reaches_another_field_through_an_anchor() {
    let text = "a: &a\n  x: 1\nb: *a\nc:\n  <<: *a\n  z: 2\n";
    check(text, set("a.x", json!(5)), "a: &a\n  x: 5\nb: {x: 1}\nc:\n  <<: {x: 1}\n  z: 2\n");
    check(text, set("b.x", json!(5)), "a: &a\n  x: 1\nb:\n  x: 5\nc:\n  <<: *a\n  z: 2\n");
    check(text, set("c.x", json!(5)), "a: &a\n  x: 1\nb: *a\nc:\n  <<: *a\n  z: 2\n  x: 5\n");
    check(text, unset("c.x"), "a: &a\n  x: 1\nb: *a\nc:\n  z: 2\n");
}

#[test]
fn a_removal_that_would_change_how_the_rest_reads_is_refused() {
    let text = "items:\n- kind: A\n- stray\n";
    assert!(remove(text, 0).is_err());
    assert_eq!(remove(text, 1).unwrap().rest, "items:\n- kind: A\n");
}

#[test]
fn documents_and_list_items_are_spliced_alone() {
    let text = "# head\na: 1\n---\n# two\nitems:\n- kind: A # first\n  b: 1\n- kind: B\nkind: List\n---\nc: 1\n";
    assert_eq!(extract(text, 0).unwrap(), "# head\na: 1\n");
    assert_eq!(extract(text, 1).unwrap(), "kind: A # first\nb: 1\n");
    assert_eq!(
        replace(text, 2, "kind: B\nd:\n  e: 1 # new\n").unwrap(),
        text.replace("B\n", "B\n  d:\n    e: 1 # new\n")
    );
    assert_eq!(replace(text, 0, "z: 1").unwrap(), text.replace("# head\na: 1", "z: 1"));
    assert_eq!(apply(text, 1, &[set("b", json!(2))]).unwrap(), text.replace("b: 1", "b: 2"));
    assert_eq!(remove(text, 0).unwrap().rest, text.replace("# head\na: 1\n---\n", ""));
    assert_eq!(remove(text, 2).unwrap().rest, text.replace("- kind: B\n", ""));
    assert_eq!(remove(text, 3).unwrap().rest, text.replace("---\nc: 1\n", ""));
    assert_eq!(append("a: 1", "b: 2\n"), "a: 1\n---\nb: 2\n");
    assert_eq!(remove(text, 4).unwrap_err().kind, ErrorKind::NoSuchDocument(4));
}

#[test]
fn text_that_a_reader_could_retype_is_quoted() {
    for text in ["on", "y", "No", "0644", "1e3", "null", "~", "", "1_000", "12:30", "2026-01-02", "0x1F", "=", ".inf"] {
        assert_eq!(write(&json!({"a": text})), format!("a: \"{text}\"\n"));
    }
    for text in ["500m", "nginx:1.27", "10.0.0.1", "--flag=a,b", "1.2.3", "http://a/b#c"] {
        assert_eq!(write(&json!({"a": text})), format!("a: {text}\n"));
    }
}

#[test]
fn impossible_edits_say_why() {
    let refusal = |edit| apply("a: [1]\nb: x\n", 0, &[edit]).unwrap_err().to_string();
    assert_eq!(refusal(set("a[5]", json!(1))), "`a[5]` is past the end of its list, which has 1 item(s)");
    assert_eq!(refusal(set("b.c", json!(1))), "`b` is not a map, so it has no fields");
}
