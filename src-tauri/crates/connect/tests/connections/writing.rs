//! Sending steps to a cluster.

use qd_connect::{ErrorCode, Mode, Reason};
use qd_manifest::Json;
use qd_model::KindId;
use qd_model::step::{Body, Operation};
use serde_json::{Value, json};

use crate::support::*;

fn update(key: &str, before: &Body, change: impl FnOnce(&mut Value)) -> Operation {
    let mut value = before.value.clone();
    change(&mut value);
    Operation::Update { key: key.into(), before: before.clone(), body: value.into() }
}

#[tokio::test]
async fn writes_are_conditional_and_dry_runs_leave_no_trace() {
    let (connection, key) = (admin().await, "default/guarded");
    let run = |operation, mode| execute(&*connection, "ConfigMap", operation, mode);
    let read = async || connection.get(&"ConfigMap".into(), &key.into()).await;
    let mut map = object("ConfigMap", "", "guarded");
    map["data"] = json!({"a": "1", "b": "2"});
    assert_eq!(create(&*connection, map.clone(), Mode::DryRun).await.unwrap().key.unwrap(), key);
    assert_eq!(read().await.unwrap_err().code, ErrorCode::NotFound);
    let first = create(&*connection, map.clone(), Mode::Apply).await.unwrap().after.unwrap();
    let taken = create(&*connection, map.clone(), Mode::Apply).await.unwrap_err();
    assert_eq!((taken.code, taken.findings[0].path.to_string()), (ErrorCode::Conflict, "metadata.name".into()));

    let edit = update(key, &first, |map| map["data"] = json!({"b": "3"}));
    let delete = Operation::delete(key.into(), first.clone());
    run(edit.clone(), Mode::DryRun).await.unwrap();
    run(delete.clone(), Mode::DryRun).await.unwrap();
    assert_eq!(read().await.unwrap(), first);
    assert_eq!(run(edit.clone(), Mode::Apply).await.unwrap().after.unwrap().value["data"], json!({"b": "3"}));
    assert_eq!(run(edit.clone(), Mode::Apply).await.unwrap_err().code, ErrorCode::Conflict);

    assert_eq!(run(delete.clone(), Mode::Apply).await.unwrap_err().code, ErrorCode::Conflict);
    run(Operation::delete(key.into(), read().await.unwrap()), Mode::Apply).await.unwrap();
    create(&*connection, map, Mode::Apply).await.unwrap();
    assert_eq!(run(edit, Mode::Apply).await.unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(run(delete, Mode::Apply).await.unwrap_err().code, ErrorCode::Conflict);
    let nameless = Operation::delete("default/".into(), first);
    assert_eq!(run(nameless, Mode::DryRun).await.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn refusals_land_on_their_fields() {
    let connection = admin().await;
    let cases = [
        (json!({"ports": [{"containerPort": 80}, {"containerPort": 70000}]}), "ports[1].containerPort"),
        (json!({"ports": [{"containerPort": 80}, {"containerPort": "http"}]}), "ports[1].containerPort"),
        (json!({"imagePullPolcy": "Always"}), "imagePullPolcy"),
        (json!({"env": [{"name": "A", "value": true}]}), "env[0].value"),
        (json!({"command": "sleep 1"}), "command"),
        (json!({"args": ["sleep", 1]}), "args[1]"),
        (json!({"livenessProbe": {"exec": {"command": "ls"}}}), "livenessProbe.exec.command"),
        (json!({"resources": {"limits": {"memory": "512MB"}}}), "resources.limits.memory"),
        (json!({"resources": {"limits": {"a.test/gpu": "500m"}}}), "resources.limits[\"a.test/gpu\"]"),
    ];
    for (fields, path) in cases {
        let mut pod = pod("refused");
        pod["spec"]["containers"][1].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let error = create(&*connection, pod, Mode::DryRun).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::Invalid);
        assert_eq!(error.findings[0].path.to_string(), format!("spec.containers[1].{path}"), "{error}");
    }
}

#[tokio::test]
async fn a_refused_patch_does_not_quote_the_secret() {
    let connection = admin().await;
    let mut secret = object("Secret", "default", "quoted");
    secret["data"] = json!({"password": "aHVudGVyMg=="});
    let before = create(&*connection, secret, Mode::Apply).await.unwrap().after.unwrap();
    for (field, value, path) in
        [("imutable", json!(true), "imutable"), ("data", json!({"a.b": "hunter2!"}), "data[\"a.b\"]")]
    {
        let edit = update("default/quoted", &before, |secret| secret[field] = value);
        let error = execute(&*connection, "Secret", edit, Mode::DryRun).await.unwrap_err();
        assert_eq!(error.findings[0].path.to_string(), path, "{error}");
        assert!(!["aHVudGVyMg", "hunter2"].iter().any(|secret| format!("{error:?}").contains(secret)), "{error:?}");
    }
}

#[tokio::test]
async fn a_change_to_an_immutable_field_is_told_from_other_refusals() {
    let connection = admin().await;
    let named = |api_version: &str, kind: &str, namespace: &str, fields: Value| {
        let mut value = object(kind, namespace, "settled");
        value["apiVersion"] = api_version.into();
        value.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        value
    };
    let labels = json!({"app": "settled"});
    let template = json!({"metadata": {"labels": labels}, "spec": pod("settled")["spec"]});
    let set = json!({"spec": {"serviceName": "a", "selector": {"matchLabels": labels}, "template": template}});
    let set = named("apps/v1", "StatefulSet", "default", set);
    let role = json!({"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "a"}});
    let binding = named("rbac.authorization.k8s.io/v1", "RoleBinding", "default", role);
    let class = named("storage.k8s.io/v1", "StorageClass", "", json!({"provisioner": "a", "parameters": {"a": "a"}}));
    let priority = named("scheduling.k8s.io/v1", "PriorityClass", "", json!({"value": 1}));
    let map = named("v1", "ConfigMap", "default", json!({"immutable": true, "data": {"a": "a"}}));
    let immutable = Some(Reason::ImmutableField);
    let cases = [
        (pod("settled"), vec![("/spec/restartPolicy", json!("Never"), immutable)]),
        (set, vec![("/spec/serviceName", json!("b"), immutable), ("/spec/replicas", json!(-1), None)]),
        (binding, vec![("/roleRef/name", json!("b"), immutable)]),
        (class, vec![("/provisioner", json!("b"), immutable), ("/parameters/a", json!("b"), immutable)]),
        (priority, vec![("/value", json!(2), immutable)]),
        // The server quotes the whole of an object that it cannot decode, here with the word "immutable" in it.
        (map, vec![("/data/a", json!("b"), immutable), ("/data/a", json!(1), None)]),
    ];
    for (object, edits) in cases {
        let kind = KindId::stated_by(&object).unwrap();
        let created = create(&*connection, object, Mode::Apply).await.unwrap();
        let (key, before) = (created.key.unwrap(), created.after.unwrap());
        for (field, value, reason) in edits {
            let edit = update(&key, &before, |object| *object.pointer_mut(field).unwrap() = value);
            let error = execute(&*connection, &kind, edit, Mode::DryRun).await.unwrap_err();
            assert_eq!(error.reason, reason, "{kind} {field}: {error}");
        }
    }
}

#[tokio::test]
async fn an_address_or_port_in_use_is_told_from_one_out_of_range() {
    let connection = admin().await;
    let service = |name: &str, address: &str, port: u16| {
        let mut service = object("Service", "default", name);
        service["spec"] = json!({"type": "NodePort", "clusterIP": address, "ports": [{"port": 80, "nodePort": port}]});
        service
    };
    create(&*connection, service("holder", "10.96.0.77", 30077), Mode::Apply).await.unwrap();
    let taken = Some(Reason::AlreadyAllocated);
    for (address, port, reason) in [("10.96.0.77", 30078, taken), ("", 30077, taken), ("", 80, None)] {
        let error = create(&*connection, service("rival", address, port), Mode::Apply).await.unwrap_err();
        assert_eq!((error.code, error.reason), (ErrorCode::Invalid, reason), "{error}");
    }
}

#[tokio::test]
async fn warnings_are_passed_on() {
    let mut pod = pod("warned");
    pod["spec"]["containers"][0]["env"] = json!([{"name": "A"}, {"name": "A"}]);
    let warnings = create(&*admin().await, pod, Mode::DryRun).await.unwrap().warnings;
    assert!(warnings[0].starts_with("spec.containers[0].env[1]: hides previous definition of \"A\""), "{warnings:?}");
}

#[tokio::test]
async fn an_eviction_respects_its_budget() {
    let connection = admin().await;
    let mut guarded = pod("evicted");
    guarded["metadata"]["labels"] = json!({"app": "evicted"});
    LAB.create(&[guarded]).unwrap();
    let running = json!({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}});
    LAB.kubectl(&["patch", "pod", "evicted", "--subresource=status", "-p", &running.to_string()]).unwrap();
    LAB.kubectl(&["create", "pdb", "evicted", "--selector=app=evicted", "--min-available=1"]).unwrap();
    let evict = Operation::Action { name: "evict".into(), key: Some("default/evicted".into()), arguments: Value::Null };
    let refused = execute(&*connection, "Pod", evict.clone(), Mode::Apply).await.unwrap_err();
    assert!(refused.code == ErrorCode::TryLater && refused.message.contains("budget evicted"), "{refused}");

    LAB.kubectl(&["delete", "pdb", "evicted"]).unwrap();
    execute(&*connection, "Pod", evict.clone(), Mode::DryRun).await.unwrap();
    assert!(!LAB.get(&["pod", "evicted"]).unwrap().has("metadata.deletionTimestamp"));
    execute(&*connection, "Pod", evict, Mode::Apply).await.unwrap();
    assert!(LAB.get(&["pod", "evicted"]).is_err());
}
