//! `--render`, with the lab's `kubectl` and, where it is installed, Helm.

use std::path::Path;
use std::process::{Command, Output};

use qd_manifest::Json;
use serde_json::Value;

use super::refusal;

const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n  - name: app\n    image: web:1\n";

/// Runs `qdeck` in a new folder that holds these files, with only the programs of `path`.
fn qdeck(files: &[(&str, &str)], path: &Path, line: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files.iter().chain(&[("out/.keep", "")]) {
        let file = folder.path().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, content).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_qdeck"));
    command.args(line.split(' ')).current_dir(folder.path()).env_clear().env("PATH", path);
    command.env("HOME", folder.path()).env("DBUS_SESSION_BUS_ADDRESS", "unix:path=no-bus").output().unwrap()
}

fn with_kubectl(files: &[(&str, &str)], line: &str) -> Output {
    qdeck(files, super::changes::LAB.kubectl_path().parent().unwrap(), line)
}

/// These keys of each row, as one line.
fn lines(output: &Output, keys: &[&str]) -> Vec<String> {
    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    rows.iter().map(|row| keys.iter().map(|key| row.shown(key)).collect::<Vec<_>>().join(" ")).collect()
}

fn overlay(rest: &'static str) -> [(&'static str, &'static str); 3] {
    [
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", POD),
        ("--prod/kustomization.yaml", rest),
    ]
}

#[test]
fn nothing_runs_unasked_and_a_missing_program_is_named() {
    let (files, nowhere) = (overlay("resources: [../base]\n"), Path::new("/nowhere"));
    assert_eq!(qdeck(&files, nowhere, "validate .").status.code(), Some(0));
    assert!(refusal(qdeck(&files, nowhere, "validate . --render")).contains("needs `kustomize` or `kubectl`"));
    let chart = [("Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")];
    assert!(
        refusal(qdeck(&chart, nowhere, "preview nodes . --render")).contains("https://helm.sh/docs/intro/install/")
    );
}

#[test]
fn an_overlay_is_planned_as_it_renders_and_gains_no_annotation() {
    let files = overlay("resources: [../base]\nnamespace: shop\nnamePrefix: prod-\n");
    let plan = with_kubectl(&files, "plan --folder out --render --json -- --prod");
    assert_eq!(lines(&plan, &["action", "namespace", "name"]), ["create shop prod-web"]);
    assert!(!lines(&plan, &["diff"])[0].contains("annotations"));
    let broken = with_kubectl(&overlay("resources: [../gone]\n"), "plan --folder out --render -- --prod");
    assert!(refusal(broken).starts_with("qdeck: --prod: `kubectl kustomize` failed"));
}

#[test]
fn a_mistake_that_only_rendering_shows_is_placed_in_its_source() {
    let found = with_kubectl(&overlay("resources: [../base]\nnamePrefix: Prod_\n"), "validate . --render --json");
    assert_eq!(found.status.code(), Some(1));
    assert_eq!(lines(&found, &["file", "line", "path"]), ["base/web.yaml 3 metadata.name"]);
    assert!(lines(&found, &["message"])[0].ends_with("This is in Pod default/Prod_web, as ./--prod renders it."));
}

#[test]
#[ignore = "needs helm on PATH, which the lab does not install"]
fn a_chart_takes_its_release_and_values_and_its_hooks_are_not_applied() {
    let template = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-{{ .Values.tier }}\n";
    let hook = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}\n";
    let files = [
        ("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
        ("shop/values.yaml", "tier: test\n"),
        ("shop/templates/map.yaml", template),
        ("shop/templates/hook.yaml", hook),
        ("eu,prod.yaml", "tier: prod\n"),
    ];
    let path = std::env::var_os("PATH").unwrap();
    let plan = |rest: &str| {
        let output = qdeck(&files, Path::new(&path), &format!("plan shop --folder out --render --json{rest}"));
        lines(&output, &["namespace", "name"])
    };
    assert_eq!(plan(""), ["default shop-test"]);
    assert_eq!(plan(" --release eu --values eu,prod.yaml -n sales"), ["sales eu-prod"]);
}
