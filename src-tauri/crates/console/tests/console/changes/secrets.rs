//! Changes that hold secrets.

use std::fs;

use qd_connect::Secret;
use qd_console::storage::Keychain;
use qd_model::kubernetes::SECRET;

use super::*;

const PLANTED: [(&str, &str); 2] =
    [("planted-first", "cGxhbnRlZC1maXJzdA=="), ("planted-other", "cGxhbnRlZC1vdGhlcg==")];

fn assert_clean(what: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for secret in PLANTED.iter().flat_map(|(plain, encoded)| [plain, encoded]) {
        assert!(!text.contains(secret), "{secret} is in {what}");
    }
}

fn assert_folder_clean(folder: &Path) {
    for entry in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if entry.is_dir() {
            assert_folder_clean(&entry);
        } else {
            assert_clean(&entry.to_string_lossy(), &fs::read(&entry).unwrap());
        }
    }
}

#[tokio::test]
async fn with_no_keychain_secrets_reach_no_file_review_or_error_and_last_for_the_run() {
    let desk = Desk::on_lab("planted").await;
    qd_console::logging::start(desk.data.path()).unwrap();
    let [(first, first_encoded), (other, other_encoded)] = PLANTED;
    desk.console.vault.set_credential(&"service".into(), Secret::new(other)).await.unwrap();
    let clean = |review: Review| {
        assert_clean("a review", format!("{review:?}").as_bytes());
        review
    };
    // kubectl keeps a copy of the values in an annotation.
    LAB.apply(&desk.manifest("v1", "Secret", "db", &format!("stringData: {{word: {first}}}"))).unwrap();
    let base = desk.base(SECRET, "db").await;
    let review = clean(desk.edit(&base, first_encoded, other_encoded).await);
    assert!(review.steps[0].diff.after.contains("(hidden, changed)"));
    let edit = desk.apply(review).await;
    assert_eq!(clean(desk.edit(&base, first_encoded, "eA==").await).steps[0].clashes.len(), 1);
    let refused =
        clean(desk.save(desk.manifest("v1", "Secret", "bad", &format!("data: {{word: {first}}}")), vec![]).await);
    assert!(refused.blocked.is_some());
    assert_clean("history", format!("{:?}", desk.console.history.diff(&edit.id, 0).await.unwrap()).as_bytes());
    let variable = format!("{}    env: [{{name: DB_PASSWORD, value: {other}}}]\n", desk.pod("web", "app:1"));
    desk.create(variable).await;
    let ordinary = desk.create(desk.pod("plain", "app:1")).await;

    let restarted = open(desk.data.path()).await;
    assert!(restarted.vault.notice().await.unwrap().contains("only until you quit"));
    assert!(restarted.changes.propose_undo(&edit.id).await.unwrap_err().message.contains("no keychain"));
    assert!(restarted.history.diff(&ordinary.id, 0).await.unwrap().after.contains("app:1"));
    assert_eq!(restarted.vault.credential(&"service".into()).await.unwrap(), None);
    desk.undo(&edit).await;
    assert_eq!(desk.get("secret/db")["data"]["word"], first_encoded);
    assert!(fs::read_dir(desk.data.path().join("logs")).unwrap().any(|log| log.unwrap().metadata().unwrap().len() > 0));
    assert_folder_clean(desk.data.path());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_gnome_keyring_bodies_are_sealed_and_outlast_the_run() {
    if !crate::rerun::with_keychain() {
        return;
    }
    let home = tempfile::tempdir().unwrap();
    let (data, folder, service) = (tempfile::tempdir().unwrap(), home, ConnectionId::from("service"));
    let config = Config { data_dir: data.path().into(), kubeconfigs: Vec::new() };
    let launch = async || Console::open_with(config.clone(), Keychain::System).await.unwrap();
    let console = launch().await;
    let desk = Desk {
        connection: console.connections.add_folder(folder.path()).await.unwrap(),
        console,
        namespace: "default".into(),
        data,
    };
    assert_eq!(desk.console.vault.notice().await, None);
    desk.console.vault.set_credential(&service, Secret::new(PLANTED[1].0)).await.unwrap();
    desk.create(desk.manifest("v1", "Secret", "db", &format!("stringData: {{word: {}}}", PLANTED[0].0))).await;
    let deletion = desk.apply(desk.act(SECRET, "db", AdminAction::Delete).await).await;
    assert_folder_clean(desk.data.path());

    let desk = Desk { console: launch().await, ..desk };
    desk.undo(&deletion).await;
    assert!(desk.base(SECRET, "db").await.text.contains(PLANTED[0].0));
    assert_eq!(desk.console.vault.credential(&service).await.unwrap(), Some(Secret::new(PLANTED[1].0)));
    let own_entry = || keyring::Entry::new("Quarterdeck", "credential/old").unwrap();
    let stored = tokio::task::spawn_blocking(move || own_entry().set_password("from before"));
    stored.await.unwrap().unwrap();
    let database = rusqlite::Connection::open(desk.data.path().join("quarterdeck.sqlite")).unwrap();
    database.execute("INSERT INTO settings VALUES ('credential/old', 'true')", []).unwrap();
    for _ in ["migrated", "read again"] {
        let (unreadable, old) = (open(desk.data.path()).await, ConnectionId::from("old"));
        assert!(unreadable.vault.credential(&old).await.unwrap_err().message.contains("system keychain"));
        assert_eq!(launch().await.vault.credential(&old).await.unwrap(), Some(Secret::new("from before")));
        assert!(tokio::task::spawn_blocking(move || own_entry().get_password()).await.unwrap().is_err());
    }
    desk.console.vault.forget_credential(&service).await.unwrap();
    assert_eq!(launch().await.vault.credential(&service).await.unwrap(), None);

    let mut sealed = desk.console.vault.seal("an ordinary draft", false).await.unwrap();
    assert!(open(desk.data.path()).await.vault.open(&sealed).await.unwrap_err().message.contains("system keychain"));
    *sealed.last_mut().unwrap() ^= 1;
    assert!(desk.console.vault.open(&sealed).await.unwrap_err().message.contains("damaged"));
}
