//! Damaged objects, sent to the API server as updates of the ones that it stores.

use http::Method;
use qd_kinds::registry;
use qd_kinds::validate::{self, Context};
use qd_manifest::{Edit, FieldPath, Json, Segment};
use qd_model::{Finding, Object, Severity, catalog};
use qd_spec::schema::{Schema, Schemas};
use rand::rngs::StdRng;
use serde_json::{Value, json};

use crate::damage;
use crate::verdict::{Verdict, collection, depends_on_setup, disagreement, dry_run};

/// Fields that the server or admission fills in. A draft may leave them out, although a bare `PUT` may not.
const ASSIGNED: [&str; 18] = [
    "metadata",
    "matchExpressions",
    "imagePullPolicy",
    "serviceAccountName",
    "nodeName",
    "priorityClassName",
    "imagePullSecrets",
    "resources",
    "hostPort",
    "selector",
    "labels",
    "completions",
    "volumeName",
    "storageClassName",
    "dataSource",
    "dataSourceRef",
    "podCIDR",
    "podCIDRs",
];

/// False for a custom kind, and for an object that would make the lab call another server.
pub fn can_be_stored(seed: &Object) -> bool {
    let calls_out = ["webhooks", "spec.conversion", "spec.service"].iter().any(|keys| seed.value.has(keys));
    catalog::find(&seed.kind).is_some() && !calls_out
}

/// The cases in which we and the server disagree.
pub async fn compare(client: &kube::Client, seeds: &[Object], cases: usize, random: &mut StdRng) -> Vec<String> {
    let mut stored = Vec::new();
    for (number, seed) in seeds.iter().enumerate() {
        stored.push(store(client, seed, &format!("kept-{number}")).await);
    }
    let mut disagreements = Vec::new();
    for (seed, (_, old)) in seeds.iter().zip(&stored) {
        // What the server has added is no change, whichever of the two is the old one.
        let mut written = seed.value.clone();
        written["metadata"]["name"] = old["metadata"]["name"].clone();
        let findings = [check(&written, old, true), check(old, old, true), check(old, &written, false)].concat();
        disagreements.extend(findings.iter().map(|it| format!("{} {}: unchanged, but {it:?}", seed.kind, seed.key)));
    }
    let (mut accepted, mut immutable) = (0, 0);
    for (seed, (url, old)) in seeds.iter().zip(&stored).cycle().take(cases) {
        let (mut value, schema) = (old.clone(), registry::schema(seed, &Schemas::new()).unwrap());
        let edits = damage::apply(&mut value, Schema::new(&schema), 1, random);
        let findings = check(&value, old, true);
        if value["metadata"] != old["metadata"] || depends_on_setup(&findings) {
            continue;
        }
        let verdict = dry_run(client, Method::PUT, url, &value).await;
        accepted += usize::from(matches!(verdict, Verdict::Accepted(_)));
        immutable += usize::from(findings.iter().any(|finding| finding.rule == "kubernetes.immutable"));
        let is_excused = findings.iter().all(|finding| finding.severity != Severity::Error)
            && edits.iter().any(|it| is_left_to_server(it, old));
        if let Some(why) = disagreement(&findings, &verdict, &damage::paths_of(&edits)).filter(|_| !is_excused) {
            let edits = serde_json::to_string(&edits).unwrap();
            disagreements.push(format!("{} {} as an update: {why}\n    after {edits}", seed.kind, seed.key));
        }
    }
    println!("The server accepted {accepted} updates, and {immutable} changed what is immutable.");
    assert!(accepted > cases / 20 && immutable > cases / 20, "{accepted} accepted, {immutable} immutable");
    disagreements
}

fn check(new: &Value, old: &Value, is_live: bool) -> Vec<Finding> {
    validate::updates(&[Object::read(new.clone(), None)], &[Some(old.clone())], is_live, Context::default())
}

/// Creates the seed in a namespace of its own, where no quota or limit range touches it. Gives its URL and content.
async fn store(client: &kube::Client, seed: &Object, namespace: &str) -> (String, Value) {
    let send = async |method: Method, url: &str, body: &Value| -> Value {
        let request = http::Request::builder().method(method).uri(url).header("content-type", "application/json");
        client.request(request.body(body.to_string().into_bytes()).unwrap()).await.unwrap()
    };
    let info = catalog::find(&seed.kind).unwrap().info();
    if info.namespaced {
        send(Method::POST, "/api/v1/namespaces", &json!({"metadata": {"name": namespace}})).await;
    }
    let collection = collection(&seed.value, &info, namespace);
    let mut stored = send(Method::POST, &collection, &seed.value).await;
    let url = format!("{collection}/{}", stored.text("metadata.name"));
    if seed.value.has("status") {
        stored["status"] = seed.value["status"].clone();
        stored = send(Method::PUT, &format!("{url}/status"), &stored).await;
    }
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(120);
    let is_established = |it: &Value| it.text("type") == "Established" && it.text("status") == "True";
    while seed.kind.name() == "CustomResourceDefinition" && !stored.list("status.conditions").iter().any(is_established)
    {
        assert!(std::time::Instant::now() < deadline, "{} is not established", seed.key);
        stored = send(Method::GET, &url, &Value::Null).await;
    }
    stored["metadata"].as_object_mut().unwrap().remove("managedFields");
    (url, stored)
}

/// Whether the edit is of a sort that our rules leave to the dry run: it drops a value that the server may have
/// assigned, or goes between nothing and a value that is only zeros.
fn is_left_to_server(edit: &Edit, old: &Value) -> bool {
    fn is_zero(value: &Value) -> bool {
        match value {
            Value::Object(fields) => fields.values().all(is_zero),
            Value::Array(items) => items.is_empty(),
            _ => value.is_null() || value == "" || value == false || value == 0,
        }
    }
    let mut new = old.clone();
    edit.apply_to(&mut new).unwrap();
    let is_assigned = |segment: &Segment| matches!(segment, Segment::Key(key) if ASSIGNED.contains(&key.as_str()));
    let is_blank = |path: &FieldPath, object| path.get(object).is_none_or(is_zero);
    let changes = Edit::between(old, &new);
    let mut dropped = changes.iter().map(Edit::path).filter(|path| is_blank(path, &new));
    dropped.clone().filter(|path| is_blank(path, old)).count() == changes.len()
        || dropped.any(|path| path.segments().iter().rev().take(3).any(is_assigned))
}
