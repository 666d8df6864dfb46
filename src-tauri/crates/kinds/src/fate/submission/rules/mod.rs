//! What FATE-Flow would refuse in a job, or fail on once it runs.

mod components;
mod document;
pub(super) mod ids;
mod inputs;
mod parties;
mod tables;

use qd_manifest::Json;
use qd_model::fate::job_spec::{JobSpec, MOST_COMPONENTS, MOST_PARTIES, MOST_SETTINGS};
use qd_model::{Report, Snapshot};
use serde_json::Value;
pub use tables::NeededTable;

use super::server::Server;

/// Checks a job that goes to the FATE-Flow of this snapshot.
pub fn check(document: &Value, snapshot: &Snapshot, report: &mut Report) {
    // FATE-Flow hands a job of another protocol to an adapter, whose rules we do not know.
    if document.has("dag") && document.stated("kind").is_some_and(|kind| kind != "fate") {
        return;
    }
    let server = Server::of(snapshot);
    if let Some(job) = document::read(document, &server, report) {
        check_job(&job, document, &server, report);
        tables::check_contents(&job, &server, snapshot, report);
    }
}

/// The rules that hold wherever a job is written. The job's places are those of `document`.
pub fn check_job(job: &JobSpec, document: &Value, server: &Server, report: &mut Report) {
    if job.is_too_large {
        let message = format!(
            "A job can have at most {MOST_COMPONENTS} components, {MOST_PARTIES} parties and {MOST_SETTINGS} sets of \
             parameters here."
        );
        report.add(ids::FORMAT, job.places.conf.clone(), message);
        return;
    }
    if !job.misshapen.is_empty() {
        return document::check_shapes(job, document, report);
    }
    document::check_dsl_version(job, document, server, report);
    parties::check(job, server, report);
    // FATE-Flow does not read the DSL that comes with a prediction.
    if job.uses_deployed_model {
        return;
    }
    components::check(job, report);
    inputs::check(job, server, report);
    tables::check_names(job, report);
}
