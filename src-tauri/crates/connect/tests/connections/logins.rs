//! Signing in to a cluster.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use qd_connect::ErrorCode;
use serde_json::{Value, json};

use crate::support::*;

/// A kubeconfig whose plugin, named by a relative path, counts its runs and prints the file `answer`.
fn with_plugin() -> Kubeconfig {
    let kubeconfig = Kubeconfig::new(Value::Null, Value::Null);
    let script = "#!/bin/sh\ncd \"$HERE\"\necho \"$1 $KUBERNETES_EXEC_INFO\" >>runs\n\
        cat answer 2>/dev/null || { echo hunter2; echo 'Run cloud login' >&2; exit 3; }\n";
    // Copied by another process, since a file that a forking process holds open for writing cannot be run.
    let (source, plugin) = (kubeconfig.beside("source", script), kubeconfig.folder.path().join("plugin"));
    assert!(std::process::Command::new("cp").args([&source, &plugin]).status().unwrap().success());
    fs::set_permissions(plugin, fs::Permissions::from_mode(0o755)).unwrap();
    let exec = json!({
        "apiVersion": "client.authentication.k8s.io/v1", "command": "./plugin", "args": ["get-token"],
        "env": [{"name": "HERE", "value": kubeconfig.folder.path()}], "provideClusterInfo": true,
    });
    kubeconfig.rewrite(cluster(json!({})), json!({"exec": exec}));
    kubeconfig
}

fn answer(kubeconfig: &Kubeconfig, status: Value) {
    let draft = kubeconfig.beside("next", &json!({"kind": "ExecCredential", "status": status}).to_string());
    fs::rename(draft, kubeconfig.folder.path().join("answer")).unwrap();
}

fn runs(kubeconfig: &Kubeconfig) -> Vec<String> {
    fs::read_to_string(kubeconfig.folder.path().join("runs")).unwrap().lines().map(str::to_owned).collect()
}

/// A real token, which stops working when its account is deleted.
fn account_token(name: &str) -> String {
    LAB.kubectl(&["create", "serviceaccount", name]).unwrap();
    LAB.kubectl(&["create", "token", name]).unwrap()
}

#[tokio::test]
async fn a_missing_plugin_is_named_with_the_path_and_its_hint() {
    let exec = json!({"command": "quarterdeck-absent-plugin", "installHint": "Install the cloud's tools."});
    let refusal = Kubeconfig::new(cluster(json!({})), json!({"exec": exec})).refusal().await;
    assert_eq!(refusal.code, ErrorCode::SignIn);
    for part in ["quarterdeck-absent-plugin", &std::env::var("PATH").unwrap(), "Install the cloud's tools."] {
        assert!(refusal.message.contains(part), "{refusal}");
    }
}

#[tokio::test]
async fn one_login_serves_every_connection_of_its_user() {
    let kubeconfig = with_plugin();
    answer(&kubeconfig, admin_user());
    let (one, other) = tokio::try_join!(kubeconfig.open(), kubeconfig.open()).unwrap();
    assert!(is_admin(&*one).await && is_admin(&*other).await && is_admin(&*kubeconfig.open().await.unwrap()).await);
    let [run] = <[_; 1]>::try_from(runs(&kubeconfig)).unwrap();
    assert!(run.starts_with("get-token ") && run.contains(&LAB.server()) && run.contains("\"interactive\":false"));
}

#[tokio::test]
async fn a_failed_renewal_shows_the_plugins_words_and_waits_for_a_click() {
    let kubeconfig = with_plugin();
    answer(&kubeconfig, json!({"token": account_token("lapsing")}));
    let connection = kubeconfig.open().await.unwrap();
    fs::remove_file(kubeconfig.folder.path().join("answer")).unwrap();
    LAB.kubectl(&["delete", "serviceaccount", "lapsing"]).unwrap();
    let error = status_once(&*connection, |status| status.error.is_some()).await.error.unwrap();
    assert_eq!(error.code, ErrorCode::SignIn);
    assert!(error.message.contains("Run cloud login") && !error.message.contains("hunter2"), "{error}");

    answer(&kubeconfig, admin_user());
    assert!(!is_admin(&*connection).await);
    assert_eq!(runs(&kubeconfig).len(), 2);
    kubeconfig.open().await.unwrap();
    status_once(&*connection, |status| status.error.is_none()).await;
    assert_eq!(runs(&kubeconfig).len(), 3);
}

#[tokio::test]
async fn a_credential_that_never_worked_is_not_fetched_again_unasked() {
    let kubeconfig = with_plugin();
    answer(&kubeconfig, json!({"token": "wrong"}));
    assert_eq!((kubeconfig.refusal().await.code, runs(&kubeconfig).len()), (ErrorCode::SignIn, 1));
    answer(&kubeconfig, admin_user());
    kubeconfig.open().await.unwrap();
}

#[tokio::test]
async fn an_expired_credential_is_renewed_unasked() {
    let kubeconfig = with_plugin();
    let token = account_token("expiring");
    // On a busy machine a credential can lapse before it is read, so it is issued until one is taken.
    for seconds in [2, 10, 60] {
        let end = jiff::Timestamp::now() + std::time::Duration::from_secs(seconds);
        answer(&kubeconfig, json!({"token": token, "expirationTimestamp": end}));
        let connection = kubeconfig.open().await.unwrap();
        if jiff::Timestamp::now().as_second() < end.as_second() {
            answer(&kubeconfig, admin_user());
            tokio::time::sleep(end.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default()).await;
            return assert!(is_admin(&*connection).await);
        }
        let exec = format!("get-token-{seconds}");
        fs::write(&kubeconfig.file, fs::read_to_string(&kubeconfig.file).unwrap().replacen("get-token", &exec, 1))
            .unwrap();
    }
    panic!("no credential lived long enough");
}

#[tokio::test]
async fn an_oidc_login_is_renewed_and_saved_for_kubectl() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let issuer = format!("http://{}", listener.local_addr().unwrap());
    let (described, token) = (json!({"token_endpoint": format!("{issuer}/token")}), account_token("federated"));
    let granted = json!({"id_token": token, "refresh_token": "second"});
    let grant = async move |form: String| {
        Json(if form.contains("refresh_token=first") { granted } else { json!({"error": "invalid_grant"}) })
    };
    let provider =
        Router::new().route("/.well-known/openid-configuration", get(Json(described))).route("/token", post(grant));
    tokio::spawn(axum::serve(listener, provider).into_future());

    let with = |refresh_token: &str| {
        let expired = format!("a.{}.c", BASE64_URL_SAFE_NO_PAD.encode("{\"exp\":1}"));
        let config =
            json!({"idp-issuer-url": issuer, "client-id": "c", "id-token": expired, "refresh-token": refresh_token});
        Kubeconfig::new(cluster(json!({})), json!({"auth-provider": {"name": "oidc", "config": config}}))
    };
    let kubeconfig = with("first");
    kubeconfig.open().await.unwrap();
    let saved = fs::read_to_string(&kubeconfig.file).unwrap();
    assert!(saved.contains("refresh-token: second") && saved.contains(token.trim()), "{saved}");
    let refusal = with("spent").refusal().await;
    assert!(refusal.code == ErrorCode::SignIn && refusal.message.contains("invalid_grant"), "{refusal}");
}
