//! The KubeFATE client, against the stand-in or, with `KUBEFATE_URL` set, a real service.
//!
//! The real one needs the login `admin` (`KUBEFATE_PASSWORD`, else `admin`), and installs into the namespace `default`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::Html;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::StreamExt;
use qd_connect::{Connection, ErrorCode, LogRounds, Mode, Options, Outcome, Result, Secret, Target, Timing};
use qd_kinds::registry;
use qd_manifest::Json;
use qd_model::fate::{CHART, CLUSTER, JOB, STOP, UPLOAD};
use qd_model::step::{Body, Operation};
use qd_model::{Entry, Health, Key, Object};
use serde_json::{Value, json};

use crate::plain_http::serve;
use crate::support::{Mirror, execute};

const PASSWORD_IN_SPEC: &str = "correct-horse-battery";

struct Service {
    url: String,
    stand_in: Option<Child>,
}

impl Service {
    fn stand_in() -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/stand-ins/kubefate.mjs");
        let mut child = Command::new("node").arg(script).stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { url, stand_in: Some(child) }
    }

    fn start() -> Self {
        std::env::var("KUBEFATE_URL").map_or_else(|_| Self::stand_in(), |url| Self { url, stand_in: None })
    }

    /// Calls one of the stand-in's own routes.
    async fn order(&self, route: &str, body: Value) -> Value {
        let http = qd_connect::http::Http::new("the stand-in", &self.url, Timing::default()).unwrap();
        http.send(http.request(reqwest::Method::POST, &[route]).json(&body)).await.unwrap().json().unwrap()
    }

    /// The requests that the stand-in has had since this was last called.
    async fn requests(&self) -> Vec<String> {
        serde_json::from_value(self.order("requests", Value::Null).await).unwrap()
    }

    async fn open(&self) -> Arc<dyn Connection> {
        let real = std::env::var("KUBEFATE_PASSWORD").ok().filter(|_| self.stand_in.is_none());
        open(&self.url, real.as_deref().unwrap_or("admin")).await.unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if let Some(child) = &mut self.stand_in {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

async fn open(url: &str, password: &str) -> Result<Arc<dyn Connection>> {
    let target = Target::KubeFate { url: url.to_owned(), username: "admin".to_owned(), cluster: None };
    let timing = Timing { poll: Duration::from_secs(1), ..Timing::default() };
    qd_connect::open(&target, &Options { credential: Some(Secret::new(password)), timing, ..Options::default() }).await
}

async fn apply(connection: &dyn Connection, kind: &str, operation: Operation) -> Result<Outcome> {
    execute(connection, kind, operation, Mode::Apply).await
}

/// Uploads a chart of one Deployment, which has no pods and so is ready, unless the spec says `stall`.
async fn upload_chart(connection: &dyn Connection, name: &str) -> Key {
    let folder = tempfile::tempdir().unwrap();
    let deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: '{{ .Release.Name }}', labels: &labels \
                      {name: '{{ .Release.Name }}'}}\nspec:\n  replicas: {{ if .Values.stall }}1{{ else }}0{{ end }}\n  \
                      selector: {matchLabels: *labels}\n  template:\n    metadata: {labels: *labels}\n    spec: \
                      {nodeSelector: {absent: node}, containers: [{name: main, image: none}]}\n";
    let files = [
        ("Chart.yaml", &*format!("apiVersion: v1\nname: {name}\nversion: v1.0.0\nappVersion: v1.0.0\n")),
        ("values.yaml", "stall: false\n"),
        ("values-template.yaml", "stall: {{ .stall | default false }}\n"),
        ("values-template-example.yaml", "stall: false\n"),
        ("templates/deployment.yaml", deployment),
    ];
    std::fs::create_dir_all(folder.path().join(name).join("templates")).unwrap();
    for (file, text) in files {
        std::fs::write(folder.path().join(name).join(file), text).unwrap();
    }
    let archive = Command::new("tar").args(["cz", name]).current_dir(folder.path()).output().unwrap().stdout;
    let arguments = json!({"fileName": format!("{name}-v1.0.0.tgz"), "archive": BASE64_STANDARD.encode(archive)});
    let upload = Operation::Action { name: UPLOAD.to_owned(), key: None, arguments };
    apply(connection, CHART, upload).await.unwrap().key.unwrap()
}

fn spec(name: &str, more: &str) -> Body {
    let text = format!(
        "# Ours\nname: {name}\nnamespace: default\nchartName: {name}\nchartVersion: v1.0.0\npartyId: 7\n\
         mysql: {{password: {PASSWORD_IN_SPEC}}}\n{more}"
    );
    Body { value: qd_manifest::read_one(&text).unwrap(), text: Some(text) }
}

fn entry(job: &Value) -> Entry {
    registry::entry(&Object::named(JOB.into(), job.clone()))
}

async fn job_once(connection: &dyn Connection, outcome: &Outcome, holds: impl Fn(&Value) -> bool) -> Value {
    let key: &str = &outcome.job.as_ref().unwrap().1;
    let mut jobs = Mirror::of(connection, JOB);
    jobs.until(|jobs| jobs.objects.get(key).is_some_and(&holds)).await;
    assert!(!format!("{:?}", jobs.objects).contains(PASSWORD_IN_SPEC) && !jobs.objects[key].has("meta_data.data"));
    jobs.objects[key].clone()
}

async fn ended(connection: &dyn Connection, outcome: Result<Outcome>) -> Entry {
    entry(&job_once(connection, &outcome.unwrap(), |job| entry(job).row.health != Health::Working).await)
}

#[tokio::test]
async fn a_cluster_is_installed_updated_and_deleted_through_jobs() {
    let service = Service::start();
    let connection = &*service.open().await;
    let chart = upload_chart(connection, "lifecycle").await;
    let listed = Mirror::listed(connection, CHART).await;
    assert_eq!((listed.objects[&*chart].text("version"), listed.objects[&*chart].has("templates")), ("v1.0.0", false));

    let (key, first, second) =
        (Key::named("default", "lifecycle"), spec("lifecycle", ""), spec("lifecycle", "more: 1\n"));
    let install = || apply(connection, CLUSTER, Operation::Create { body: first.clone() });
    assert_eq!(ended(connection, install().await).await.row.status(), Some("Success"));
    assert_eq!(install().await.unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(connection.get(&CLUSTER.into(), &key).await.unwrap(), first);
    let clusters = Mirror::listed(connection, CLUSTER).await;
    assert_eq!(clusters.objects[&*key].text("status.status"), "Running");
    assert!(!format!("{:?}", clusters.objects).contains(PASSWORD_IN_SPEC));
    let logs = connection.poll_logs(&key, None, false).unwrap().next().await.unwrap().unwrap();
    assert!(!format!("{logs:?}").contains(PASSWORD_IN_SPEC));

    let update = Operation::Update { key: key.clone(), before: first.clone(), body: second.clone() };
    assert_eq!(ended(connection, apply(connection, CLUSTER, update).await).await.row.status(), Some("Success"));
    assert_eq!(connection.get(&CLUSTER.into(), &key).await.unwrap(), second);

    let job = ended(connection, apply(connection, CLUSTER, Operation::delete(key.clone(), second)).await).await;
    assert_eq!((job.row.status(), &*job.row.cells[2].as_text()), (Some("Success"), "lifecycle"));
    assert_eq!(connection.get(&CLUSTER.into(), &key).await.unwrap_err().code, ErrorCode::NotFound);
    apply(connection, CHART, Operation::delete(chart.clone(), Value::Null.into())).await.unwrap();
    assert_eq!(connection.get(&CHART.into(), &chart).await.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn a_failed_install_leaves_a_job_that_names_the_cause() {
    let service = Service::start();
    let connection = &*service.open().await;
    let job =
        ended(connection, apply(connection, CLUSTER, Operation::Create { body: spec("no-chart", "") }).await).await;
    assert_eq!(job.row.status(), Some("Failed"));
    assert!(job.row.problem.as_deref().unwrap().starts_with("helm install error"), "{job:?}");

    let key = Key::from(&*job.meta.uid);
    apply(connection, JOB, Operation::delete(key.clone(), Value::Null.into())).await.unwrap();
    let gone = connection.get(&JOB.into(), &key).await.unwrap_err();
    assert!(gone.code == ErrorCode::NotFound && gone.message.contains("no record"), "{gone:?}");
}

#[tokio::test]
async fn a_running_install_shows_its_sub_jobs_and_can_be_stopped() {
    let service = Service::start();
    let connection = &*service.open().await;
    let chart = upload_chart(connection, "stalling").await;
    let install =
        apply(connection, CLUSTER, Operation::Create { body: spec("stalling", "stall: true\n") }).await.unwrap();
    let job = job_once(connection, &install, |job| job.entries("sub_jobs").count() > 0).await;
    assert_eq!(entry(&job).row.cells[1].as_text(), "0 of 1");

    let stop = Operation::Action { name: STOP.to_owned(), key: Some(job.text("uuid").into()), arguments: Value::Null };
    apply(connection, JOB, stop).await.unwrap();
    assert_eq!(ended(connection, Ok(install)).await.row.status(), Some("Stopped"));
    apply(connection, CHART, Operation::delete(chart, Value::Null.into())).await.unwrap();
}

#[tokio::test]
async fn a_wrong_password_or_address_is_named() {
    let service = Service::start();
    let page = serve(Router::new().fallback(|| async { Html("<html>Welcome</html>") })).await;
    let other = serve(Router::new().fallback(|| async { "{}" })).await;
    let below = format!("{}/elsewhere", service.url);
    for (url, words) in [
        (&service.url, "refused the password of `admin`"),
        (&page, "answered with a web page"),
        (&other, "not as KubeFATE does"),
        (&below, "Check that the address"),
    ] {
        let error = open(url, "mistyped").await.err().unwrap();
        assert!(error.message.contains(words) && !error.message.contains("mistyped"), "{error:?}");
    }
}

/// Always against the stand-in, since a real service cannot be restarted from here.
#[tokio::test]
async fn it_logs_in_again_when_its_token_is_forgotten() {
    let service = Service::stand_in();
    let connection = &*service.open().await;
    service.order("restart", Value::Null).await;
    upload_chart(connection, "after-restart").await;
    assert_eq!(Mirror::listed(connection, CHART).await.objects.len(), 1);
}

async fn install(connection: &dyn Connection, name: &str) -> Key {
    upload_chart(connection, name).await;
    ended(connection, apply(connection, CLUSTER, Operation::Create { body: spec(name, "") }).await).await;
    Key::named("default", name)
}

#[tokio::test]
async fn a_round_asks_only_for_its_own_list_and_for_what_may_have_changed() {
    let service = Service::stand_in();
    let setup = &*service.open().await;
    install(setup, "stays").await;
    let delete = Operation::delete(install(setup, "goes").await, Value::Null.into());
    ended(setup, apply(setup, CLUSTER, delete).await).await;

    // With these intervals, no round comes by itself.
    let target = Target::KubeFate { url: service.url.clone(), username: "admin".to_owned(), cluster: None };
    let timing = Timing { poll: Duration::from_secs(3600), ..Timing::default() };
    let options = Options { credential: Some(Secret::new("admin")), timing, ..Options::default() };
    let connection = &*qd_connect::open(&target, &options).await.unwrap();
    service.requests().await;
    for (kind, first, later) in [
        (CLUSTER, ["GET /v1/cluster/", "GET /v1/cluster/ID"], ["GET /v1/cluster/"]),
        (JOB, ["GET /v1/job/", "GET /v1/cluster/"], ["GET /v1/job/"]),
    ] {
        let listed = Mirror::listed(connection, kind).await.objects;
        assert_eq!(service.requests().await, first);
        assert_eq!(Mirror::listed(connection, kind).await.objects, listed);
        assert_eq!(service.requests().await, later);
    }

    let mut jobs = Mirror::listed(connection, JOB).await;
    let (count, key) = (jobs.objects.len(), Key::from(jobs.keys()[0]));
    service.requests().await;
    apply(connection, JOB, Operation::delete(key, Value::Null.into())).await.unwrap();
    jobs.until(|jobs| jobs.objects.len() < count).await;
    assert_eq!(service.requests().await, ["DELETE /v1/job/ID", "GET /v1/job/"]);
}

/// The lines of the next few rounds, which are enough for a quiet container to be asked.
async fn next_lines(rounds: &mut LogRounds) -> Vec<String> {
    let rounds: Vec<_> = rounds.by_ref().take(3).collect().await;
    let reads = rounds.into_iter().flat_map(|round| round.unwrap().lines);
    reads.flat_map(|(_, lines)| lines.unwrap()).map(|line| line.text).collect()
}

#[tokio::test]
async fn a_log_is_followed_through_bursts_and_restarts_with_no_line_lost_or_repeated() {
    let service = Service::stand_in();
    let connection = &*service.open().await;
    let key = install(connection, "talking").await;
    let rounds = &mut connection.poll_logs(&key, Some("mysql"), false).unwrap();
    assert_eq!(next_lines(rounds).await, ["ready for connections"]);

    let burst: Vec<_> = (0..3000).map(|number| format!("query {}", number / 2)).collect();
    for lines in [&burst[..], &burst[2998..]] {
        service.order("log", json!({"container": "mysql", "lines": lines})).await;
        assert_eq!(next_lines(rounds).await, lines);
    }
    service.order("log", json!({"container": "mysql", "lines": ["last words"], "afterRestart": ["back"]})).await;
    assert_eq!(next_lines(rounds).await, ["last words", "back"]);
    service.order("log", json!({"container": "mysql", "inNewPod": ["elsewhere"]})).await;
    let lines = next_lines(rounds).await;
    assert!(lines.len() == 2 && lines[0].contains("may be missing") && lines[1] == "elsewhere", "{lines:?}");

    assert!(next_lines(rounds).await.is_empty());
    service.requests().await;
    assert!(next_lines(rounds).await.is_empty());
    assert_eq!(service.requests().await.iter().filter(|request| request.contains("/log/")).count(), 1);
}
