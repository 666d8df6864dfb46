//! Listing and watching a cluster's objects.

use qd_connect::{Access, ErrorCode, Extent, Mode, Options, Permission, Query};
use qd_lab::{USER_CONTEXT, USER_NAMESPACE};
use qd_manifest::Json;
use qd_model::{Operator, Requirement, Selector};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn the_built_in_kinds_are_served_once_each() {
    let status = admin().await.status().borrow().clone();
    assert!(status.version.as_ref().unwrap().starts_with("v1."));
    assert!(serves(&status, "Deployment.apps") && serves(&status, "Event"));
    assert!(!serves(&status, "Event.events.k8s.io") && !serves(&status, "Binding"));
    let autoscaler = status.kinds.iter().find(|kind| kind.answers_to("hpa")).unwrap();
    assert_eq!(autoscaler.api_version, "autoscaling/v2");
}

#[tokio::test]
async fn a_list_comes_in_pages_and_changes_follow() {
    let connection = admin().await;
    for number in 0..300 {
        let mut range = object("LimitRange", "default", &format!("n{number:03}"));
        range["metadata"]["labels"] = json!({"seen": "no"});
        create(&*connection, range, Mode::Apply).await.unwrap();
    }
    let mut mirror = Mirror::of(&*connection, "LimitRange");
    mirror.until(|mirror| !mirror.objects.is_empty()).await;
    assert!(mirror.objects.len() < 300);
    mirror.until(|mirror| mirror.listed).await;
    assert_eq!((mirror.objects.len(), &mirror.namespaces), (300, &None));
    let first = &mirror.objects["default/n000"];
    assert_eq!((first.text("apiVersion"), first.text("kind")), ("v1", "LimitRange"));

    LAB.kubectl(&["delete", "limitrange", "n000"]).unwrap();
    LAB.kubectl(&["label", "limitrange", "n001", "seen=yes", "--overwrite"]).unwrap();
    mirror.until(|mirror| mirror.objects["default/n001"].text("metadata.labels.seen") == "yes").await;
    assert!(!mirror.objects.contains_key("default/n000"));

    let whole = connection.get(&"LimitRange".into(), &"default/n001".into()).await.unwrap();
    assert!(whole.value.has("metadata.managedFields"));
}

#[tokio::test]
async fn custom_kinds_come_and_go_with_their_columns() {
    let connection = admin().await;
    let version = json!({
        "name": "v1", "served": true, "storage": true,
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {"size": {"type": "integer"}}}},
        "additionalPrinterColumns": [{"name": "Size", "type": "integer", "jsonPath": ".size"}],
    });
    LAB.create(&[json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "sails.example.test"},
        "spec": {"group": "example.test", "scope": "Cluster", "names": {"kind": "Sail", "plural": "sails"}, "versions": [version]},
    })])
    .unwrap();
    status_once(&*connection, |status| serves(status, "Sail.example.test")).await;
    connection.read_columns(&"Sail.example.test".into()).await;
    let has_column = |kind: &qd_model::KindInfo| kind.id == "Sail.example.test" && kind.printer_columns.len() == 1;
    status_once(&*connection, |status| status.kinds.iter().any(has_column)).await;

    let mut mirror = Mirror::listed(&*connection, "Sail.example.test").await;
    let sail = json!({"apiVersion": "example.test/v1", "kind": "Sail", "metadata": {"name": "jib"}, "size": 3});
    create(&*connection, sail, Mode::Apply).await.unwrap();
    mirror.until(|mirror| mirror.keys() == ["jib"]).await;

    let removal = r#"[{"op":"remove","path":"/spec/versions/0/additionalPrinterColumns"}]"#;
    LAB.kubectl(&["patch", "crd", "sails.example.test", "--type=json", "-p", removal]).unwrap();
    status_once(&*connection, |status| !status.kinds.iter().any(has_column)).await;

    LAB.kubectl(&["delete", "crd", "sails.example.test"]).unwrap();
    status_once(&*connection, |status| !serves(status, "Sail.example.test")).await;
    mirror.until(|mirror| mirror.interruption.as_ref().is_some_and(|error| error.code == ErrorCode::NotFound)).await;
}

#[tokio::test]
async fn a_schema_comes_with_what_it_refers_to() {
    let schema = admin().await.schema(&"Deployment.apps".into()).await.unwrap().unwrap();
    let reference = schema.list("properties.spec.allOf")[0].text("$ref");
    assert!(schema.pointer(&reference[1..]).unwrap().has("properties.replicas"));
}

#[tokio::test]
async fn a_confined_user_reads_the_namespaces_open_to_them() {
    LAB.create(&[object("ConfigMap", USER_NAMESPACE, "ours"), object("ConfigMap", "default", "theirs")]).unwrap();
    let connection =
        open_lab(USER_CONTEXT, &Options { namespaces: vec!["default".into()], ..Options::default() }).await;
    let mut maps = Mirror::listed(&*connection, "ConfigMap").await;
    assert_eq!(maps.namespaces, Some(vec![USER_NAMESPACE.to_owned()]));
    assert!(maps.objects.contains_key("team-a/ours") && !maps.objects.contains_key("default/theirs"));
    LAB.create(&[object("ConfigMap", USER_NAMESPACE, "later")]).unwrap();
    maps.until(|maps| maps.objects.contains_key("team-a/later")).await;

    let mut nodes = Mirror::of(&*connection, "Node");
    nodes.until(|nodes| nodes.interruption.is_some()).await;
    assert_eq!((nodes.interruption.unwrap().code, nodes.listed), (ErrorCode::Forbidden, false));
    assert_eq!(connection.status().borrow().error, None);
}

#[tokio::test]
async fn the_server_says_what_is_denied_down_to_names_and_subresources() {
    LAB.kubectl(&["create", "role", "one-map", "--verb=patch", "--resource=configmaps", "--resource-name=mine"])
        .unwrap();
    LAB.kubectl(&["create", "rolebinding", "one-map", "--role=one-map", "--user=developer"]).unwrap();
    let reachable = ["auth", "can-i", "patch", "configmaps/mine", "--as=developer"];
    assert!((0..100).any(|_| LAB.kubectl(&reachable).is_ok()));
    let connection = open_lab(USER_CONTEXT, &Options::default()).await;
    let cases = [
        (Access::Delete, "Pod", None, "team-a", "web", None),
        (Access::Create, "Deployment.apps", None, "", "", None),
        (Access::Update, "ConfigMap", None, "default", "mine", None),
        (Access::Update, "ConfigMap", None, "default", "other", Some("You may not patch configmaps in default")),
        (Access::Create, "Pod", Some("exec"), "default", "web", Some("You may not create pods/exec in default")),
        (Access::Update, "Node", None, "", "n", Some("You may not patch nodes")),
    ];
    for (access, kind, part, namespace, name, expected) in cases {
        let permission = Permission { access, kind: kind.into(), subresource: part.map(str::to_owned) };
        assert_eq!(connection.denial(&permission, namespace, name).await.unwrap().as_deref(), expected);
    }
}

#[tokio::test]
async fn the_server_selects_by_namespace_and_labels_and_an_object_that_leaves_is_deleted() {
    let map = |namespace, name, app| {
        let mut map = object("ConfigMap", namespace, name);
        (map["metadata"]["labels"], map["data"]) = (json!({"picked": app}), json!({"a": "b"}));
        map
    };
    let namespace = object("Namespace", "", "selected");
    LAB.create(&[namespace, map("selected", "a", "web"), map("selected", "b", "db"), map("default", "c", "web")])
        .unwrap();
    let connection = admin().await;
    let query = Query::from("ConfigMap").in_namespace("selected").matching("picked in (web,api)".parse().unwrap());
    let mut whole = Mirror::listed(&*connection, query.clone()).await;
    let mut metadata = Mirror::listed(&*connection, query.with_extent(Extent::Metadata)).await;
    assert_eq!((whole.keys(), metadata.keys(), &whole.namespaces), (vec!["selected/a"], vec!["selected/a"], &None));
    assert!(whole.objects["selected/a"].has("data") && !metadata.objects["selected/a"].has("data"));

    LAB.kubectl(&["label", "configmap", "a", "-n", "selected", "picked=db", "--overwrite"]).unwrap();
    LAB.kubectl(&["label", "configmap", "b", "-n", "selected", "picked=api", "--overwrite"]).unwrap();
    for mirror in [&mut whole, &mut metadata] {
        mirror.until(|mirror| mirror.keys() == ["selected/b"]).await;
    }
    assert!(whole.objects["selected/b"].has("data") && !metadata.objects["selected/b"].has("data"));
}

#[tokio::test]
async fn text_in_a_query_stays_text() {
    let names = [r"a,involvedObject.kind=Role", r"a\", "a!=b&watch=true#c +d", "a"];
    let event = |(number, name)| {
        let mut event = object("Event", "default", &format!("odd-{number}"));
        event["involvedObject"] = json!({"kind": "Role", "namespace": "default", "name": name});
        event
    };
    LAB.create(&names.iter().enumerate().map(event).collect::<Vec<_>>()).unwrap();
    let connection = admin().await;
    for (number, name) in names.iter().enumerate() {
        let query = Query::events_about(&"Role.rbac.authorization.k8s.io".into(), "default", name);
        assert_eq!(Mirror::listed(&*connection, query).await.keys(), [format!("default/odd-{number}")]);
    }

    let odd = Selector(vec![
        Requirement::new("app", Operator::In, ["web,tier"]),
        Requirement::new("a b", Operator::Exists, []),
    ]);
    assert!(connection.served_query(&Query::from("Pod").in_namespace("..").matching(odd)).selects_all());
}

#[tokio::test]
async fn a_confined_user_selects_within_the_namespaces_open_to_them() {
    LAB.create(&[object("ConfigMap", USER_NAMESPACE, "twin"), object("ConfigMap", "default", "twin")]).unwrap();
    let connection = open_lab(USER_CONTEXT, &Options::default()).await;
    let twins = || Query::from("ConfigMap").named("twin");

    let anywhere = Mirror::listed(&*connection, twins()).await;
    assert_eq!((anywhere.keys(), &anywhere.namespaces), (vec!["team-a/twin"], &Some(vec![USER_NAMESPACE.to_owned()])));
    let at_home = Mirror::listed(&*connection, twins().in_namespace(USER_NAMESPACE)).await;
    assert_eq!((at_home.keys(), &at_home.namespaces), (vec!["team-a/twin"], &None));
    let mut elsewhere = Mirror::of(&*connection, twins().in_namespace("default"));
    elsewhere.until(|mirror| mirror.interruption.is_some()).await;
    assert_eq!((elsewhere.interruption.unwrap().code, elsewhere.listed), (ErrorCode::Forbidden, false));
}
