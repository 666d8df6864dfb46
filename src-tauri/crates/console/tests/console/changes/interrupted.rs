//! Writes that fail, and processes that die in the middle of one.

use std::fs;

use qd_model::kubernetes::CONFIG_MAP;
use qd_spec::plan::StepState;

use super::*;
use crate::rerun;

fn maps(desk: &Desk, names: &[&str]) -> String {
    let each = names.iter().map(|name| desk.manifest("v1", "ConfigMap", name, "data: {mode: fast}"));
    each.collect::<Vec<_>>().join("---\n")
}

/// Makes the database refuse the writes that `trigger` describes, or with none take them all again.
fn refuse(desk: &Desk, trigger: Option<&str>) {
    let fault = |on| format!("CREATE TRIGGER full BEFORE {on} BEGIN SELECT RAISE(FAIL, 'disk is full'); END");
    let database = rusqlite::Connection::open(desk.data.path().join("quarterdeck.sqlite")).unwrap();
    database.execute_batch(&trigger.map_or("DROP TRIGGER full".to_owned(), fault)).unwrap();
}

fn states(change: &ChangeSummary) -> Vec<StepState> {
    change.steps.iter().map(|step| step.state).collect()
}

#[tokio::test]
async fn a_change_that_cannot_be_journalled_is_not_sent_and_can_be_tried_again() {
    let desk = Desk::on_lab("unjournalled").await;
    let review = desk.save(maps(&desk, &["one"]), Vec::new()).await;
    refuse(&desk, Some("INSERT ON change_steps"));
    let refusal = desk.console.changes.apply(&review.id, &[]).await.unwrap_err().message;
    assert!(refusal.contains("Nothing was sent") && refusal.contains("disk is full"), "{refusal}");
    assert_eq!(desk.kubectl("get configmap one --ignore-not-found"), "");
    assert_eq!(desk.console.history.list(None, 9).await.unwrap(), []);
    refuse(&desk, None);
    desk.apply(review).await;
    assert_eq!(desk.get("configmap/one")["data"]["mode"], "fast");
}

#[tokio::test]
async fn a_journal_that_fails_midway_stops_the_change_and_tells_what_happened() {
    let desk = Desk::on_lab("half-journalled").await;
    let review = desk.save(maps(&desk, &["one", "two"]), Vec::new()).await;
    refuse(&desk, Some("UPDATE ON change_steps WHEN new.position > 0 OR new.entry ->> 'state' = 'applied'"));
    let change = desk.attempt(review).await;
    assert_eq!(states(&change), [StepState::Applied, StepState::Failed]);
    assert!(change.steps[1].message.as_ref().unwrap().contains("disk is full"));
    assert_eq!(desk.kubectl("get configmap one two --ignore-not-found -o name").trim(), "configmap/one");
    assert_eq!(
        states(&open(desk.data.path()).await.history.get(&change.id).await.unwrap()),
        [StepState::Unknown, StepState::Pending]
    );

    refuse(&desk, None);
    let rest = desk.apply(desk.console.changes.propose_continue(&change.id).await.unwrap()).await;
    desk.undo(&rest).await;
    assert_eq!(desk.kubectl("get configmap one two --ignore-not-found"), "");
}

/// Edits a file that is larger than the process may write. Returns the second run's end, and the home that it left.
async fn edit_past_the_size_limit(signal: &str) -> Option<(std::process::Output, TempDir)> {
    if let Some(home) = rerun::home() {
        let console = open(&home.join("data")).await;
        let (connection, data) =
            (console.connections.add_folder(&home.join("files")).await.unwrap(), tempfile::tempdir().unwrap());
        let desk = Desk { connection, console, namespace: "default".into(), data };
        desk.attempt(desk.edit(&desk.base(CONFIG_MAP, "app").await, "fast", "safe").await).await;
        return None;
    }
    let home = tempfile::tempdir().unwrap();
    let (folder, map) = (home.path().join("files"), "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\ndata:");
    let (small, large) = (map.replace("NAME", "app"), map.replace("NAME", "large"));
    let text = format!("{small} {{mode: fast}}\n---\n{large} {{filler: {}}}\n", "x".repeat(600_000));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("app.yaml"), &text).unwrap();
    let script = format!("trap '{signal}' XFSZ; ulimit -c 0; ulimit -f 500; exec \"$@\"");
    let end = rerun::under(&["sh", "-c", &script], home.path());
    assert!(fs::read_to_string(folder.join("app.yaml")).unwrap() == text, "the file was changed");
    Some((end, home))
}

#[tokio::test]
async fn a_file_that_cannot_be_written_whole_is_left_as_it_was() {
    let Some((end, home)) = edit_past_the_size_limit("").await else { return };
    rerun::assert_passed(&end);
    let change = open(&home.path().join("data")).await.history.list(None, 9).await.unwrap().remove(0);
    assert_eq!(change.state, ChangeState::Failed);
    assert!(change.steps[0].message.as_ref().unwrap().contains("app.yaml cannot be written: File too large"));
    assert_eq!(fs::read_dir(home.path().join("files")).unwrap().count(), 1);
}

#[tokio::test]
async fn a_process_killed_while_it_writes_a_file_leaves_it_whole_and_the_change_can_go_on() {
    let Some((end, home)) = edit_past_the_size_limit("-").await else { return };
    assert_eq!(end.status.code(), None, "{end:?}");
    let console = open(&home.path().join("data")).await;
    let change = console.history.list(None, 9).await.unwrap().remove(0);
    assert_eq!(change.state, ChangeState::Unknown);
    let review = console.changes.propose_continue(&change.id).await.unwrap();
    console.history.settled(&console.changes.apply(&review.id, &[]).await.unwrap()).await.unwrap();
    assert!(fs::read_to_string(home.path().join("files/app.yaml")).unwrap().contains("{mode: safe}"));
}
