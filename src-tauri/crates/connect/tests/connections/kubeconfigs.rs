//! Opening the contexts of a kubeconfig.

use std::path::PathBuf;

use qd_connect::kubernetes::contexts;
use qd_connect::{ErrorCode, Options, Target};
use serde_json::json;

use crate::support::*;

async fn open_among(file: &PathBuf, name: &str, files: &[PathBuf]) -> std::sync::Arc<dyn qd_connect::Connection> {
    let options = Options { kubeconfigs: files.to_vec(), ..Options::default() };
    qd_connect::open(&Target::Context { file: file.into(), name: name.into() }, &options).await.unwrap()
}

#[tokio::test]
async fn null_and_empty_fields_mean_nothing() {
    let blank = json!({"token": LAB.admin_token(), "exec": null, "as": "", "as-groups": null, "client-key-data": ""});
    let kubeconfig = Kubeconfig::new(cluster(json!({"proxy-url": "", "extensions": null})), blank);
    let empty = kubeconfig.beside("empty", "");
    let nulls = kubeconfig
        .beside("nulls", "\u{feff}kind: Config\r\nkind: Config\r\nclusters: null\r\ncontexts:\r\nusers: ~\r\n");
    let files = [empty, nulls, kubeconfig.folder.path().join("missing"), kubeconfig.file.clone()];
    let [listed] = <[_; 1]>::try_from(contexts(&files)).unwrap();
    assert_eq!((listed.cluster.unwrap().server, listed.problem), (LAB.server(), None));
    assert!(is_admin(&*open_among(&kubeconfig.file, "it", &files).await).await);
}

#[tokio::test]
async fn a_broken_file_or_context_hides_no_other_and_quotes_no_token() {
    let good = Kubeconfig::new(cluster(json!({})), admin_user());
    let broken = good.beside("broken", "users:\n- name: a\n  user: {token: hunter2\nclusters: [");
    let orphan = good.beside("orphan", "current-context: it\ncontexts: [{name: lost, context: {cluster: gone}}, 7]");
    let files = [broken, orphan, good.file.clone()];
    let listed = contexts(&files);
    assert_eq!(
        listed.iter().map(|it| (&*it.name, it.current)).collect::<Vec<_>>(),
        [("broken", false), ("lost", false), ("it", true)]
    );
    let problem = |index: usize| listed[index].problem.clone().unwrap_or_default();
    assert!(problem(0).contains("at line") && !problem(0).contains("hunter2"), "{}", problem(0));
    assert!(problem(1).contains("\"gone\"") && problem(2).is_empty());
    assert!(is_admin(&*open_among(&good.file, "it", &files).await).await);
}

#[tokio::test]
async fn names_that_repeat_across_files_keep_their_own_credentials() {
    let first = Kubeconfig::new(cluster(json!({})), json!({"token": LAB.admin_token(), "as": "developer"}));
    let second = Kubeconfig::new(cluster(json!({})), admin_user());
    let files = [first.file.clone(), second.file.clone()];
    assert_eq!(contexts(&files).into_iter().map(|listed| listed.file).collect::<Vec<_>>(), files);
    assert!(!is_admin(&*open_among(&first.file, "it", &files).await).await);
    let connection = open_among(&second.file, "it", &files).await;
    assert!(is_admin(&*connection).await);
    assert_eq!(connection.status().borrow().notes[0].subject, "The user it");
}

#[tokio::test]
async fn a_context_borrows_from_the_first_file_that_has_what_it_lacks_with_that_files_paths() {
    let first = Kubeconfig::new(cluster(json!({"certificate-authority": "./ca.pem"})), json!({"tokenFile": "token"}));
    first.beside("ca.pem", &std::fs::read_to_string(LAB.certificate_authority()).unwrap());
    first.beside("token", &(LAB.admin_token() + "\n"));
    let second = Kubeconfig::new(cluster(json!({})), json!({"token": "wrong"}));
    let split = second.beside("split", "contexts: [{name: split, context: {cluster: it, user: it}}]");
    let files = [split.clone(), first.file.clone(), second.file.clone()];
    assert!(is_admin(&*open_among(&split, "split", &files).await).await);
}

#[tokio::test]
async fn a_changed_token_is_picked_up_but_a_changed_server_is_not_followed() {
    let kubeconfig = Kubeconfig::new(cluster(json!({})), admin_user());
    let connection = kubeconfig.open().await.unwrap();
    kubeconfig.rewrite(cluster(json!({})), json!({"token": "expired"}));
    let error = status_once(&*connection, |status| status.error.is_some()).await.error.unwrap();
    assert_eq!(error.code, ErrorCode::SignIn);
    kubeconfig.rewrite(cluster(json!({})), admin_user());
    status_once(&*connection, |status| status.error.is_none()).await;

    kubeconfig.rewrite(cluster(json!({"server": LAB.server() + "/another"})), admin_user());
    let error = status_once(&*connection, |status| status.error.is_some()).await.error.unwrap();
    assert!(error.message.contains("Connect again") && !is_admin(&*connection).await, "{error}");
}
