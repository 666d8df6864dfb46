//! Submitting, stopping and rerunning a job, and uploading a table.

use std::path::Path;
use std::time::{Duration, Instant};

use qd_model::Key;
use qd_model::fate::flow::{FLOW_JOB, Generation, TableUpload};
use qd_model::fate::job_spec::JobFormat;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use super::api::{Api, Route};
use super::records::merged;
use crate::table_file::TableFile;
use crate::{Error, ErrorCode, Outcome, Result, Timing};

const SUBMIT: Route = Route::same("job/submit");
const STOP: Route = Route::same("job/stop");
const RERUN: Route = Route::same("job/rerun");
const UPLOAD: Route = Route { v1: "data/upload", v2: "data/component/upload/file" };
/// FATE works on a table's partitions in parallel, and by default gives a task four cores.
const PARTITIONS: u32 = 4;
/// The scheduler looks for reruns every two seconds.
const RERUN_TIMEOUT: Duration = Duration::from_secs(30);

impl Api {
    pub async fn submit(&self, document: &Value) -> Result<Outcome> {
        if JobFormat::of(document) != Some(self.generation.job_format()) {
            let wanted = match self.generation {
                Generation::V1 => "a `dsl` and a `runtime_conf`",
                Generation::V2 => "a `dag` and a `schema_version`",
            };
            return Err(Error::invalid(format!("FATE-Flow {} takes a job with {wanted}.", self.site.version)));
        }
        let part = |ours: &str, theirs: &str| document.get(ours).or(document.get(theirs)).cloned();
        let mut document = document.clone();
        if let Some(fields) = document.as_object_mut() {
            fields.shift_remove("status");
        }
        let body = match self.generation {
            Generation::V1 => json!({
                // A prediction takes its components from a model.
                "job_dsl": part("dsl", "job_dsl").unwrap_or_else(|| json!({})),
                "job_runtime_conf": part("runtime_conf", "job_runtime_conf"),
            }),
            Generation::V2 => json!({"dag_schema": document}),
        };
        let answer = self.write(SUBMIT, &body).await?;
        let id = answer.started_job()?;
        document["status"] = json!({"id": id});
        Ok(Outcome { after: Some(document.into()), ..following(id) })
    }

    pub async fn stop(&self, id: &Key) -> Result<Outcome> {
        self.write(STOP, &json!({"job_id": id})).await?;
        Ok(Outcome { key: Some(id.clone()), ..Outcome::default() })
    }

    /// Returns once the job has left its old state, which would otherwise pass for the result of the rerun.
    pub async fn rerun(&self, id: &Key, timing: Timing) -> Result<Outcome> {
        let before = merged(&self.job_roles(id).await?).map(|job| (job.state, job.ended));
        self.write(RERUN, &json!({"job_id": id})).await?;
        let (started, mut outcome) = (Instant::now(), following(id));
        loop {
            let now = self.job_roles(id).await.ok().and_then(|roles| merged(&roles));
            if now.is_some_and(|job| Some((job.state, job.ended)) != before) {
                return Ok(outcome);
            }
            if started.elapsed() > RERUN_TIMEOUT {
                outcome.warnings.push("FATE-Flow took the request, but has not started the job again yet.".to_owned());
                return Ok(outcome);
            }
            tokio::time::sleep(timing.retry).await;
        }
    }

    pub async fn upload_table(&self, upload: TableUpload) -> Result<Outcome> {
        let TableUpload { namespace, name, .. } = &upload;
        let (reviewed, generation) = (upload.clone(), self.generation);
        let prepare = move || {
            let file = TableFile::open(Path::new(&reviewed.file))?;
            if file.sha256 != reviewed.sha256 {
                let message = format!("{} has changed since the review. Choose it again.", reviewed.file);
                return Err(Error::new(ErrorCode::Conflict, message));
            }
            file.prepare(&reviewed.id_column, &reviewed.label, generation)
        };
        let table = tokio::task::spawn_blocking(prepare).await;
        let table = table.map_err(|cause| Error::failed("The file could not be read.").with_source(cause))??;
        if !upload.replaces && self.table(namespace, name).await?.is_some() {
            let message = format!("A table {namespace}/{name} was made since the review. Upload the file again.");
            return Err(Error::new(ErrorCode::Conflict, message));
        }

        let form = Form::new().part("file", Part::bytes(table.csv.into_bytes()).file_name("table.csv"));
        let answer = match generation {
            Generation::V1 => {
                let parameters = json!({
                    "namespace": namespace,
                    "table_name": name,
                    "head": 1,
                    "partition": PARTITIONS,
                    "id_delimiter": ",",
                    "drop": u8::from(upload.replaces),
                });
                self.upload(UPLOAD, &parameters, form).await?
            }
            Generation::V2 => {
                let mut meta = json!({"delimiter": ",", "match_id_name": upload.id_column});
                if !upload.label.is_empty() {
                    meta["label_name"] = json!(upload.label);
                    meta["label_type"] = json!(if table.has_whole_labels { "int32" } else { "float32" });
                }
                // `extend_sid` adds the row key that FATE needs beside the id on which parties match.
                let form = form.text("head", "true").text("extend_sid", "true").text("meta", meta.to_string());
                let form = form.text("namespace", namespace.clone()).text("name", name.clone());
                self.upload(UPLOAD, &Value::Null, form.text("partitions", PARTITIONS.to_string())).await?
            }
        };
        Ok(Outcome { key: Some(Key::named(namespace, name)), ..following(answer.started_job()?) })
    }
}

/// The outcome of a step that this job carries out.
fn following(job: &str) -> Outcome {
    Outcome { key: Some(job.into()), job: Some((FLOW_JOB.into(), job.into())), ..Outcome::default() }
}
