//! The FATE-Flow client, against the stand-in for each API or, with `FATE_FLOW_URL` set, a real standalone service.
//!
//! On the real one they run jobs, and replace the tables of the namespace `quarterdeck_test`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::Html;
use qd_connect::table_file::TableFile;
use qd_connect::{Connection, ErrorCode, Mode, Options, Outcome, Result, Secret, Target, Timing};
use qd_manifest::Json;
use qd_model::fate::flow::{
    FLOW_JOB, FLOW_SITE, FLOW_TABLE, FlowJob, FlowTable, Generation, JobParty, JobState, JobStatus, LogSource, RERUN,
    TableUpload, TaskId,
};
use qd_model::fate::{STOP, UPLOAD};
use qd_model::step::Operation;
use qd_model::{Key, from_value, portable};
use serde_json::{Value, json};

use crate::plain_http::serve;
use crate::support::{Mirror, execute};

const NAMESPACE: &str = "quarterdeck_test";
/// On a real service, each component takes most of a minute.
const JOB_DEADLINE: Duration = Duration::from_secs(1200);

struct Service {
    url: String,
    stand_in: Option<Child>,
}

impl Service {
    fn stand_ins(arguments: &[&str]) -> Vec<Self> {
        let start = |api: &str| {
            let mut node = Command::new("node");
            node.arg(in_tests("stand-ins/fateflow.mjs")).args(["--api", api]).args(arguments);
            let mut child = node.stdout(Stdio::piped()).spawn().unwrap();
            let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
            Self { url, stand_in: Some(child) }
        };
        vec![start("1"), start("2")]
    }

    fn all() -> Vec<Self> {
        std::env::var("FATE_FLOW_URL").map_or_else(|_| Self::stand_ins(&[]), |url| vec![Self { url, stand_in: None }])
    }

    async fn open(&self) -> Arc<dyn Connection> {
        self.open_as("", "").await.unwrap()
    }

    async fn open_as(&self, app_id: &str, secret: &str) -> Result<Arc<dyn Connection>> {
        let quick = Timing { poll: Duration::from_secs(1), retry: Duration::from_millis(20), ..Timing::default() };
        let timing = if self.stand_in.is_some() { quick } else { Timing::default() };
        let options = Options { credential: Some(Secret::new(secret)), timing, ..Options::default() };
        qd_connect::open(&Target::FateFlow { url: self.url.clone(), app_id: app_id.to_owned() }, &options).await
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if let Some(child) = &mut self.stand_in {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

fn in_tests(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests").join(path)
}

fn generation(flow: &dyn Connection) -> Generation {
    Generation::of(flow.status().borrow().version.as_deref().unwrap())
}

/// A logistic regression on the tables `guest` and `host`, with one text of it replaced.
fn training(generation: Generation, (old, new): (&str, &str)) -> Value {
    let major = if generation == Generation::V1 { 1 } else { 2 };
    let text = std::fs::read_to_string(in_tests(&format!("fixtures/fate-flow/training-{major}.json"))).unwrap();
    serde_json::from_str(&text.replace(old, new)).unwrap()
}

const AS_IT_IS: (&str, &str) = ("", "");

async fn submit(flow: &dyn Connection, document: Value) -> Result<Outcome> {
    execute(flow, FLOW_JOB, Operation::Create { body: document.into() }, Mode::Apply).await
}

async fn act(flow: &dyn Connection, name: &str, job: &Key) -> Result<Outcome> {
    let action = Operation::Action { name: name.to_owned(), key: Some(job.clone()), arguments: Value::Null };
    execute(flow, FLOW_JOB, action, Mode::Apply).await
}

fn upload_of(name: &str) -> TableUpload {
    let file = in_tests(&format!("fixtures/fate-flow/{name}.csv"));
    TableUpload {
        namespace: NAMESPACE.to_owned(),
        name: name.to_owned(),
        sha256: TableFile::open(&file).unwrap().sha256,
        file: file.display().to_string(),
        id_column: "id".to_owned(),
        label: if name == "guest" { "y" } else { "" }.to_owned(),
        replaces: true,
        ..TableUpload::default()
    }
}

async fn upload(flow: &dyn Connection, upload: TableUpload) -> Result<Outcome> {
    let action = Operation::Action { name: UPLOAD.to_owned(), key: None, arguments: json!(upload) };
    execute(flow, FLOW_TABLE, action, Mode::Apply).await
}

fn status(document: &Value) -> JobStatus {
    from_value::<FlowJob>(document).status
}

/// The job that a step started, as it is listed once it has ended.
async fn ended(flow: &dyn Connection, outcome: &Outcome) -> JobStatus {
    let id: &str = &outcome.job.as_ref().unwrap().1;
    let mut jobs = Mirror::of(flow, FLOW_JOB);
    jobs.until_within(JOB_DEADLINE, |jobs| jobs.objects.get(id).is_some_and(|job| status(job).state.has_ended())).await;
    status(&jobs.objects[id])
}

fn task(component: &str, role: &str, id: &str) -> TaskId {
    TaskId { component: component.to_owned(), party: JobParty { role: role.to_owned(), id: id.to_owned() } }
}

#[tokio::test]
async fn tables_are_uploaded_and_trained_on() {
    for service in Service::all() {
        let flow = &*service.open().await;
        for name in ["guest", "host"] {
            let job = ended(flow, &upload(flow, upload_of(name)).await.unwrap()).await;
            assert_eq!(job.state, JobState::Succeeded, "{job:?}");
        }
        let guest: FlowTable = from_value(&Mirror::listed(flow, FLOW_TABLE).await.objects["quarterdeck_test/guest"]);
        assert_eq!((guest.rows, &*guest.id_column, guest.columns.join(" ")), (Some(40), "id", "y x0 x1".into()));
        assert_eq!(guest.label, if generation(flow) == Generation::V2 { "y" } else { "" });
        let unreviewed = TableUpload { replaces: false, ..upload_of("guest") };
        let edited = TableUpload { sha256: "other".to_owned(), ..upload_of("guest") };
        for refused in [unreviewed, edited] {
            assert_eq!(upload(flow, refused).await.unwrap_err().code, ErrorCode::Conflict);
        }

        let job = ended(flow, &submit(flow, training(generation(flow), AS_IT_IS)).await.unwrap()).await;
        assert_eq!((job.state, job.progress, job.standalone), (JobState::Succeeded, 100, true), "{job:?}");
        assert_eq!(qd_model::wording::listed(&job.parties), "guest 9999, host 10000 and arbiter 10000");
        assert!(job.started.is_some() && job.started <= job.ended);

        let key = Key::from(&*job.id);
        let document = flow.get(&FLOW_JOB.into(), &key).await.unwrap().value;
        assert!(status(&document).tasks.iter().all(|task| task.state == JobState::Succeeded && task.attempt == 1));
        assert!(!portable(FLOW_JOB, &document).has("dag.conf.model_id"));
        let (outputs, arbiter) = (flow.job_outputs().unwrap(), task("lr_0", "arbiter", "10000"));
        let loss = &outputs.metrics(&key, &arbiter).await.unwrap().charts[0];
        let values = &loss.curves[0].values;
        assert!(loss.title.contains("loss") && loss.steps == [0.0, 1.0, 2.0] && values[2] < values[0], "{loss:?}");
        let evaluation = outputs.metrics(&key, &task("evaluation_0", "guest", "9999")).await.unwrap();
        let auc: f64 = evaluation.values.iter().find(|it| it.name == "auc").unwrap().value.parse().unwrap();
        assert!(auc > 0.7 && evaluation.charts.iter().any(|chart| chart.title == "ROC"), "{evaluation:?}");

        let last = outputs.log(&key, &LogSource { task: Some(arbiter), errors_only: false }, 1).await.unwrap();
        assert!(last.text.lines().count() == 1 && last.earlier_lines > 0, "{last:?}");
        let scheduler = outputs.log(&key, &LogSource { task: None, errors_only: false }, 100_000).await.unwrap();
        assert!(scheduler.text.contains(&job.id) && scheduler.earlier_lines == 0);
    }
}

#[tokio::test]
async fn a_failed_job_names_its_cause_and_is_rerun_and_stopped() {
    for service in Service::all() {
        let flow = &*service.open().await;
        let document = training(generation(flow), (NAMESPACE, "quarterdeck_absent"));
        let job = ended(flow, &submit(flow, document).await.unwrap()).await;
        assert_eq!(job.state, JobState::Failed);
        assert!(job.cause.contains("_0 failed at ") && job.cause.contains("quarterdeck_absent"), "{job:?}");
        assert!(!job.cause.contains("Traceback"), "{job:?}");

        let key = Key::from(&*job.id);
        let rerun = act(flow, RERUN, &key).await.unwrap();
        let again = status(&flow.get(&FLOW_JOB.into(), &key).await.unwrap().value);
        assert!(!again.state.has_ended() && again.ended.is_none() && again.cause.is_empty(), "{again:?}");
        assert!(again.tasks.iter().any(|task| task.attempt == 2) && rerun.warnings.is_empty());
        act(flow, STOP, &key).await.unwrap();
        assert_eq!(ended(flow, &rerun).await.state, JobState::Stopped);
    }
}

#[tokio::test]
async fn refusals_inside_a_200_are_errors() {
    for service in Service::all() {
        let flow = &*service.open().await;
        let (other, mistake, words) = match generation(flow) {
            Generation::V1 => (Generation::V2, ("dsl_version", "version"), "only the v2 version"),
            Generation::V2 => (Generation::V1, ("schema_version", "version"), "field required"),
        };
        let refusal = submit(flow, training(generation(flow), mistake)).await.unwrap_err();
        assert!(refusal.message.contains(words), "{refusal:?}");
        assert!(submit(flow, training(other, AS_IT_IS)).await.unwrap_err().message.contains("takes a job with"));
        assert_eq!(act(flow, STOP, &"1".into()).await.unwrap_err().code, ErrorCode::NotFound);
        for (kind, key) in [(FLOW_JOB, "1"), (FLOW_TABLE, "quarterdeck_absent/guest")] {
            assert_eq!(flow.get(&kind.into(), &key.into()).await.unwrap_err().code, ErrorCode::NotFound);
        }
    }
}

#[tokio::test]
async fn a_wrong_address_is_named() {
    let page = serve(Router::new().fallback(|| async { Html("<html>Welcome</html>") })).await;
    let other = serve(Router::new().fallback(|| async { "{}" })).await;
    let services = Service::all();
    let below = services.iter().map(|service| (format!("{}/v1", service.url), "Leave out any /v1"));
    for (url, words) in below.chain([(page, "answered with a web page"), (other, "not as FATE-Flow does")]) {
        let error = Service { url, stand_in: None }.open_as("", "").await.err().unwrap();
        assert!(error.message.contains(words), "{error:?}");
    }
}

// The rest need a service that is set up for them, so they always use the stand-in.

#[tokio::test]
async fn requests_are_signed_where_the_service_asks() {
    for service in Service::stand_ins(&["--app", "app:right"]) {
        for (id, secret, words) in [("", "", "asks for an app id"), ("app", "mistyped", "refused the login")] {
            let error = service.open_as(id, secret).await.err().unwrap();
            assert!(error.code == ErrorCode::SignIn && error.message.contains(words), "{error:?}");
            assert!(!error.message.contains("mistyped"));
        }
        let flow = &*service.open_as("app", "right").await.unwrap();
        assert_eq!(ended(flow, &upload(flow, upload_of("host")).await.unwrap()).await.state, JobState::Succeeded);
    }
}

#[tokio::test]
async fn all_pages_are_read_once_and_an_old_job_is_still_followed() {
    for service in Service::stand_ins(&["--old-jobs", "450"]) {
        // With the usual timing, no pause on a busy machine makes the list expire.
        let target = Target::FateFlow { url: service.url.clone(), app_id: String::new() };
        let flow = &*qd_connect::open(&target, &Options::default()).await.unwrap();
        let mut jobs = Mirror::listed(flow, FLOW_JOB).await;
        assert_eq!(jobs.objects.len(), 450);
        let oldest = jobs.keys()[0].to_owned();
        act(flow, RERUN, &Key::from(&*oldest)).await.unwrap();
        jobs.until(|jobs| status(&jobs.objects[&oldest]).state == JobState::Succeeded).await;
        let sent: Value = reqwest::get(format!("{}/records-sent", service.url)).await.unwrap().json().await.unwrap();
        assert!(sent.int("data").unwrap() < 900, "{sent}");
    }
}

#[tokio::test]
async fn a_party_knows_its_id_and_asks_for_no_log_under_an_unsafe_name() {
    for service in Service::stand_ins(&["--party", "9999"]) {
        let flow = &*service.open().await;
        let site = &Mirror::listed(flow, FLOW_SITE).await.objects["site"];
        assert_eq!((site.text("partyId"), site.flag("standalone")), ("9999", false));
        let key = submit(flow, training(generation(flow), AS_IT_IS)).await.unwrap().key.unwrap();
        let job = status(&flow.get(&FLOW_JOB.into(), &key).await.unwrap().value);
        assert!(!job.standalone && job.tasks.iter().all(|task| task.is_remote == (task.id.party.id != "9999")));

        let source = LogSource { task: Some(task("two words", "guest", "9999")), errors_only: false };
        assert_eq!(flow.job_outputs().unwrap().log(&key, &source, 10).await.unwrap_err().code, ErrorCode::Invalid);
    }
}
