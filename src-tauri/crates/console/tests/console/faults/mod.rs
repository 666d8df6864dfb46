//! After each fault the table equals the server again, and meanwhile old rows never pass for current ones.

mod deletes;
mod idle;
mod printed;
pub mod proxy;
mod queries;
mod rights;
mod secrets;
mod table;

use std::sync::LazyLock;
use std::time::Duration;

use qd_connect::{ErrorCode, Mode, Timing};
use qd_console::connection::ConnectionState;
use qd_console::{Config, Console};
use qd_lab::{Lab, Options};
use qd_model::Availability;
use qd_model::step::{Operation, Step};
use serde_json::{Value, json};

use proxy::{Fault, Proxy};
use table::{Connected, eventually, kubeconfig};

pub static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::start(Options::bare()).unwrap());

fn kubectl(lab: &Lab, line: &str) -> String {
    lab.kubectl(&line.split(' ').collect::<Vec<_>>()).unwrap()
}

fn map(namespace: &str, name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": namespace, "name": name}, "data": {"of": name}})
}

fn seed(lab: &Lab, namespace: &str) {
    let own = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}});
    lab.create(&[own, map(namespace, "doomed"), map(namespace, "kept")]).unwrap();
}

fn change(lab: &Lab, namespace: &str) {
    kubectl(lab, &format!("delete configmap doomed -n {namespace}"));
    lab.create(&[map(namespace, "new")]).unwrap();
}

async fn proxied(namespace: &str) -> (std::sync::Arc<Proxy>, Connected) {
    seed(&LAB, namespace);
    let proxy = Proxy::before(&LAB).await;
    let connected = Connected::through(&proxy).await;
    (proxy, connected)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_api_server_is_killed_and_restarted() {
    let lab = Lab::start(Options::bare()).unwrap();
    seed(&lab, "restart");
    let connected = Connected::to(&lab, json!({"token": lab.admin_token()})).await;
    let mut table = connected.table("ConfigMap", "restart");
    table.equals_the_server(&lab).await;
    lab.kill_api_server();
    table.goes_stale(&lab.server()).await;
    eventually("error", async || connected.session.status().error.is_some()).await;
    lab.restart_api_server().unwrap();
    change(&lab, "restart");
    table.equals_the_server(&lab).await;
}

#[test]
fn the_usual_timeouts_notice_any_silence_within_thirty_seconds() {
    let Timing { quiet, answer, watch, .. } = Timing::default();
    assert!(quiet.max(watch) + answer < Duration::from_secs(30));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_connection_goes_silent_without_closing() {
    let (proxy, connected) = proxied("silent").await;
    let mut table = connected.table("ConfigMap", "silent");
    table.equals_the_server(&LAB).await;
    proxy.inject("", Fault::Silence);
    change(&LAB, "silent");
    table.goes_stale("does not answer").await;
    eventually("error", async || connected.session.status().error.is_some()).await;
    proxy.heal();
    table.equals_the_server(&LAB).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn one_watch_goes_silent_while_the_server_answers() {
    let (proxy, connected) = proxied("muted").await;
    let mut table = connected.table("ConfigMap", "muted");
    table.equals_the_server(&LAB).await;
    proxy.inject("configmaps?watch", Fault::Silence);
    change(&LAB, "muted");
    table.goes_stale("does not answer").await;
    proxy.heal();
    table.equals_the_server(&LAB).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_server_forgets_our_position_and_objects_were_deleted_meanwhile() {
    let (proxy, connected) = proxied("gone").await;
    let mut table = connected.table("ConfigMap", "gone");
    table.equals_the_server(&LAB).await;
    proxy.inject("configmaps?watch", Fault::Silence);
    change(&LAB, "gone");
    proxy.inject("configmaps?watch", Fault::Gone);
    table.equals_the_server(&LAB).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_is_revoked_and_then_rotated() {
    seed(&LAB, "rotated");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("token");
    kubectl(&LAB, "create serviceaccount rotated");
    kubectl(&LAB, "create clusterrolebinding rotated --clusterrole=cluster-admin --serviceaccount=default:rotated");
    std::fs::write(&file, kubectl(&LAB, "create token rotated")).unwrap();
    let connected = Connected::to(&LAB, json!({"tokenFile": file})).await;
    let mut table = connected.table("ConfigMap", "rotated");
    table.equals_the_server(&LAB).await;

    kubectl(&LAB, "delete serviceaccount rotated");
    table.goes_stale("Sign in again").await;
    change(&LAB, "rotated");
    kubectl(&LAB, "create serviceaccount rotated");
    std::fs::write(&file, kubectl(&LAB, "create token rotated")).unwrap();
    table.equals_the_server(&LAB).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn one_kind_is_forbidden_and_another_may_only_be_listed() {
    seed(&LAB, "denied");
    kubectl(&LAB, "create secret generic hidden -n denied");
    let grant = |kind: &str, verbs: &str| {
        kubectl(&LAB, &format!("create clusterrole {kind} --resource={kind} --verb={verbs}"));
        kubectl(&LAB, &format!("create clusterrolebinding {kind} --clusterrole={kind} --user=reader"));
    };
    grant("configmaps", "list");
    grant("secrets", "list,watch");
    let connected = Connected::to(&LAB, json!({"token": LAB.admin_token(), "as": "reader"})).await;
    let (mut maps, mut secrets) = (connected.table("ConfigMap", "denied"), connected.table("Secret", "denied"));
    maps.equals_the_server(&LAB).await;
    secrets.equals_the_server(&LAB).await;

    kubectl(&LAB, "delete clusterrolebinding secrets");
    assert_eq!(secrets.until(|view| view.freshness.availability == Availability::Forbidden).await.rows, []);
    change(&LAB, "denied");
    maps.equals_the_server(&LAB).await;
    kubectl(&LAB, "create clusterrolebinding secrets --clusterrole=secrets --user=reader");
    secrets.equals_the_server(&LAB).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_busy_server_is_left_alone_for_as_long_as_it_asks() {
    let (proxy, connected) = proxied("busy").await;
    let mut table = connected.table("ConfigMap", "busy");
    table.equals_the_server(&LAB).await;
    proxy.inject("configmaps", Fault::Throttle(3));
    table.goes_stale("Too many requests").await;
    let refused = proxy.arrivals("configmaps").len() - 1;
    eventually("another try", async || proxy.arrivals("configmaps").len() > refused + 1).await;
    proxy.heal();
    change(&LAB, "busy");
    table.equals_the_server(&LAB).await;
    let arrivals = proxy.arrivals("configmaps");
    assert!(arrivals[refused + 1] - arrivals[refused] >= Duration::from_secs(3));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_first_watch_that_is_put_off_is_tried_again_before_the_list_goes_stale() {
    let (proxy, connected) = proxied("warming").await;
    proxy.inject("configmaps?watch", Fault::Throttle(1));
    connected.table("ConfigMap", "warming").goes_stale("Too many requests").await;
    assert!(proxy.arrivals("configmaps?watch").len() > 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_broken_aggregated_api_costs_only_its_own_kinds() {
    let service = json!({"namespace": "default", "name": "absent"});
    LAB.create(&[json!({
        "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1.broken.test"},
        "spec": {
            "group": "broken.test", "version": "v1", "service": service, "insecureSkipTLSVerify": true,
            "groupPriorityMinimum": 100, "versionPriority": 100,
        },
    })])
    .unwrap();
    seed(&LAB, "aggregated");
    for discovery in [Fault::None, Fault::OldServer] {
        let proxy = Proxy::before(&LAB).await;
        proxy.inject("", discovery);
        let connected = Connected::through(&proxy).await;
        let noted = async || connected.session.status().notes.iter().any(|it| it.subject == "broken.test/v1");
        eventually("the note", noted).await;
        eventually("the other groups", async || connected.session.served("Deployment.apps").is_some()).await;
        connected.table("ConfigMap", "aggregated").equals_the_server(&LAB).await;
        assert_eq!(proxy.arrivals("GET /apis/apps/v1").is_empty(), discovery == Fault::None);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_definition_is_removed_while_its_table_is_open_and_comes_back() {
    let define = |name: &str| {
        let version =
            json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}});
        LAB.create(&[json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "oars.a.test"},
            "spec": {"group": "a.test", "scope": "Namespaced", "names": {"kind": "Oar", "plural": "oars"}, "versions": [version]},
        })])
        .unwrap();
        let oar = [json!({"apiVersion": "a.test/v1", "kind": "Oar", "metadata": {"name": name}})];
        eventually("the kind", async move || LAB.create(&oar).is_ok())
    };
    let connected = Connected::to(&LAB, json!({"token": LAB.admin_token()})).await;
    let mut table = connected.table("Oar.a.test", "default");
    define("port").await;
    table.equals_the_server(&LAB).await;
    kubectl(&LAB, "delete crd oars.a.test");
    assert_eq!(table.until(|view| view.freshness.availability == Availability::Absent).await.rows, []);
    define("starboard").await;
    table.equals_the_server(&LAB).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_malformed_object_keeps_its_row_and_spoils_no_other() {
    let (proxy, connected) = proxied("malformed").await;
    static TOO_DEEP: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| format!("{}{}", "[".repeat(500), "]".repeat(500)));
    for shape in ["7", "\"\\ud800\"", "1e999", &TOO_DEEP] {
        proxy.inject("configmaps?limit", Fault::Replace("{\"of\":\"doomed\"}", shape));
        Connected::through(&proxy).await.table("ConfigMap", "malformed").equals_the_server(&LAB).await;
    }
    let mut table = connected.table("ConfigMap", "malformed");
    table.equals_the_server(&LAB).await;
    change(&LAB, "malformed");
    table.equals_the_server(&LAB).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_whose_reply_is_lost_is_unknown_and_is_not_sent_again() {
    let (proxy, connected) = proxied("lost").await;
    let mut table = connected.table("ConfigMap", "lost");
    proxy.inject("POST", Fault::LostReply);
    let step = Step::new("test".into(), "ConfigMap".into(), Operation::Create { body: map("lost", "unsure").into() });
    let code = async |mode| connected.session.connection.execute(&step, mode).await.unwrap_err().code;
    assert_eq!(
        (code(Mode::DryRun).await, code(Mode::Apply).await),
        (ErrorCode::Unreachable, ErrorCode::OutcomeUnknown)
    );
    table.until(|view| view.rows.iter().any(|row| row.name == "unsure")).await;
    assert_eq!(proxy.arrivals("POST").len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_connection_that_hangs_holds_up_no_other() {
    let (slow, data) = (Proxy::before(&LAB).await, tempfile::tempdir().unwrap());
    slow.inject("GET /api", Fault::Silence);
    let (_folder, file) = kubeconfig(json!({"server": slow.address}), json!({}));
    let console =
        Console::open(Config { data_dir: data.path().into(), kubeconfigs: vec![file, LAB.kubeconfig().into()] }).await;
    let console = console.unwrap();
    let (hanging, quick) = (
        console.connections.context_named("it").unwrap(),
        console.connections.context_named(qd_lab::ADMIN_CONTEXT).unwrap(),
    );
    let other = async {
        eventually("the slow one to hang", async || !slow.arrivals("GET /api").is_empty()).await;
        console.connections.session(&quick).await.unwrap().snapshot(&["Namespace"]).await
    };
    let snapshot = tokio::select! {
        _ = console.connections.session(&hanging) => panic!("the slow connection was waited for"),
        snapshot = other => snapshot,
    };
    assert!(snapshot.list("Namespace").is_ok());
    let state = |id| console.connections.list().into_iter().find(|view| view.id == id).unwrap().state;
    assert_eq!((state(hanging), state(quick)), (ConnectionState::Connecting, ConnectionState::Live));
}

#[tokio::test(flavor = "multi_thread")]
async fn another_cluster_at_the_same_address_is_never_shown_as_the_old_one() {
    let (proxy, connected) = proxied("replaced").await;
    let mut table = connected.table("ConfigMap", "replaced");
    table.equals_the_server(&LAB).await;
    proxy.switch_to(&crate::changes::LAB);
    table.goes_stale("rebuilt or replaced").await;
    let step =
        Step::new("test".into(), "ConfigMap".into(), Operation::Create { body: map("default", "astray").into() });
    assert_eq!(
        connected.session.connection.execute(&step, Mode::Apply).await.unwrap_err().code,
        ErrorCode::OtherCluster
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn secrets_are_listed_and_followed_without_their_values() {
    let (proxy, connected) = proxied("discreet").await;
    kubectl(&LAB, "create secret generic first -n discreet --from-literal=user=ada --from-literal=word=hunter2");
    let mut table = connected.table("Secret", "discreet");
    table.equals_the_server(&LAB).await;
    kubectl(&LAB, "create secret generic second -n discreet --from-literal=word=hunter2");
    kubectl(&LAB, r#"patch secret second -n discreet --type=merge -p {"metadata":{"managedFields":[{}]}}"#);
    let keys = |view: &qd_console::table::TableView| {
        view.rows.iter().map(|row| row.cells[3].text().to_owned()).collect::<Vec<_>>()
    };
    table.until(|view| keys(view) == ["user, word", "1 key"]).await;
    assert!(proxy.times_relayed("second") > 0 && proxy.times_relayed("aHVudGVyMg==") == 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_schema_is_downloaded_again_only_once_it_has_changed() {
    let (proxy, connected) = proxied("schemas").await;
    let schema = async |kind: &str| connected.session.connection.schema(&kind.into()).await.ok().flatten();
    let (first, downloads) = (schema("Deployment.apps").await.unwrap(), proxy.times_relayed("io.k8s.api.apps.v1"));
    assert!(downloads > 0 && schema("DaemonSet.apps").await.is_some());
    assert_eq!(schema("Deployment.apps").await.unwrap(), first);
    assert_eq!(proxy.times_relayed("io.k8s.api.apps.v1"), downloads);

    let fields = json!({"type": "object", "properties": {"size": {"type": "integer"}}});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": fields}});
    let names = json!({"kind": "Oar", "plural": "oars"});
    LAB.create(&[json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "oars.schemas.test"},
        "spec": {"group": "schemas.test", "scope": "Cluster", "names": names, "versions": [version]},
    })])
    .unwrap();
    let size_is =
        async |sort: &str| schema("Oar.schemas.test").await.is_some_and(|it| it["properties"]["size"]["type"] == sort);
    eventually("the schema", async || size_is("integer").await).await;
    let path = "/spec/versions/0/schema/openAPIV3Schema/properties/size/type";
    let patch = json!([{"op": "replace", "path": path, "value": "string"}]);
    kubectl(&LAB, &format!("patch crd oars.schemas.test --type=json -p {patch}"));
    eventually("the new schema", async || size_is("string").await).await;
}
