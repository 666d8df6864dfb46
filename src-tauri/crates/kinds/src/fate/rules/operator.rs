//! Rules about the operator's three resources.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::fate::is_stated;
use qd_model::{Finding, Object, Report};
use qd_spec::RuleContext;
use serde_json::Value;

use super::environment::may_be_at_least;
use super::fields::ingress_host;
use super::ids::*;
use crate::fate::chart::V1_6;
use crate::fate::cluster::{ClusterSpec, Slot, whole};
use crate::fate::shape;
use crate::kubernetes;

pub(super) fn check_cluster(party: &ClusterSpec, report: &mut Report) {
    let needed = ["kubefate.name", "kubefate.namespace", "clusterSpec.nodemanager.sessionProcessorsPerNode"];
    required(party.document(), &needed, report);
    if party.is_beyond_operator() {
        let message = "The operator erases the engine keys that charts from 1.9 need. Use v1.8 or older, or deploy a \
                       cluster.yaml through a KubeFATE connection.";
        report.add(CR_CHART_UNSUPPORTED, party.path("chartVersion"), message);
    }
    if party.slot("spark").is_stated() && party.version.is_some_and(|version| version <= V1_6) {
        let message = "The operator renames the keys of `spark`, after which charts up to 1.6.0 do not render.";
        let remove = Edit::Remove { path: party.path("spark") };
        report.add(CR_SPARK_BLOCK, party.path("spark"), message).with_fix("Remove the block", [remove]);
    }
    if party.document().stated("spec.clusterData").is_some() {
        report.add(CR_FIELD_DROPPED, FieldPath::of("spec.clusterData"), "The operator never reads `clusterData`.");
    }
}

/// A FateCluster's name has a rule of its own; the other two follow Kubernetes'.
fn check_metadata(resource: &Value, report: &mut Report) {
    if let Some(object) = Object::from_document(resource.clone()) {
        kubernetes::rules::metadata::check(&object, report);
    }
}

pub fn check_kubefate(kubefate: &Value, context: &RuleContext, report: &mut Report) {
    check_metadata(kubefate, report);
    let spec = FieldPath::of("spec");
    for (index, entry) in kubefate.list("spec.config").iter().enumerate() {
        if !is_stated(&entry["name"]) {
            report.add(CR_REQUIRED, spec.key("config").index(index).key("name"), "Each setting needs a name.");
        } else if entry.text("name").ends_with("PASSWORD") && ["admin", "kubefate"].contains(&entry.text("value")) {
            let message = "This is upstream's sample password, which anyone can look up. Generate another.";
            report.add(PASSWORD_DEFAULT, spec.key("config").index(index).key("value"), message);
        }
    }
    ingress_host(&Slot::of(&kubefate["spec"], &spec, "ingressDomain"), report);
    if may_be_at_least(context, 22) {
        let message = "On Kubernetes 1.22 or later the operator never finishes starting a Kubefate. Install KubeFATE as \
                       plain objects instead.";
        report.add(CR_OPERATOR_OBSOLETE, FieldPath::of("kind"), message);
    }
    check_types(kubefate, report);
}

pub fn check_job(job: &Value, _: &RuleContext, report: &mut Report) {
    let needed =
        ["image", "fateClusterRef.name", "fateClusterRef.namespace", "jobConf.pipeline", "jobConf.modulesConf"];
    check_metadata(job, report);
    required(job, &needed, report);
    for key in ["pipeline", "modulesConf"] {
        let path = FieldPath::of("spec.jobConf").key(key);
        let Some(text) = job.at("spec.jobConf").stated(key) else { continue };
        match serde_json::from_str::<Value>(text) {
            Err(error) => {
                report.add(JOB_JSON, path, format!("This is not JSON: {error}."));
            }
            Ok(value) if !value.is_object() => {
                report.add(JOB_JSON, path, "This must be a JSON object, in braces.");
            }
            Ok(_) if text.contains('\'') => {
                let message =
                    "The operator pastes this between apostrophes into a shell command, so it cannot hold one.";
                let escape = Edit::set(path.clone(), text.replace('\'', "\\u0027"));
                report.add(JOB_QUOTE, path, message).with_fix("Write it as \\u0027", [escape]);
            }
            Ok(_) => {}
        }
    }
    check_types(job, report);
}

/// Blames the outermost field that is missing on the way to each of `needed`.
fn required(resource: &Value, needed: &[&str], report: &mut Report) {
    let mut missing: Vec<FieldPath> = Vec::new();
    for keys in needed {
        let mut path = FieldPath::root();
        let is_missing = ["spec"].into_iter().chain(keys.split('.')).any(|key| {
            path = path.key(key);
            !path.get(resource).is_some_and(is_stated)
        });
        if is_missing && !missing.contains(&path) {
            missing.push(path);
        }
    }
    for path in missing {
        let message = format!("A {} needs `{path}`.", resource.text("kind"));
        let start = match &*path.to_string() {
            "spec.clusterSpec.nodemanager" => Some(path.key("sessionProcessorsPerNode")),
            "spec.clusterSpec.nodemanager.sessionProcessorsPerNode" => Some(path.clone()),
            _ => None,
        };
        let finding = report.add(CR_REQUIRED, path, message);
        if let Some(path) = start {
            finding.with_fix("Use 4 processors per node", [Edit::set(path, 4)]);
        }
    }
}

/// Goes last: a wrong type hides whatever else was found on that field.
pub(super) fn check_types(resource: &Value, report: &mut Report) {
    types(&resource["spec"], shape::of(resource.text("kind")), &FieldPath::of("spec"), report);
}

fn types(value: &Value, shape: &Value, path: &FieldPath, report: &mut Report) {
    if !is_stated(value) {
        return;
    }
    if let Some(wanted) = shape::unmet(shape, value) {
        let document = report.document;
        let is_hidden = |found: &Finding| found.document == document && found.path.starts_with(path);
        report.findings.retain(|found| !is_hidden(found) || !found.rule.starts_with("fate."));
        let finding = report.add(CR_TYPE, path.clone(), format!("The operator's schema wants {wanted} here."));
        match (shape.text(""), whole(value)) {
            ("string", _) if !value.is_array() && !value.is_object() => {
                finding.with_fix("Put it in quotes", [Edit::set(path.clone(), value.shown(""))]);
            }
            ("integer", Some(number)) => {
                finding.with_fix("Remove the quotes", [Edit::set(path.clone(), number)]);
            }
            _ => {}
        }
        return;
    }
    for (index, item) in value.list("").iter().enumerate().filter(|_| shape.is_array()) {
        types(item, &shape[0], &path.index(index), report);
    }
    for (key, inner) in value.entries("") {
        if let Some(shape) = shape::inside(shape, key) {
            types(inner, shape, &path.key(key), report);
        }
    }
}
