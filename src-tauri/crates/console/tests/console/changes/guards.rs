//! What stops a change from being sent.

use qd_console::ErrorCode;
use qd_console::connection::ConnectionSettings;
use qd_model::kubernetes::DEPLOYMENT;

use super::*;

async fn configure(desk: &Desk, read_only: bool, production: bool) {
    let settings = desk.console.connections.profile(&desk.connection).unwrap().settings();
    desk.console
        .connections
        .configure(&desk.connection, ConnectionSettings { read_only, production, ..settings })
        .await
        .unwrap();
}

#[tokio::test]
async fn the_lock_stops_a_change_even_if_it_was_reviewed_before() {
    let desk = Desk::on_lab("locked").await;
    let earlier = desk.save(desk.pod("web", "app:1"), Vec::new()).await;
    configure(&desk, true, false).await;
    let later = desk.save(desk.pod("web", "app:1"), Vec::new()).await;
    assert!(later.blocked.as_ref().unwrap().contains("read-only"));
    for review in [earlier, later] {
        assert_eq!(desk.console.changes.apply(&review.id, &[]).await.unwrap_err().code, ErrorCode::ReadOnly);
    }
    assert_eq!(desk.kubectl("get pods -o name"), "");
}

#[tokio::test]
async fn production_wants_its_name_typed_for_destructive_changes_only() {
    let desk = Desk::on_lab("production").await;
    desk.kubectl("create deployment web --image=app:1");
    configure(&desk, false, true).await;
    assert!(desk.act(DEPLOYMENT, "web", AdminAction::Scale { replicas: 2 }).await.names_to_type.is_empty());
    assert_eq!(desk.act(DEPLOYMENT, "web", AdminAction::Scale { replicas: 0 }).await.names_to_type, [ADMIN_CONTEXT]);

    let deletion = desk.act(DEPLOYMENT, "web", AdminAction::Delete).await;
    assert!(desk.console.changes.apply(&deletion.id, &["web".to_owned()]).await.unwrap_err().message.contains("Type"));
    let change = desk.console.changes.apply(&deletion.id, &[ADMIN_CONTEXT.to_owned()]).await.unwrap();
    assert_eq!(desk.console.history.settled(&change).await.unwrap().state, ChangeState::Applied);
    assert!(
        desk.console.changes.apply(&deletion.id, &[ADMIN_CONTEXT.to_owned()]).await.is_err(),
        "a review applies once"
    );
}
