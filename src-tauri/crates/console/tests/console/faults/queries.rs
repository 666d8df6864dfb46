//! Narrow queries: what the server is asked for, what is shared, and that every connection gives the same answer.

use std::time::Duration;

use qd_connect::{Extent, Options, Query, Target};
use qd_console::connection::Session;
use qd_console::store::Lease;
use qd_console::{Config, Console, detail, find};
use qd_lab::{USER_CONTEXT, USER_NAMESPACE};
use qd_model::kubernetes::{CONFIG_MAP, POD};
use qd_model::{Availability, Count, Operator, Reference, Requirement, Selector};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;

use super::table::{Connected, eventually, kubeconfig};
use super::{LAB, kubectl, map, proxied};

const DEADLINE: Duration = Duration::from_secs(120);

fn labelled(namespace: &str, selector: &str) -> Query {
    Query::from(CONFIG_MAP).in_namespace(namespace).matching(selector.parse().unwrap())
}

/// Waits until the lease's objects of a kind are complete and have these names.
async fn holds(lease: &mut Lease, kind: &str, expected: &[&str]) {
    loop {
        let snapshot = lease.snapshot();
        let names = snapshot.metadata(kind).map(|meta| &*meta.name).collect::<Vec<_>>();
        if names.clone().whole().is_ok_and(|names| names == expected) {
            return;
        }
        assert!(timeout(DEADLINE, lease.changed()).await.is_ok(), "still {names:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_narrow_query_asks_the_server_for_less_and_does_not_pass_for_the_whole_kind() {
    let (proxy, Connected { session, .. }) = &proxied("narrow").await;
    kubectl(&LAB, "label configmap kept -n narrow app=web");
    let mut lease = session.store.lease(&[labelled("narrow", "app=web")]);
    holds(&mut lease, CONFIG_MAP, &["kept"]).await;
    kubectl(&LAB, "label configmap kept -n narrow app-");
    holds(&mut lease, CONFIG_MAP, &[]).await;
    assert!(lease.snapshot().list_covering(CONFIG_MAP, "narrow").is_err());

    let requests = ["/configmaps?", "/narrow/configmaps?", "labelSelector=app%3Dweb", "/configmaps?"];
    // A watch may be renewed between the counts, so each lies between the first and the last.
    assert!(requests.map(|part| proxy.arrivals(part).len()).is_sorted());
    assert_eq!(proxy.times_relayed("doomed"), 0);
    assert_eq!(session.store.freshness(CONFIG_MAP).availability, Availability::Absent);
}

#[tokio::test(flavor = "multi_thread")]
async fn metadata_comes_alone_and_never_as_rows() {
    let (proxy, connected) = proxied("meagre").await;
    let store = &connected.session.store;
    let mut everywhere = store.lease(&[Query::from(CONFIG_MAP).with_extent(Extent::Metadata)]);
    let mut lease = store.lease(&[labelled("meagre", "!absent").named("late").with_extent(Extent::Metadata)]);
    everywhere.loaded().await;
    LAB.create(&[map("meagre", "late")]).unwrap();
    holds(&mut lease, CONFIG_MAP, &["late"]).await;
    assert_eq!((proxy.times_relayed(r#""of":"#), proxy.arrivals("meagre").len()), (0, 0));

    let snapshot = everywhere.snapshot();
    assert_eq!(
        (snapshot.availability(CONFIG_MAP), snapshot.seen(CONFIG_MAP).count()),
        (Availability::Absent, Count::AtLeast(0))
    );
    assert_eq!(store.freshness(CONFIG_MAP).availability, Availability::Absent);

    connected.table(CONFIG_MAP, "meagre").equals_the_server(&LAB).await;
    assert!(proxy.times_relayed(r#""of":"late""#) > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_open_table_serves_narrower_queries_and_their_changes() {
    let (proxy, connected) = proxied("sharing").await;
    kubectl(&LAB, "label configmap kept -n sharing app=web");
    let mut table = connected.table(CONFIG_MAP, "sharing");
    table.equals_the_server(&LAB).await;

    let mut lease = connected.session.store.lease(&[labelled("sharing", "app=web")]);
    assert!(lease.take_changes().1.of(CONFIG_MAP).is_none());
    holds(&mut lease, CONFIG_MAP, &["kept"]).await;
    LAB.create(&[map("sharing", "unrelated")]).unwrap();
    kubectl(&LAB, "annotate configmap kept -n sharing note=edited");
    kubectl(&LAB, "label configmap doomed -n sharing app=web");
    kubectl(&LAB, "label configmap kept -n sharing app-");

    let mut changes = Vec::new();
    eventually("three changes", async || {
        changes.extend_from_slice(lease.take_changes().1.of(CONFIG_MAP).unwrap());
        changes.len() >= 3
    })
    .await;
    let names = changes.iter().map(|it| [&it.old, &it.new].map(|entry| entry.as_ref().map(|entry| &*entry.meta.name)));
    assert_eq!(names.collect::<Vec<_>>(), [[Some("kept"), Some("kept")], [None, Some("doomed")], [Some("kept"), None]]);
    holds(&mut lease, CONFIG_MAP, &["doomed"]).await;
    assert!(proxy.arrivals("sharing").is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_confined_users_table_answers_only_for_the_namespaces_that_it_read() {
    LAB.create(&[map(USER_NAMESPACE, "confined")]).unwrap();
    let target = Target::Context { file: LAB.kubeconfig().into(), name: USER_CONTEXT.into() };
    let session = Session::new("user".into(), qd_connect::open(&target, &Options::default()).await.unwrap());
    let mut table = session.store.lease(&[CONFIG_MAP]);
    table.loaded().await;
    let cases =
        [("", Availability::Partial), (USER_NAMESPACE, Availability::Complete), ("default", Availability::Forbidden)];
    for (namespace, expected) in cases {
        let snapshot = session.snapshot(&[labelled(namespace, "").named("confined")]).await;
        assert_eq!(snapshot.availability(CONFIG_MAP), expected, "in {namespace:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folder_gives_the_same_answers_as_a_cluster() {
    let (_proxy, connected) = proxied("alike").await;
    let object = |kind: &str, name: &str, mut fields: Value| {
        (fields["apiVersion"], fields["kind"]) = ("v1".into(), kind.into());
        fields["metadata"] = json!({"namespace": "alike", "name": name, "labels": {"app": name}});
        fields
    };
    let pod = |name, node| {
        object(POD, name, json!({"spec": {"nodeName": node, "containers": [{"name": "a", "image": "a"}]}}))
    };
    let event = |name, kind| {
        object("Event", name, json!({"involvedObject": {"kind": kind, "namespace": "alike", "name": "web"}}))
    };
    let account = object("ServiceAccount", "default", json!({}));
    // A control plane with controllers may have made it already.
    LAB.create(&[account]).ok();
    let objects = [pod("db", "alike-1"), pod("web", "alike-2"), event("of-pod", POD), event("of-service", "Service")];
    LAB.create(&objects).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("all.yaml"), objects.map(|it| qd_manifest::write(&it)).join("---\n")).unwrap();
    let files = qd_connect::open(&Target::Folder { path: folder.path().into() }, &Options::default()).await.unwrap();
    let files = Session::new("folder".into(), files);

    let pods = || Query::from(POD).in_namespace("alike");
    let inexpressible = Selector(vec![Requirement::new("app", Operator::In, ["web", "not a label"])]);
    let cases: [(Query, &[&str]); 8] = [
        (pods(), &["db", "web"]),
        (pods().named("db").with_extent(Extent::Metadata), &["db"]),
        (pods().matching("app!=db".parse().unwrap()), &["web"]),
        (pods().matching(inexpressible), &["web"]),
        (pods().in_namespace("unused"), &[]),
        (Query::pods_on("alike-1"), &["db"]),
        (Query::pods_on("alike-2").with_extent(Extent::Metadata), &["web"]),
        (Query::events_about(&POD.into(), "alike", "web"), &["of-pod"]),
    ];
    for (query, expected) in cases {
        for session in [&connected.session, &files] {
            holds(&mut session.store.lease(std::slice::from_ref(&query)), &query.kind, expected).await;
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_detail_pane_and_the_namespace_picker_ask_for_little() {
    let (proxy, _) = proxied("pane").await;
    let event = |name: &str| {
        json!({
            "apiVersion": "v1", "kind": "Event", "metadata": {"namespace": "pane", "name": name},
            "involvedObject": {"kind": CONFIG_MAP, "namespace": "pane", "name": name}, "message": format!("News of {name}"),
        })
    };
    LAB.create(&[event("kept"), event("doomed")]).unwrap();
    let ((_folder, file), data) =
        (kubeconfig(json!({"server": proxy.address}), json!({})), tempfile::tempdir().unwrap());
    let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: vec![file] }).await.unwrap();
    let connection = console.connections.context_named("it").unwrap();

    let (sender, mut shown) = watch::channel(String::new());
    let reference = Reference { connection: connection.clone(), kind: CONFIG_MAP.into(), key: "pane/kept".into() };
    let sink = move |view| drop(sender.send_replace(format!("{view:?}")));
    detail::watch(&console.connections, reference, sink).await.unwrap();
    timeout(DEADLINE, shown.wait_for(|view| view.contains("News of kept"))).await.unwrap().unwrap();
    assert_eq!(proxy.times_relayed("News of doomed"), 0);

    let (sender, mut offered) = watch::channel(Vec::new());
    let sink = move |names| drop(sender.send_replace(names));
    find::watch_namespaces(&console.connections, &connection, sink).await.unwrap();
    timeout(DEADLINE, offered.wait_for(|names| names.contains(&"pane".to_owned()))).await.unwrap().unwrap();
    assert!(proxy.times_relayed("PartialObjectMetadataList") > 0 && proxy.times_relayed("NamespaceList") == 0);
}
