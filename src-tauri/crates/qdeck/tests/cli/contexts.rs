//! `qdeck get` with several contexts.

use std::net::TcpListener;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::changes::LAB;

/// `east` and `west` read a namespace each of the lab, `expired` has a token that it refuses, and `silent` leads to a
/// listener that never answers.
fn get(line: &str) -> Output {
    let (home, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let context = |name: &str, cluster: &str, user: &str| json!({"name": name, "context": {"cluster": cluster, "user": user, "namespace": name}});
    let kubeconfig = json!({
        "clusters": [
            {"name": "lab", "cluster": {"server": LAB.server(), "certificate-authority": LAB.certificate_authority()}},
            {"name": "silent", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}},
        ],
        "users": [{"name": "admin", "user": {"token": LAB.admin_token()}}, {"name": "old", "user": {"token": "old"}}],
        "contexts": [context("east", "lab", "admin"), context("west", "lab", "admin"), context("expired", "lab", "old"), context("silent", "silent", "")],
    });
    let file = home.path().join("config");
    std::fs::write(&file, kubeconfig.to_string()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_qdeck"));
    command.args(line.split(' ')).env("KUBECONFIG", file).env("XDG_DATA_HOME", home.path()).output().unwrap()
}

fn rows(output: &Output) -> Vec<String> {
    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    rows.iter().map(|row| format!("{} {}", row["context"], row["name"]).replace('"', "")).collect()
}

#[test]
fn each_row_names_its_context_and_one_that_fails_costs_only_its_own_rows() {
    for name in ["east", "west"] {
        LAB.kubectl(&["create", "namespace", name]).unwrap();
        LAB.kubectl(&["create", "configmap", &format!("in-{name}"), "-n", name]).unwrap();
    }
    let both = get("get cm -l in- --context west --context east --context west --json");
    assert_eq!((both.status.code(), rows(&both)), (Some(0), vec!["west in-west".into(), "east in-east".into()]));
    assert!(get("get cm --context west --context east").stdout.starts_with(b"CONTEXT   NAME"));
    assert_eq!(rows(&get("get cm -l in- --context east --json")), ["null in-east"]);

    let partial = get("get cm -l in- --context expired --context east --json");
    assert_eq!((partial.status.code(), rows(&partial)), (Some(2), vec!["east in-east".into()]));
    let errors = String::from_utf8(partial.stderr).unwrap();
    assert!(errors.contains("qdeck: expired: ") && errors.contains("it lacks expired."), "{errors}");
}

#[test]
fn a_silent_or_unknown_context_is_named() {
    let silent = crate::refusal(get("get cm --context silent --context expired --timeout 1"));
    assert!(silent.contains("silent: No whole answer came in 1 second.") && silent.contains("silent and expired"));
    assert!(crate::refusal(get("get cm --context east --context north")).contains("no context named north"));
}

#[test]
fn history_gives_programs_the_kubeconfigs_name_and_not_the_short_one() {
    let (home, name) = (tempfile::tempdir().unwrap(), "arn:aws:eks:eu-west-1:111122223333:cluster/shop");
    let kubeconfig = json!({
        "clusters": [{"name": "lab", "cluster": {"server": LAB.server(), "certificate-authority": LAB.certificate_authority()}}],
        "users": [{"name": "admin", "user": {"token": LAB.admin_token()}}],
        "contexts": [{"name": name, "context": {"cluster": "lab", "user": "admin"}}],
    });
    std::fs::write(home.path().join("config"), kubeconfig.to_string()).unwrap();
    LAB.kubectl(&["create", "configmap", "named-in-history"]).unwrap();
    let run = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_qdeck"));
        command.env("KUBECONFIG", home.path().join("config")).env("XDG_DATA_HOME", home.path());
        command.args(line.split(' ')).output().unwrap()
    };
    assert!(run(&format!("delete cm named-in-history --context {name} --yes")).status.success());
    assert_eq!(serde_json::from_slice::<Value>(&run("history --json").stdout).unwrap()[0]["connection"], name);
}
