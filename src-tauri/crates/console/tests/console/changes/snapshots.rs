//! Saving a live connection as a folder.

use std::fs;

use qd_lab::USER_CONTEXT;
use qd_model::Object;
use qd_scheduler::nodes;

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_snapshot_previews_offline_and_holds_no_secret_value() {
    let desk = Desk::on_lab("snapshot").await;
    LAB.apply(&desk.manifest("v1", "Secret", "login", "stringData: {password: hunter2-hunter2}")).unwrap();
    let parent = tempfile::tempdir().unwrap();
    let saved =
        qd_console::placement::save_snapshot(&desk.console.connections, &desk.connection, parent.path()).await.unwrap();

    let files = fs::read_dir(parent.path().join(&saved.name)).unwrap();
    let all: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(!all.contains("hunter2") && !all.contains("aHVudGVyMi1odW50ZXIy"));
    let offline = desk.console.connections.session(&saved.connection).await.unwrap();
    let secret = offline.connection.get(&"Secret".into(), &"snapshot/login".into()).await.unwrap();
    assert_eq!(secret.value["data"], serde_json::json!({"password": ""}));

    let pod = Object::from_document(qd_manifest::read_one(&desk.pod("new", "app:1")).unwrap()).unwrap();
    let ranking = nodes::preview(&offline.snapshot(nodes::READS).await, &[pod], &mut nodes::AdmitAll).remove(0).first;
    assert!(ranking.nodes.iter().any(|node| node.name == "node-1") && ranking.fitting_count > 0, "{ranking:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_user_may_not_read_is_named_and_a_failure_leaves_nothing() {
    let desk = Desk::on_lab("snapshot-gaps").await;
    let (confined, parent) =
        (desk.console.connections.context_named(USER_CONTEXT).unwrap(), tempfile::tempdir().unwrap());
    let refused =
        qd_console::placement::save_snapshot(&desk.console.connections, &confined, &parent.path().join("missing"))
            .await
            .unwrap_err();
    assert!(refused.message.contains("missing") && fs::read_dir(parent.path()).unwrap().count() == 0);

    let saved =
        qd_console::placement::save_snapshot(&desk.console.connections, &confined, parent.path()).await.unwrap();
    let gaps = fs::read_to_string(parent.path().join(&saved.name).join("GAPS.txt")).unwrap();
    assert!(gaps.lines().any(|line| line.starts_with("Node: ")) && gaps.contains("Pod: Only from team-a."), "{gaps}");
}
