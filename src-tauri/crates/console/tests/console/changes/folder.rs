//! Changes to a folder.

use std::fs;

use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT};

use super::*;

const FILE: &str = "\
# Settings
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data:
  mode: 'fast'   # for now
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2 # enough
";

async fn desk() -> (Desk, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("app.yaml"), FILE).unwrap();
    (Desk::on_folder(folder.path()).await, folder)
}

fn on_disk(folder: &TempDir) -> String {
    fs::read_to_string(folder.path().join("app.yaml")).unwrap()
}

#[tokio::test]
async fn edits_and_actions_keep_the_text_and_undo_restores_it() {
    let (desk, folder) = desk().await;
    let review = desk.edit(&desk.base(CONFIG_MAP, "app").await, "'fast'   # for now", "'safe' # for good").await;
    assert!(review.steps[0].diff.after.contains("# for good") && notes(&review).is_empty());
    let edit = desk.apply(review).await;
    let scale = desk.apply(desk.act(DEPLOYMENT, "web", AdminAction::Scale { replicas: 5 }).await).await;
    assert_eq!(on_disk(&folder), FILE.replace("'fast'   # for now", "'safe' # for good").replace("2 #", "5 #"));
    desk.undo(&edit).await;
    desk.undo(&scale).await;
    assert_eq!(on_disk(&folder), FILE);
}

#[tokio::test]
async fn a_change_of_comments_alone_is_saved() {
    let (desk, folder) = desk().await;
    desk.apply(desk.edit(&desk.base(CONFIG_MAP, "app").await, "for now", "measured").await).await;
    assert_eq!(on_disk(&folder), FILE.replace("for now", "measured"));
}

#[tokio::test]
async fn a_deleted_document_comes_back_with_its_comments_after_a_restart() {
    let (desk, folder) = desk().await;
    let text = desk.base(CONFIG_MAP, "app").await.text;
    let deletion = desk.apply(desk.act(CONFIG_MAP, "app", AdminAction::Delete).await).await;
    assert!(!on_disk(&folder).contains("ConfigMap"));
    let desk = Desk { console: open(desk.data.path()).await, ..desk };
    assert_eq!(desk.console.history.diff(&deletion.id, 0).await.unwrap().before, text);
    desk.undo(&deletion).await;
    assert_eq!(desk.base(CONFIG_MAP, "app").await.text, text);
}

#[tokio::test]
async fn a_file_that_changed_after_the_review_is_left_alone() {
    let (desk, folder) = desk().await;
    let review = desk.edit(&desk.base(CONFIG_MAP, "app").await, "fast", "safe").await;
    fs::write(folder.path().join("app.yaml"), FILE.replace("fast", "other")).unwrap();
    assert_eq!(desk.attempt(review).await.state, ChangeState::Failed);
    assert_eq!(on_disk(&folder), FILE.replace("fast", "other"));
}

#[tokio::test]
async fn errors_in_the_draft_stop_it_until_the_user_insists() {
    let (desk, folder) = desk().await;
    let review = desk.edit(&desk.base(CONFIG_MAP, "app").await, "\ndata:", "\ndatta:").await;
    assert_eq!(review.blocked.as_deref(), Some("The draft has errors."));
    desk.apply(desk.accept(&review).await).await;
    assert!(on_disk(&folder).contains("datta:"));
}

#[tokio::test]
async fn one_change_edits_and_then_deletes_several_documents_of_a_file() {
    let (desk, folder) = desk().await;
    let both = [desk.reference(CONFIG_MAP, "app"), desk.reference(DEPLOYMENT, "web")];
    let label = AdminAction::Label { key: "tier".into(), value: Some("gold".into()) };
    desk.apply(desk.console.changes.propose_action(&both, &label).await.unwrap()).await;
    assert_eq!(on_disk(&folder).matches("tier: gold").count(), 2);
    desk.apply(desk.console.changes.propose_action(&both, &AdminAction::Delete).await.unwrap()).await;
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn a_label_that_no_cluster_would_take_is_refused() {
    let (desk, _folder) = desk().await;
    let label = AdminAction::Label { key: "two words".into(), value: Some("x".into()) };
    let refused = desk.console.changes.propose_action(&[desk.reference(CONFIG_MAP, "app")], &label).await;
    assert!(refused.unwrap_err().message.contains("two words"));
}
