//! `qdeck validate`.

use serde_json::{Value, json};

use crate::{qdeck, refusal};

const GOOD: &[u8] = b"apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n";

#[test]
fn findings_name_their_file_and_line_and_an_unreadable_file_hides_no_other() {
    let files = [
        ("a.yaml", GOOD),
        ("b/tabs.yml", b"a:\n\tb: 1\n"),
        ("b/typo.yaml", b"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: b\n  lables: {}\n"),
        ("notes.txt", b"\t:"),
        (".git/c.yaml", b"\t:"),
    ];
    let output = qdeck(&files, &["validate", ".", "--json"]);
    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let brief =
        |row: &Value| json!([row["file"], row["line"], row["column"], row["path"], row["rule"], row["severity"]]);
    let expected = json!([
        ["./b/tabs.yml", 2, 1, "", "manifest.syntax", "error"],
        ["./b/typo.yaml", 5, 3, "metadata.lables", "schema.unknown-field", "error"],
    ]);
    assert_eq!((rows.iter().map(brief).collect::<Value>(), output.status.code()), (expected, Some(1)));
}

#[test]
fn warnings_alone_are_a_success() {
    let output =
        qdeck(&[("a.yaml", GOOD), ("b.yaml", b"apiVersion: a.b/v1\nkind: C\n")], &["validate", "a.yaml", "b.yaml"]);
    assert!(output.status.success());
    assert!(String::from_utf8(output.stdout).unwrap().ends_with("2 documents: 0 errors, 1 warning\n"));
}

#[test]
fn input_that_cannot_be_used_is_named() {
    assert!(refusal(qdeck(&[], &["validate", "gone.yaml"])).starts_with("qdeck: gone.yaml: "));
    assert!(refusal(qdeck(&[], &["validate", "."])).contains("holds no .yaml"));
    assert!(refusal(qdeck(&[("a.yaml", b"PK\x03\x04\0")], &["validate", "a.yaml"])).contains("binary"));
}
