//! A text read in pieces is what it is when read whole, or is refused.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::*;

/// Each document's value and text.
type Documents = Vec<(Value, String)>;

fn whole(bytes: &[u8]) -> Option<Documents> {
    let text = decode(bytes).ok()?;
    Some(read(&text).ok()?.into_iter().map(|document| (document.value.clone(), document.text(&text))).collect())
}

/// Also gives the number of pieces.
fn in_pieces(bytes: &[u8], size: usize) -> Option<(Documents, usize)> {
    let (mut all, mut texts) = (Vec::new(), Vec::new());
    for piece in Pieces::new(bytes, size) {
        let mut documents = Vec::new();
        let text = piece.unwrap().read(|document| documents.push(document))?;
        all.extend(documents.into_iter().map(|document| (document.value.clone(), document.text(&text))));
        texts.push(text);
    }
    assert_eq!(texts.concat(), decode(bytes).unwrap());
    Some((all, texts.len()))
}

#[test]
fn dumps_are_cut_at_each_object() {
    let item = |name| json!({"kind": "Pod", "metadata": {"name": name}, "note": "a, \"items\": [\\\n- b\n---\n"});
    let items = ["a", "b", "c"].map(item);
    let list = json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"finalizers": ["x", "y"]}});
    let yaml = write(&list);
    let dumps = [
        yaml.clone(),
        yaml.replace('\n', "\r\n"),
        format!("\u{feff}{yaml}"),
        items.map(|item| write(&item)).join("---\n"),
        "kind: List\nitems:\n  # one\n  - kind: A\n\n  - kind: B\n    b: |+\n      x\n\n  -\n    kind: C\n".to_owned(),
        list.to_string(),
        format!("{list:#}"),
        r#"{"kind":"PodList","apiVersion":"v1","items":[{"a":[1,2]},{"b":1,"c":2},{}]}"#.to_owned(),
    ];
    for dump in dumps {
        assert_eq!(in_pieces(dump.as_bytes(), 1), Some((whole(dump.as_bytes()).unwrap(), 3)), "{dump}");
    }
}

#[test]
fn pieces_that_lean_on_each_other_are_refused() {
    let texts = [
        "items:\n- &a {kind: A}\n- *a\nkind: List\n",
        "apiVersion: v1\nitems:\n- kind: Pod\n- a: 1\n- kind: Pod\nkind: PodList\n",
        "kind: Basket\nitems:\n- kind: A\n- kind: B\n",
        "items:\n- kind: A\n  a: 'one\n- two'\n",
        "apiVersion: v1\nitems:\n- kind: A\n- kind: B\napiVersion: v2\n",
    ];
    for text in texts {
        assert_eq!(in_pieces(text.as_bytes(), 1), None, "{text}");
    }
}

#[test]
fn utf_16_is_one_piece() {
    for encoding in [Encoding::Utf16Le, Encoding::Utf16Be] {
        let bytes = encoding.encode("items:\n- kind: A\n- kind: B\n---\nkind: C\n");
        assert_eq!(in_pieces(&bytes, 1), Some((whole(&bytes).unwrap(), 1)));
    }
}

const YAML: &[&str] = &[
    "items:\n",
    "items:\n- kind: A\n",
    "- kind: B\n",
    "- kind: C\n  c: |+\n    x\n\n",
    "  - kind: D\n",
    "- a: 1\n",
    "  b: 2\n",
    "  b: 'open\n",
    "  shut'\n",
    "kind: List\n",
    "kind: PodList\n",
    "kind: Other\n",
    "other:\n",
    "---\n",
    "---\nz: 1\n",
    "--- |\n",
    "...\n",
    "# note\n",
    "\n",
    "%YAML 1.1\n",
];

const JSON: &[&str] =
    &[r#"{"kind":"A"},"#, r#"{"kind":"B","b":["],",2]},"#, "{},", r#"{}],"x":["#, "{}]}{\"items\":[", ","];

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn pieces_read_as_the_whole(
        yaml in prop::collection::vec(select(YAML), 0..7),
        json in prop::collection::vec(select(JSON), 0..4),
        end in select(&["]}", r#"],"kind":"List"}"#, r#"],"kind":"AList"}"#, r#"],"kind":"B"}"#][..]),
        size in 1..30_usize,
    ) {
        let json = format!(r#"{{"items":[{}{{"kind":"Z"}}{end}"#, json.concat());
        for text in [yaml.concat(), format!("items:\n- kind: A\n{}", yaml.concat()), json] {
            if let Some((documents, _)) = in_pieces(text.as_bytes(), size) {
                prop_assert_eq!(Some(documents), whole(text.as_bytes()), "{}", text);
            }
        }
    }
}
