//! `qdeck set`.

use crate::{qdeck, refusal};

#[test]
fn the_file_comes_back_in_its_own_encoding_with_one_change() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let output = qdeck(&[("a.yaml", &wide("\u{feff}a: 1 # why\r\nb: 0644"))], &["set", "a.yaml", "a", "-2"]);
    assert_eq!(output.stdout, wide("\u{feff}a: -2 # why\r\nb: 0644"));
}

#[test]
fn the_document_that_has_the_field_is_edited_unless_another_is_named() {
    let files = [("a.yaml", &b"a: 1\n---\nb: 1\n"[..])];
    assert_eq!(qdeck(&files, &["set", "a.yaml", "b", "\"on\""]).stdout, b"a: 1\n---\nb: \"on\"\n");
    assert_eq!(qdeck(&files, &["set", "a.yaml", "b", "2", "--document", "1"]).stdout, b"a: 1\nb: 2\n---\nb: 1\n");
    assert!(refusal(qdeck(&files, &["set", "a.yaml", "b", "2", "--document", "3"])).contains("no document number 3"));
    assert!(refusal(qdeck(&files, &["set", "a.yaml", "b", "nginx"])).contains("Put text in double quotes"));
}
