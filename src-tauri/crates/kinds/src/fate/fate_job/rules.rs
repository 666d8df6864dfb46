//! The rules of a FateJob.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Report;
use qd_model::fate::FateJob;
use serde_json::Value;

use crate::fate::rules::ids::*;
use crate::fate::rules::operator::{check_metadata, check_types, required};

pub(super) fn check(job: &Value, report: &mut Report) {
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
    check_types::<FateJob>(job, report);
}
