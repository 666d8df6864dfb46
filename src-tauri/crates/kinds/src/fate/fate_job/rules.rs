//! The rules of a FateJob.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::fate::FateJob;
use qd_model::{Finding, Fix, Report, Severity, Snapshot};
use qd_spec::form::embedded::{pack, unpack};
use serde_json::Value;

use super::job::{self as held, places};
use crate::fate::rules::ids::*;
use crate::fate::rules::operator::{check_metadata, check_types, required};
use crate::fate::submission;

pub(super) fn check(job: &Value, snapshot: &Snapshot, report: &mut Report) {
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
    check_held_job(job, snapshot, report);
    check_types::<FateJob>(job, report);
}

/// The operator takes any JSON, and it is the job's image that submits it, so these findings only warn.
fn check_held_job(document: &Value, snapshot: &Snapshot, report: &mut Report) {
    let Some(job) = held::job(document) else { return };
    let mut own = Report { document: report.document, findings: Vec::new() };
    submission::check_job(&job, &unpack(document, &places()), &held::server(document, snapshot), &mut own);
    let packed = |fix: Fix| Some(Fix { edits: pack(fix.edits, document, &places()).ok()?, ..fix });
    let warning = |found: Finding| Finding { severity: Severity::Warning, fix: found.fix.and_then(packed), ..found };
    report.findings.extend(own.findings.into_iter().map(warning));
}
