//! What is stored from one run to the next: data of format 1, and how long history is kept.

use std::fs;

use qd_console::history::Retention;
use qd_model::kubernetes::CONFIG_MAP;
use serde_json::json;

use super::*;

fn database(data: &Path) -> rusqlite::Connection {
    rusqlite::Connection::open(data.join("quarterdeck.sqlite")).unwrap()
}

/// A copy of the database that format 1 wrote, with its Sample.
fn format_1() -> TempDir {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures/data-0.1.0/quarterdeck");
    let data = tempfile::tempdir().unwrap();
    fs::create_dir_all(data.path().join("sample/shop")).unwrap();
    for file in ["quarterdeck.sqlite", "sample/shop/web.yaml"] {
        fs::copy(fixture.join(file), data.path().join(file)).unwrap();
    }
    data
}

#[tokio::test]
async fn format_1_keeps_every_row_and_its_folder_history_says_that_it_names_no_file() {
    let data = format_1();
    let rows = || {
        let query = "SELECT name || json FROM settings UNION ALL SELECT id || time || title FROM changes
                     UNION ALL SELECT entry || hex(bodies) FROM change_steps UNION ALL SELECT hex(body) FROM drafts";
        database(data.path())
            .prepare(query)
            .unwrap()
            .query_map([], |row| row.get(0))
            .unwrap()
            .collect::<Result<Vec<String>, _>>()
            .unwrap()
    };
    database(data.path()).execute("UPDATE changes SET time = 1", []).unwrap();
    let (before, console) = (rows(), open(data.path()).await);
    assert!(before.iter().all(|row| rows().contains(row)));
    assert_eq!(console.history.retention().await.unwrap(), Retention { days: None });

    let scaling = console.history.list(None, 9).await.unwrap().pop().unwrap();
    let review = console.changes.propose_undo(&scaling.id).await.unwrap();
    assert!(notes(&review).contains("without the identity of its file"));
    assert_eq!((review.steps[0].file.as_deref(), review.blocked), (Some("shop/web.yaml"), None));
}

#[tokio::test]
async fn format_1_gives_its_lock_to_the_cluster_and_its_cluster_history_says_that_it_names_none() {
    let desk = Desk::on_lab("format-1").await;
    let (data, connection) = (format_1(), &desk.connection);
    let before = json!({"value": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app", "namespace": "format-1", "uid": "1"}}, "text": null});
    let operation = json!({"type": "delete", "key": "format-1/app", "before": before});
    let bodies = json!({"step": {"connection": connection, "kind": CONFIG_MAP, "operation": operation, "assigned": []}, "after": null});
    let entry = json!({
        "connection": connection, "connection_name": "lab", "live": true, "kind": CONFIG_MAP, "key": "format-1/app", "uid": "1",
        "label": {"verb": "delete", "title": "Delete ConfigMap app", "namespace": "format-1"},
        "state": "applied", "removes": true, "job": null, "message": null, "refusals": [],
    });
    // The context that was marked has been renamed since.
    let marked = json!({
        "id": "gone", "name": "gone", "target": {"type": "context", "file": LAB.kubeconfig(), "name": "gone"},
        "address": LAB.server(), "colour": "red", "readOnly": false, "production": true, "namespaces": [],
    });
    let stored = database(data.path());
    stored.execute("INSERT INTO changes VALUES ('old', 1, 'Delete ConfigMap app', NULL, NULL)", []).unwrap();
    let step = (&**connection, entry.to_string(), format!("\0{bodies}").into_bytes());
    stored.execute("INSERT INTO change_steps VALUES ('old', 0, ?, ?, ?)", step).unwrap();
    stored.execute("INSERT INTO settings VALUES ('connection/gone', ?)", [marked.to_string()]).unwrap();

    let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: vec![LAB.kubeconfig().into()] })
        .await
        .unwrap();
    let desk = Desk { console, data, ..desk };
    let profile = desk.console.connections.profile(&desk.connection).unwrap();
    assert_eq!((profile.read_only, profile.production), (false, true));
    let review = desk.console.changes.propose_undo(&desk.console.history.find("old").await.unwrap()).await.unwrap();
    assert!(notes(&review).contains("without the identity of its cluster"));
    desk.apply(review).await;
    assert_eq!(desk.get("configmap/app").text("metadata.name"), "app");
}

#[tokio::test]
async fn history_is_kept_for_as_long_as_its_retention_says() {
    let folder = tempfile::tempdir().unwrap();
    let desk = Desk::on_folder(folder.path()).await;
    let old = desk.create(desk.manifest("v1", "ConfigMap", "old", "")).await;
    let undoing = desk.undo(&old).await;
    let recent = desk.create(desk.manifest("v1", "ConfigMap", "recent", "")).await;
    for (change, days) in [(&old, 91), (&undoing, 8)] {
        let age = "UPDATE changes SET time = time - ? * 86400 WHERE id = ?";
        database(desk.data.path()).execute(age, (days, change.id.to_string())).unwrap();
    }
    let console = open(desk.data.path()).await;
    let kept =
        async || console.history.list(None, 9).await.unwrap().into_iter().map(|change| change.id).collect::<Vec<_>>();
    assert_eq!(kept().await, [recent.id.clone(), undoing.id]);
    console.history.set_retention(Retention { days: Some(7) }).await.unwrap();
    assert_eq!(
        (kept().await, open(desk.data.path()).await.history.retention().await.unwrap().days),
        (vec![recent.id], Some(7))
    );
}
