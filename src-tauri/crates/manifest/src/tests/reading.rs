//! Reading YAML and JSON.

use serde_json::{Value, json};

use crate::*;

fn values(text: &str) -> Vec<Value> {
    read(text).unwrap().into_iter().map(|document| document.value).collect()
}

#[test]
fn scalars_read_as_kubectl_sends_them() {
    let cases = json!({
        "on": true, "N": false, "yEs": "yEs", "~": null, "": null, "0644": 420, "0o17": 15, "089": 89, "0x1F": 31,
        "-0b11": -3, "1_000": 1000, "1e3": 1000, "1.0": 1, "1.10": 1.1, ".5": 0.5, "+1": 1, "-0": 0, "12:30": "12:30",
        "2026-01-02": "2026-01-02", "9007199254740993": 9_007_199_254_740_993_i64, "1.2.3": "1.2.3", "1e3m": "1e3m",
        "'0777'": "0777", "!!str 1": "1", "!!int '1'": 1, "!!binary aGk=": "hi", "1e999": "1e999", "0x": "0x",
        "+inf": "+inf", "-9223372036854775808": i64::MIN,
    });
    for (typed, value) in cases.as_object().unwrap() {
        assert_eq!(read_one(&format!("a: {typed}\n")).unwrap()["a"], *value, "{typed}");
    }
    assert_eq!(values("on: a\n010: b\n"), [json!({"true": "a", "8": "b"})]);
}

#[test]
fn every_way_of_saving_reads_the_same() {
    let clean = "kind: Pod\nnote: |\n  é\n  b\n";
    let expected = values(clean);
    let wide = |unit: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let marked = format!("\u{feff}{clean}");
    let files = [
        marked.clone().into_bytes(),
        wide(u16::to_le_bytes, &marked),
        wide(u16::to_be_bytes, &marked),
        clean.replace('\n', "\r\n").into_bytes(),
        format!("# only a comment\n---\n---\n{clean}...\n---\n# the end\n").into_bytes(),
        "{\n\t\"kind\": \"Pod\",\n\t\"note\": \"\\u00e9\\nb\\n\"\n}".into(),
        "items:\n- kind: Pod\n  note: \"é\\nb\\n\"\nkind: List\n".into(),
    ];
    for bytes in files {
        let text = decode(&bytes).unwrap();
        assert_eq!(values(&text), expected, "{text}");
        assert_eq!(Encoding::of(&bytes).encode(&text), bytes);
    }
    let unmarked = decode(&wide(u16::to_le_bytes, clean)).unwrap_err();
    assert!(unmarked.to_string().contains("UTF-16 without a byte order mark"));
}

#[test]
fn lists_and_json_streams_give_one_document_an_object() {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "a": 1});
    assert_eq!(values(r#"{"kind": "PodList", "apiVersion": "v1", "items": [{"a": 1}]}"#), std::slice::from_ref(&pod));
    assert_eq!(values("apiVersion: v1\nitems: [{a: 1}]\nkind: PodList"), [pod]);
    assert_eq!(values("{\"a\":1}{\"a\":[]}\n{}"), [json!({"a": 1}), json!({"a": []}), json!({})]);
    assert_eq!(values("kind: List\nitems: []\n---\nitems: [1]"), [json!({"items": [1]})]);
}

#[test]
fn anchors_and_merges_resolve() {
    let text = "a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc:\n  <<: [*a, *b]\n  z: 3\nd:\n  x: 0\n  <<: *b\n";
    let value = read_one(text).unwrap();
    assert_eq!((&value["c"], &value["d"]), (&json!({"x": 1, "z": 3, "w": 2}), &json!({"x": 2, "w": 2})));
}

#[test]
fn errors_name_their_cause_and_line() {
    let laughs: String = (1..20).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let cases = [
        ("a:\n\tb: 1\n", "line 2: a tab"),
        ("a:\n  b: 1\n\tc: 1\n", "line 3: a tab"),
        ("a: 1\nb: 2\na: 3\n", "line 3: duplicate key `a`, first set on line 1"),
        ("{\"a\": 1,\n\"a\": 2}", "line 2: duplicate key `a`"),
        ("a: 1\nname: {{ .Values.name }}\n", "line 2: `{{ }}` marks a Helm template"),
        ("{{- if .Values.on }}\na: 1\n{{- end }}\n", "line 1: `{{ }}` marks a Helm template"),
        ("a: 1\n<<<<<<< HEAD\nb: 2\n=======\n", "line 2: this is a merge conflict marker"),
        ("```yaml\na: 1\n```\n", "line 1: this is the fence"),
        ("a: 1\nb:\u{a0}2\nc: 3\n", "line 2: a no-break space"),
        ("// note\n{\n\"a\": 1\n}\n", "line 1: a comment starts with `#`"),
        ("a: .inf", "line 1: `.inf` is a number"),
        ("a: &a [*a]", "line 1: an alias must follow"),
        (&format!("a: {}{}", "[".repeat(101), "]".repeat(101)), "line 1: maps and lists nest deeper"),
        (&format!("{}1{}", "{\"a\":".repeat(100_000), "}".repeat(100_000)), "line 1: maps and lists nest deeper"),
        (&format!("a0: &a0 x\n{laughs}"), "line 7: aliases expand"),
    ];
    for (text, start) in cases {
        let message = read(text).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
    assert!(decode(b"a: 1\nb: \xe9t\xe9").unwrap_err().to_string().starts_with("line 2: the text is not UTF-8"));
    assert_eq!(decode(b"\x89PNG\0").unwrap_err().kind, ErrorKind::Encoding);
}

#[test]
fn a_path_leads_to_its_line_or_its_nearest_parent() {
    let text = "a: 1\r\n---\r\nkind: List\r\nitems:\r\n- kind: A\r\n  é: {b: [x, y]}\r\n";
    let at = |document, path: &str| {
        locate(text, document, &path.parse().unwrap()).unwrap().map(|found| (found.line, found.column))
    };
    assert_eq!(
        [at(0, "a"), at(1, "é.b[1]"), at(1, "é.c.d"), at(2, "")],
        [Some((1, 1)), Some((6, 14)), Some((6, 3)), None]
    );
}
