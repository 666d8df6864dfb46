//! Documents and checks that FATE's tests share.

use std::path::{Path, PathBuf};

use qd_manifest::Edit;
use qd_model::{Finding, Object, Severity};
use serde_json::{Value, json};

use crate::validate::{self, Context};

/// An Eggroll party whose gateway is on `port`, with a route to each `(id, address, port)`.
pub fn party(id: u32, port: u16, routes: &[(u32, &str, u16)]) -> Value {
    let routes = routes.iter().map(|(id, address, port)| json!({"partyId": id, "partyIp": address, "partyPort": port}));
    json!({
        "name": format!("p{id}"), "namespace": format!("ns{id}"), "chartName": "fate", "chartVersion": "v1.11.2",
        "partyId": id, "modules": ["python", "mysql", "rollsite", "clustermanager", "nodemanager"],
        "computing": "Eggroll", "federation": "Eggroll", "storage": "Eggroll", "persistence": true,
        "rollsite": {"type": "NodePort", "nodePort": port, "partyList": routes.collect::<Vec<_>>()},
        "mysql": {"password": "s3cret"},
    })
}

pub fn resource() -> Value {
    json!({
        "apiVersion": qd_model::fate::API_VERSION, "kind": "FateCluster", "metadata": {"name": "one", "namespace": "ns1"},
        "spec": {"kubefate": {"name": "deployer", "namespace": "system"}, "clusterSpec": {
            "chartName": "fate", "chartVersion": "v1.8.0", "partyId": 1, "persistence": true,
            "modules": ["python", "mysql", "rollsite", "clustermanager", "nodemanager"],
            "nodemanager": {"sessionProcessorsPerNode": 2}, "mysql": {"password": "s3cret"},
        }},
    })
}

pub fn edited(mut document: Value, edits: &[Edit]) -> Value {
    edits.iter().for_each(|edit| edit.apply_to(&mut document).unwrap());
    document
}

/// The document with each path of `changes` set to its value.
pub fn with(document: Value, changes: Value) -> Value {
    let changes = changes.as_object().unwrap().iter();
    edited(document, &changes.map(|(path, value)| Edit::set(path.parse().unwrap(), value.clone())).collect::<Vec<_>>())
}

pub fn objects(documents: &[Value]) -> Vec<Object> {
    documents.iter().map(|document| Object::read(document.clone(), None)).collect()
}

pub fn findings(documents: &[Value]) -> Vec<Finding> {
    validate::objects(&objects(documents), Context::default())
}

/// `document rule path`, without the `fate.` that every rule starts with.
pub fn brief(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|it| format!("{} {} {}", it.document, it.rule.trim_start_matches("fate."), it.path)).collect()
}

pub fn errors(documents: &[Value]) -> Vec<String> {
    let mut found = findings(documents);
    found.retain(|finding| finding.severity == Severity::Error);
    brief(&found)
}

pub(crate) fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "yaml")).collect()
}
