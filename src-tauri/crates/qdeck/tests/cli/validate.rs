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

const TYPO: &[u8] = b"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: b\n  '{a}%': 1\n";
const OVERLAY: &[(&str, &[u8])] = &[
    ("base/kustomization.yaml", b"resources: [namespace.yaml]"),
    ("base/namespace.yaml", b"{apiVersion: v1, kind: Namespace, metadata: {name: _}}"),
    ("prod/kustomization.yaml", b"{namespace: shop, resources: [../base], patches: [{path: more/size.yaml}]}"),
    ("prod/more/size.yaml", b"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}"),
];
const SEALED: &[u8] = b"{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: 'ENC[x]'}, sops: {mac: x}}";

fn printed(files: &[(&str, &[u8])], arguments: &[&str]) -> String {
    String::from_utf8(qdeck(files, arguments).stdout).unwrap()
}

#[test]
fn a_file_that_is_named_alone_is_still_what_its_checkout_makes_it() {
    let files = [OVERLAY, &[(".git/HEAD", b"")]].concat();
    for file in ["base/namespace.yaml", "prod/more/size.yaml"] {
        assert_eq!(printed(&files, &["validate", file]), "1 document: 0 errors, 0 warnings\n");
    }
    assert!(refusal(qdeck(&files, &["plan", "prod/more/size.yaml", "--folder", "base"])).contains("this is a patch"));
}

#[test]
fn an_encrypted_file_is_neither_edited_nor_applied() {
    let files = [("a.yaml", SEALED)];
    assert!(qdeck(&files, &["validate", "a.yaml"]).status.success());
    assert!(refusal(qdeck(&files, &["set", "a.yaml", "metadata.name", "\"b\""])).contains("encrypted with SOPS"));
    assert!(refusal(qdeck(&files, &["plan", "a.yaml", "--folder", "."])).contains("sops decrypt"));
}

#[test]
fn settings_and_flags_exclude_silence_and_define() {
    let definition = br#"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: cs.a.b},
        spec: {group: a.b, names: {kind: C, plural: cs}, scope: Namespaced, versions: [{name: v1, served: true, storage: true,
        schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}]}}"#;
    let mut files = vec![
        (".crds/c.yaml", &definition[..]),
        ("c.yaml", b"{apiVersion: a.b/v1, kind: C, metadata: {name: c}, size: big}"),
        ("old/a.yaml", b"\t:"),
        ("typo.yaml", TYPO),
    ];
    let flagged =
        printed(&files, &["validate", ".", "--exclude", "old", "--silence", "schema.unknown-field", "--crds", ".crds"]);
    assert!(flagged.starts_with("./c.yaml:1:52: error: `size` must be a whole number"), "{flagged}");
    assert!(flagged.ends_with("1 excluded file; 1 silenced finding\n2 documents: 1 error, 0 warnings\n"), "{flagged}");

    files.push((
        ".quarterdeck.yaml",
        b"exclude: [old]\nsilence: [schema.unknown-field]\ncrds: [{folder: .crds}, {context: prod}]",
    ));
    let output = qdeck(&files, &["validate", "."]);
    assert_eq!(String::from_utf8(output.stdout).unwrap(), flagged);
    assert!(String::from_utf8(output.stderr).unwrap().contains("only with --allow-contexts"));

    files[4].1 = b"silence: [schema.typ]";
    assert!(refusal(qdeck(&files, &["validate", "."])).contains("Did you mean `schema.type`?"));
}

#[test]
fn annotations_and_sarif_escape_what_the_files_say() {
    let files = [("a, b%.yaml", TYPO)];
    let annotation =
        "::error file=a%2C b%25.yaml,line=5,col=3,title=schema.unknown-field::There is no field `{a}%25` in";
    assert!(printed(&files, &["validate", ".", "--format", "github"]).starts_with(annotation));

    let log: Value = serde_json::from_str(&printed(&files, &["validate", ".", "--format", "sarif"])).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let place = json!({"artifactLocation": {"uri": "a%2C%20b%25.yaml"}, "region": {"startLine": 5, "startColumn": 3}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
    assert!(result["message"]["text"].as_str().unwrap().starts_with("There is no field `{{a}}%`"));
}

#[test]
fn a_release_of_kubernetes_adds_what_it_removes_and_deprecates() {
    let class =
        b"apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: a}\nprovisioner: kubernetes.io/rbd\n";
    let run = |release| qdeck(&[("a.yaml", class)], &["validate", "a.yaml", "--json", "--kubernetes-version", release]);
    let found = |release| {
        let output = run(release);
        let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        json!([rows.iter().map(|row| json!([row["line"], row["rule"]])).collect::<Value>(), output.status.code()])
    };
    assert_eq!(found("1.27"), json!([[], 0]));
    assert_eq!(found("v1.30.4-eks-a737599"), json!([[[4, "manifest.deprecated"]], 0]));
    assert_eq!(found("1.31"), json!([[[4, "manifest.removed"]], 1]));
    assert!(refusal(run("1.99")).contains("and not 1.99"));
    assert!(refusal(run("latest")).contains("such as 1.34"));
}
