//! Every built-in model, and validation, against the objects that were recorded from Kubernetes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use qd_manifest::Json;
use qd_model::kubernetes::{CRD, DEPLOYMENT, NODE, POD, SECRET, Secret};
use qd_model::{Object, Severity, from_value_strict};
use serde_json::Value;

use super::field_names::BUILT_IN;
use crate::validate::{self, Context};

fn unzipped(file: &Path) -> String {
    let output = Command::new("gzip").arg("-dc").arg(file).output().expect("this test needs gzip");
    assert!(output.status.success(), "{}", file.display());
    String::from_utf8(output.stdout).unwrap()
}

/// The objects of every recorded case, less those that the API server refused.
fn recorded() -> Vec<Value> {
    let folder = crate::reference_material("kubernetes");
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    let texts = files.map(|file| fs::read_to_string(file).unwrap());
    let definitions: Value = serde_json::from_str(&unzipped(&folder.join("public/crds.json.gz"))).unwrap();
    let mut objects = definitions.list("items").to_vec();
    for text in texts.chain([unzipped(&folder.join("public/documents.jsonl.gz"))]) {
        let cases = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        for case in cases.filter(|case| case["expect"]["valid"] != false) {
            objects.extend(case.list("objects").iter().chain(case.get("object")).cloned());
        }
    }
    objects
}

#[test]
#[ignore = "needs Kubernetes' recorded answers in ../shared"]
fn the_built_in_models_keep_every_value_that_they_read() {
    let mut checked = BTreeSet::new();
    for object in recorded().into_iter().filter_map(Object::from_document) {
        if object.kind == SECRET {
            from_value_strict::<Secret>(&object.value).unwrap();
        } else if let Some(model) = BUILT_IN.iter().find(|model| object.kind == model.id) {
            (model.round_trip)(&object);
            checked.insert(model.id);
        }
    }
    assert!([CRD, DEPLOYMENT, NODE, POD].iter().all(|kind| checked.contains(kind)), "{checked:?}");
}
#[test]
#[ignore = "needs Kubernetes' recorded answers in ../shared"]
fn public_documents_get_the_verdict_of_the_api_server() {
    let folder = crate::reference_material("kubernetes/public");
    let definitions: Value = serde_json::from_str(&unzipped(&folder.join("crds.json.gz"))).unwrap();
    let lines = unzipped(&folder.join("documents.jsonl.gz"));
    let cases: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let documents = cases.iter().map(|case| &case["object"]).chain(definitions.list("items"));
    let objects: Vec<_> = documents.map(|document| Object::read(document.clone(), None)).collect();
    let findings = validate::objects(&objects, Context::default());
    let disagreement = |(case, position): (&Value, u32)| {
        let error = findings.iter().find(|it| it.document == position && it.severity == Severity::Error);
        let why = error.map_or(case.text("expect.message"), |error| &error.message);
        (error.is_none() != case.flag("expect.valid")).then(|| format!("{}: {why}", case.text("name")))
    };
    assert_eq!(cases.iter().zip(0..).filter_map(disagreement).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(findings.iter().find(|finding| finding.rule == "schema.unchecked"), None);
    assert!(cases.len() > 500);
}
