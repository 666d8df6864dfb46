//! Reading and writing a folder of manifests.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use qd_connect::{Connection, ErrorCode, Mode, Options, Outcome, Result, Target};
use qd_kinds::registry;
use qd_manifest::Json;
use qd_model::step::{Body, Operation};
use qd_spec::Area;
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

fn map(name: &str, value: &str) -> String {
    format!("# About {name}\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  a: {value} # why\n")
}

async fn open(path: &Path) -> Arc<dyn Connection> {
    qd_connect::open(&Target::Folder { path: path.into() }, &Options::default()).await.unwrap()
}

async fn folder(files: &[(&str, &str)]) -> (TempDir, Arc<dyn Connection>) {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
        fs::write(root.path().join(name), text).unwrap();
    }
    let connection = open(root.path()).await;
    (root, connection)
}

async fn read(connection: &dyn Connection, key: &str) -> Body {
    connection.get(&"ConfigMap".into(), &key.into()).await.unwrap()
}

fn typed(text: &str) -> Body {
    Body { value: qd_manifest::read_one(text).unwrap(), text: Some(text.to_owned()) }
}

async fn apply(connection: &dyn Connection, operation: Operation) -> Result<Outcome> {
    execute(connection, "ConfigMap", operation, Mode::Apply).await
}

fn notes(connection: &dyn Connection) -> Vec<String> {
    connection.status().borrow().notes.iter().map(|it| format!("{}: {}", it.subject, it.message)).collect()
}

#[tokio::test]
async fn what_cannot_be_read_is_listed_and_the_rest_loads() {
    let list =
        json!({"apiVersion": "v1", "kind": "List", "items": [object("ConfigMap", "shop", "listed")]}).to_string();
    let (_root, connection) = folder(&[
        ("a/b/good.YML", &map("good", "x")),
        ("dump.json", &list),
        ("chart.yaml", "kind: Pod\nmetadata:\n  name: {{ .Values.name }}\n  x: {{ if }}: :\n"),
        ("settings.yaml", "replicas: 3\n"),
        ("values.yaml", "replicas: 3\n"),
        ("notes.txt", &map("text", "x")),
        (".git/hidden.yaml", &map("hidden", "x")),
    ])
    .await;
    assert_eq!(
        Mirror::listed(&*connection, "ConfigMap").await.keys(),
        ["default/good in a/b/good.YML", "shop/listed in dump.json"]
    );
    let [chart, settings] = <[String; 2]>::try_from(notes(&*connection)).unwrap();
    assert!(chart.starts_with("chart.yaml: Skipped: line 3") && chart.contains("Helm"), "{chart}");
    assert!(settings.starts_with("settings.yaml: Skipped"), "{settings}");
}

#[tokio::test]
async fn changes_on_disk_are_followed_even_when_the_folder_is_replaced() {
    let (root, connection) = folder(&[("one.yaml", &map("one", "x"))]).await;
    let mut maps = Mirror::listed(&*connection, "ConfigMap").await;
    fs::write(root.path().join("one.yaml"), map("one", "edited")).unwrap();
    maps.until(|maps| maps.objects.get("default/one in one.yaml").is_some_and(|one| one.text("data.a") == "edited"))
        .await;
    fs::create_dir(root.path().join("new")).unwrap();
    fs::write(root.path().join("new/two.yaml"), map("two", "x")).unwrap();
    fs::remove_file(root.path().join("one.yaml")).unwrap();
    maps.until(|maps| maps.keys() == ["default/two in new/two.yaml"]).await;

    fs::remove_dir_all(root.path()).unwrap();
    status_once(&*connection, |status| status.error.is_some()).await;
    fs::create_dir(root.path()).unwrap();
    status_once(&*connection, |status| status.error.is_none()).await;
    fs::write(root.path().join("three.yaml"), map("three", "x")).unwrap();
    maps.until(|maps| maps.keys() == ["default/three in three.yaml"]).await;
}

#[tokio::test]
async fn kinds_come_from_the_registry_the_objects_and_the_definitions() {
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: sails.a.test}, \
        spec: {group: a.test, scope: Namespaced, names: {kind: Sail, plural: sails}, versions: [{name: v1, storage: true, \
        schema: {openAPIV3Schema: {type: object}}, additionalPrinterColumns: [{name: Size, jsonPath: .size}]}]}}";
    let sail = "apiVersion: a.test/v1\nkind: Sail\nmetadata: {name: jib}\n";
    let policy = "apiVersion: b.test/v1\nkind: Policy\nmetadata: {name: strict}\n";
    let (_root, connection) = folder(&[("crd.yaml", crd), ("sail.yaml", sail), ("policy.yaml", policy)]).await;
    let status = connection.status().borrow().clone();
    let kind = |word| status.kinds.iter().find(|kind| kind.answers_to(word)).unwrap();
    assert!(kind("deploy").namespaced && kind("policies").namespaced && kind("sails").printer_columns.len() == 1);
    assert!(!status.kinds.iter().any(|kind| matches!(registry::kind(&kind.id).area(), Area::Fleet | Area::Fate)));
    assert_eq!(Mirror::listed(&*connection, "Sail.a.test").await.keys(), ["default/jib in sail.yaml"]);
    assert_eq!(connection.schema(&"Sail.a.test".into()).await.unwrap().unwrap().text("type"), "object");
}

#[tokio::test]
async fn a_repeated_name_is_listed_twice_and_each_edits_its_own_file() {
    let (root, connection) = folder(&[("base.yaml", &map("same", "base")), ("prod.yaml", &map("same", "prod"))]).await;
    let second = "default/same in prod.yaml";
    assert_eq!(Mirror::listed(&*connection, "ConfigMap").await.keys(), ["default/same in base.yaml", second]);
    assert_eq!(
        notes(&*connection),
        ["prod.yaml: The ConfigMap default/same is already in base.yaml. Both are listed."]
    );
    let before = read(&*connection, second).await;
    apply(&*connection, Operation::Update { key: second.into(), before, body: typed(&map("same", "new")) })
        .await
        .unwrap();
    assert_eq!(fs::read_to_string(root.path().join("base.yaml")).unwrap(), map("same", "base"));
    assert_eq!(fs::read_to_string(root.path().join("prod.yaml")).unwrap(), map("same", "new"));
}

#[tokio::test]
async fn an_edit_changes_only_its_own_text_and_keeps_the_encoding() {
    let saved = |second: &str| {
        let text = format!("\u{feff}{}---\n{second}", map("one", "0644")).replace('\n', "\r\n");
        text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join("both.yaml");
    fs::write(&file, saved(&map("two", "x"))).unwrap();
    let connection = open(root.path()).await;

    let before = read(&*connection, "default/two").await;
    let mut value = before.value.clone();
    value["data"]["a"] = "edited".into();
    let edit = Operation::Update { key: "default/two".into(), before, body: value.into() };
    let before = apply(&*connection, edit).await.unwrap().after.unwrap();
    assert_eq!(fs::read(&file).unwrap(), saved(&map("two", "edited")));

    let retyped = map("two", "edited").replace("why", "a better reason");
    apply(&*connection, Operation::Update { key: "default/two".into(), before, body: typed(&retyped) }).await.unwrap();
    assert_eq!(fs::read(&file).unwrap(), saved(&retyped));
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn a_write_is_refused_where_its_object_changed_on_disk() {
    let both = |one, two| format!("{}---\n{}", map("one", one), map("two", two));
    let (root, connection) = folder(&[("both.yaml", &both("x", "x"))]).await;
    let file = root.path().join("both.yaml");
    let (one, two) = (read(&*connection, "default/one").await, read(&*connection, "default/two").await);
    fs::write(&file, both("z", "x")).unwrap();
    let stale = Operation::Update { key: "default/one".into(), before: one.clone(), body: typed(&map("one", "mine")) };
    for operation in [stale, Operation::delete("default/one".into(), one)] {
        assert_eq!(apply(&*connection, operation).await.unwrap_err().code, ErrorCode::Conflict);
    }
    let other = Operation::Update { key: "default/two".into(), before: two, body: typed(&map("two", "mine")) };
    apply(&*connection, other).await.unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), both("z", "mine"));
}

#[tokio::test]
async fn a_new_object_gets_a_new_file_which_goes_with_it() {
    let (root, connection) = folder(&[("configmap-new.yaml", "# Not ours\n")]).await;
    let create = Operation::Create { body: typed(&map("new", "x")) };
    let created = apply(&*connection, create.clone()).await.unwrap();
    let file = root.path().join("configmap-new-2.yaml");
    assert_eq!(fs::read_to_string(&file).unwrap(), map("new", "x"));
    assert_eq!(apply(&*connection, create).await.unwrap_err().code, ErrorCode::Conflict);
    apply(&*connection, Operation::delete(created.key.unwrap(), created.after.unwrap())).await.unwrap();
    assert!(!file.exists());
    assert_eq!(fs::read_to_string(root.path().join("configmap-new.yaml")).unwrap(), "# Not ours\n");
}

#[tokio::test]
async fn one_file_is_a_connection_of_its_own() {
    let (root, _) = folder(&[("one.yaml", &map("one", "x")), ("other.yaml", &map("other", "x"))]).await;
    let file = root.path().join("one.yaml");
    let connection = open(&file).await;
    apply(&*connection, Operation::Create { body: typed(&map("two", "x")) }).await.unwrap();
    assert_eq!(
        Mirror::listed(&*connection, "ConfigMap").await.keys(),
        ["default/one in one.yaml", "default/two in one.yaml"]
    );
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("{}---\n{}", map("one", "x"), map("two", "x")));

    fs::write(&file, "half: [written").unwrap();
    apply(&*connection, Operation::Create { body: typed(&map("three", "x")) }).await.unwrap_err();
    assert_eq!(fs::read_to_string(&file).unwrap(), "half: [written");
}

#[cfg(unix)]
#[tokio::test]
async fn no_write_leaves_the_folder_by_a_name_or_a_link() {
    use std::os::unix::fs::symlink;

    let (root, _) = folder(&[("in/sub/one.yaml", &map("one", "x")), ("out/one.yaml", &map("one", "x"))]).await;
    let (inside, outside) = (root.path().join("in"), root.path().join("out"));
    symlink(&outside, inside.join("shop")).unwrap();
    symlink(outside.join("planted.yaml"), inside.join("configmap-planted.yaml")).unwrap();
    let connection = open(&inside).await;
    assert_eq!(notes(&*connection).iter().filter(|note| note.contains("not followed")).count(), 2);
    for (namespace, name) in [("shop", "linked"), ("../out", "up"), ("", "/../../out/up"), ("", "planted")] {
        create(&*connection, object("ConfigMap", namespace, name), Mode::Apply).await.unwrap();
    }
    let before = read(&*connection, "default/one").await;
    fs::remove_dir_all(inside.join("sub")).unwrap();
    symlink(&outside, inside.join("sub")).unwrap();
    apply(&*connection, Operation::delete("default/one".into(), before)).await.unwrap_err();

    assert_eq!((fs::read_dir(&outside).unwrap().count(), fs::read_dir(root.path()).unwrap().count()), (1, 2));
    assert_eq!(fs::read_to_string(outside.join("one.yaml")).unwrap(), map("one", "x"));
}

#[tokio::test]
async fn a_file_that_stops_parsing_keeps_its_objects_and_marks_them_as_old() {
    let (root, connection) = folder(&[("one.yaml", &map("one", "x"))]).await;
    let mut maps = Mirror::listed(&*connection, "ConfigMap").await;
    fs::write(root.path().join("one.yaml"), map("one", "[half")).unwrap();
    maps.until(|maps| maps.interruption.is_some()).await;
    assert_eq!(maps.keys(), ["default/one in one.yaml"]);
    for connection in [connection.clone(), open(root.path()).await] {
        for key in ["default/one in one.yaml", "default/one"] {
            let refusal = connection.get(&"ConfigMap".into(), &key.into()).await.unwrap_err();
            assert!(
                refusal.code == ErrorCode::Invalid && refusal.message.starts_with("one.yaml cannot be read"),
                "{refusal}"
            );
        }
    }
    fs::write(root.path().join("one.yaml"), map("one", "mended")).unwrap();
    maps.until(|maps| maps.interruption.is_none()).await;
}

#[tokio::test]
async fn a_checkout_lists_its_objects_and_patches_and_nothing_else() {
    let (_root, connection) = folder(&[
        ("base/kustomization.yaml", "{resources: [a.yaml], configMapGenerator: [{name: b, files: [b.yaml]}]}"),
        ("base/a.yaml", &map("a", "base")),
        ("base/b.yaml", &map("data", "x")),
        ("prod/kustomization.yaml", "{resources: [../base], patches: [{path: a.yaml}]}"),
        ("prod/a.yaml", &map("a", "patch")),
        ("chart/Chart.yaml", "{name: a, version: 1.0.0}"),
        ("chart/templates/a.yaml", "{{ if .Values.a }}\nkind: ConfigMap\nmetadata:\n  name: gone\n"),
        ("seed.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: seed-}}"),
    ])
    .await;
    let keys = ["default/a in base/a.yaml", "default/a in prod/a.yaml", "default/seed- in seed.yaml"];
    assert_eq!(Mirror::listed(&*connection, "ConfigMap").await.keys(), keys);
    assert_eq!(notes(&*connection), [""; 0]);
    assert_eq!(read(&*connection, "default/a").await.value.text("data.a"), "base");
    let absent = connection.get(&"ConfigMap".into(), &"default/gone".into()).await.unwrap_err();
    assert_eq!(absent.code, ErrorCode::NotFound);
}

#[tokio::test]
async fn an_encrypted_file_is_not_written() {
    let text = map("a", "ENC[x]") + "sops: {mac: x}\n";
    let (root, connection) = folder(&[("a.yaml", &text)]).await;
    let (key, before) = ("default/a".into(), read(&*connection, "default/a").await);
    let refusal = apply(&*connection, Operation::Update { key, before, body: typed(&map("a", "plain")) }).await;
    assert!(refusal.unwrap_err().message.starts_with("a.yaml is encrypted with SOPS"));
    assert_eq!(fs::read_to_string(root.path().join("a.yaml")).unwrap(), text);
}

#[tokio::test]
async fn the_settings_file_is_followed() {
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: sails.a.test}, \
        spec: {group: a.test, names: {kind: Sail}, versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {}}}]}}";
    let (root, connection) =
        folder(&[("a.yaml", &map("a", "x")), ("old/b.yaml", &map("b", "x")), (".crds/c.yaml", crd)]).await;
    let mut maps = Mirror::listed(&*connection, "ConfigMap").await;
    fs::write(root.path().join(".quarterdeck.yaml"), "exclude: [old]\ncrds: [{folder: .crds}]").unwrap();
    maps.until(|maps| maps.keys() == ["default/a in a.yaml"]).await;
    assert!(connection.schema(&"Sail.a.test".into()).await.unwrap().is_some());

    fs::write(root.path().join(".quarterdeck.yaml"), "exlude: [old]").unwrap();
    status_once(&*connection, |status| status.notes.iter().any(|note| note.message.contains("no setting `exlude`")))
        .await;
}

#[tokio::test]
async fn a_stored_key_without_a_namespace_still_finds_its_custom_object() {
    let (_root, connection) = folder(&[("a.yaml", "{apiVersion: a.test/v1, kind: Sail, metadata: {name: jib}}")]).await;
    let key = connection.locate(&"Sail.a.test".into(), &"jib in a.yaml".into(), None).unwrap();
    assert_eq!(key, "default/jib in a.yaml");
}

/// A `List` of over 2 MiB, which is read in pieces.
fn dump() -> String {
    let item = |number| {
        let filler = format!("{number} ").repeat(4000);
        format!(
            "- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: m{number}\n  data:\n    a: x # why\n    b: {filler}.\n"
        )
    };
    format!("apiVersion: v1\nitems:\n{}kind: List\n", (100..250).map(item).collect::<String>())
}

#[tokio::test]
async fn an_object_deep_in_a_dump_is_read_and_edited_in_place() {
    let (root, connection) = folder(&[("dump.yaml", &format!("\u{feff}{}", dump()))]).await;
    let before = read(&*connection, "default/m240").await;
    let text = before.text.clone().unwrap();
    assert_eq!(text, qd_manifest::extract(&dump(), 140).unwrap());

    let (key, body) = ("default/m240 in dump.yaml".into(), typed(&text.replace("a: x", "a: z")));
    apply(&*connection, Operation::Update { key, before, body }).await.unwrap();
    let expected = dump().replace("m240\n  data:\n    a: x", "m240\n  data:\n    a: z");
    assert!(fs::read_to_string(root.path().join("dump.yaml")).unwrap() == format!("\u{feff}{expected}"));
    assert_eq!(read(&*connection, "default/m240").await.value.text("data.a"), "z");
}

#[tokio::test]
async fn a_mistake_deep_in_a_dump_is_put_on_its_line() {
    let (root, connection) = folder(&[("dump.yaml", &dump())]).await;
    let broken = dump().replace("name: m240\n", "name: m240\n    name: again\n");
    fs::write(root.path().join("dump.yaml"), broken).unwrap();
    connection.catch_up().await.unwrap();
    assert!(notes(&*connection)[0].to_lowercase().contains("line 987"), "{:?}", notes(&*connection));
}

#[tokio::test]
async fn the_objects_of_a_file_that_was_cut_short_are_not_sought_in_its_text() {
    let (root, connection) = folder(&[("maps.yaml", &[map("one", "x"), map("two", "x")].join("---\n"))]).await;
    fs::write(root.path().join("maps.yaml"), "a: 'open").unwrap();
    let documents = connection.manifests().await.unwrap().documents;
    assert_eq!(documents.len(), 2);
    assert!(documents.iter().all(|it| it.obstacle.is_some() && it.body.text.is_none()));
}
