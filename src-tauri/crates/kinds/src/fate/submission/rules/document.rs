//! Whether a document is a job at all, and one for this version of FATE.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Report;
use qd_model::fate::job_spec::{JobFormat, JobSpec, Misshapen, Shape};
use serde_json::{Value, json};

use super::ids::*;
use crate::fate::submission::server::Server;

/// The job, unless the document is none or is for the other major version.
pub(super) fn read(document: &Value, server: &Server, report: &mut Report) -> Option<JobSpec> {
    let Some(job) = JobSpec::read(document) else {
        explain_other_document(document, report);
        return None;
    };
    if let Some(version) = server.version.filter(|_| server.format() != Some(job.format)) {
        let (written, wanted) = match job.format {
            JobFormat::Dag => ("a DAG for FATE 2.x", "a DSL with a runtime conf"),
            JobFormat::Dsl => ("a DSL job for FATE 1.x", "a DAG"),
        };
        let message = format!(
            "This is {written}, but this FATE-Flow is {version} and takes {wanted}. Choose a starting point to write \
             it anew with the same parties and tables."
        );
        report.add(VERSION, job.places.conf.clone(), message);
        return None;
    }
    let lacks = |path: &FieldPath| path.get(document).is_none_or(Value::is_null);
    match job.format {
        JobFormat::Dag if lacks(&FieldPath::of("schema_version")) => {
            let path = FieldPath::of("schema_version");
            let finding = report.add(FORMAT, path.clone(), "A DAG needs its `schema_version`.");
            finding.with_fix("Use 2.0.0", [Edit::set(path, "2.0.0")]);
        }
        JobFormat::Dsl if lacks(&job.places.conf) => {
            let message = "A DSL needs its runtime conf, which names the parties. Paste that under `runtime_conf`.";
            report.add(FORMAT, job.places.conf, message);
            return None;
        }
        _ => {}
    }
    Some(job)
}

/// People paste one of the two files of a 1.x job, or the body of a request.
fn explain_other_document(document: &Value, report: &mut Report) {
    let (message, fix) = if document.has("dag_schema") {
        ("The job is inside `dag_schema`, as in a request.", Some(("Take it out", document["dag_schema"].clone())))
    } else if document.has("components") {
        let message = "This is the DSL of a 1.x job. It goes under `dsl`, beside its `runtime_conf`.";
        (message, Some(("Put it under dsl", json!({"dsl": document}))))
    } else if document.has("initiator") || document.has("role") {
        let message = "This is the runtime conf of a 1.x job. It goes under `runtime_conf`, beside its `dsl`.";
        (message, Some(("Put it under runtime_conf", json!({"runtime_conf": document}))))
    } else if document.has("tasks") {
        let message = "This is the inside of a DAG. It goes under `dag`.";
        (message, Some(("Put it under dag", json!({"schema_version": "2.0.0", "dag": document}))))
    } else {
        ("Choose a starting point, or paste a job as YAML or JSON.", None)
    };
    let finding = report.add(FORMAT, FieldPath::root(), message);
    if let Some((label, job)) = fix {
        finding.with_fix(label, [Edit::set(FieldPath::root(), job)]);
    }
}

pub(super) fn check_shapes(job: &JobSpec, document: &Value, report: &mut Report) {
    for Misshapen { path, expected } in &job.misshapen {
        let message = match expected {
            Shape::List => "This must be a list.",
            Shape::Map => "This must be a map.",
            Shape::Text => "This must be text.",
            Shape::Nothing => "FATE-Flow takes no such key here.",
        };
        let finding = report.add(SHAPE, path.clone(), message);
        match (expected, path.get(document)) {
            (Shape::Nothing, _) => finding.with_fix("Remove it", [Edit::Remove { path: path.clone() }]),
            (Shape::List, Some(value)) if !value.is_object() => {
                finding.with_fix("Make it a list", [Edit::set(path.clone(), json!([value]))])
            }
            _ => finding,
        };
    }
}

pub(super) fn check_dsl_version(job: &JobSpec, document: &Value, server: &Server, report: &mut Report) {
    let Some(conf) = job.places.conf.get(document).filter(|_| job.format == JobFormat::Dsl) else { return };
    let path = job.places.conf.key("dsl_version");
    let use_2 = [Edit::set(path.clone(), 2)];
    match (job.dsl_version, server.is_before_1_7()) {
        (None, _) => {
            report.add(VERSION, path, "The DSL's version is 1 or 2.").with_fix("Use 2", use_2);
        }
        (Some(1), _) if conf.has("component_parameters") => {
            let message = "Only version 2 of the DSL reads `component_parameters`.";
            report.add(VERSION, path, message).with_fix("Use 2", use_2);
        }
        (Some(1), Some(false)) if !job.uses_deployed_model => {
            report.add(VERSION, path, "From 1.7 on, FATE takes only version 2 of the DSL.");
        }
        (Some(version), Some(true)) => {
            let keys = if version == 1 { "job_parameters.work_mode" } else { "job_parameters.common.work_mode" };
            if !conf.has(keys) {
                let path = job.places.conf.field(keys);
                let finding = report.add(VERSION, path.clone(), "Before 1.7, a job must state its `work_mode`.");
                finding.with_fix("Run it on the cluster", [Edit::set(path, 1)]);
            }
        }
        _ => {}
    }
}
