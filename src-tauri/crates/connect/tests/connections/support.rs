//! The lab and the helpers that these tests share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use qd_connect::{Connection, ConnectionStatus, Error, Event, Mode, Options, Outcome, Query, Result, Target, Timing};
use qd_lab::{ADMIN_CONTEXT, Lab};
use qd_model::KindId;
use qd_model::step::{Operation, Step};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::timeout;

pub static LAB: LazyLock<Lab> = LazyLock::new(|| {
    let lab = Lab::start(qd_lab::Options::bare()).unwrap();
    lab.reconfigure_api_server(crate::certificates::server_flags()).unwrap();
    lab
});

const DEADLINE: Duration = Duration::from_secs(120);

pub async fn open_lab(context: &str, options: &Options) -> Arc<dyn Connection> {
    qd_connect::open(&Target::Context { file: LAB.kubeconfig().into(), name: context.into() }, options).await.unwrap()
}

pub async fn admin() -> Arc<dyn Connection> {
    open_lab(ADMIN_CONTEXT, &Options::default()).await
}

/// Notices within moments, and still gives a busy machine time to answer.
pub fn brisk() -> Options {
    let moment = Duration::from_millis(200);
    Options {
        timing: Timing { quiet: moment, retry: moment / 4, answer: DEADLINE, ..Timing::default() },
        ..Options::default()
    }
}

/// The lab's cluster entry, with these fields changed.
pub fn cluster(changes: Value) -> Value {
    let mut cluster = json!({"server": LAB.server(), "certificate-authority": LAB.certificate_authority()});
    cluster.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    cluster
}

pub fn admin_user() -> Value {
    json!({"token": LAB.admin_token()})
}

/// A kubeconfig in a folder of its own, with one context, named `it`.
pub struct Kubeconfig {
    pub folder: TempDir,
    pub file: PathBuf,
}

impl Kubeconfig {
    pub fn new(cluster: Value, user: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let kubeconfig = Self { file: folder.path().join("config"), folder };
        kubeconfig.rewrite(cluster, user);
        kubeconfig
    }

    pub fn rewrite(&self, cluster: Value, user: Value) {
        let content = json!({
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": user}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        });
        std::fs::rename(self.beside("draft", &qd_manifest::write(&content)), &self.file).unwrap();
    }

    pub fn beside(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    pub async fn open(&self) -> Result<Arc<dyn Connection>> {
        qd_connect::open(&Target::Context { file: self.file.clone(), name: "it".into() }, &brisk()).await
    }

    pub fn works_in_kubectl(&self) -> bool {
        LAB.kubectl(&["--kubeconfig", self.file.to_str().unwrap(), "--context=it", "get", "--raw=/version"]).is_ok()
    }

    pub async fn refusal(&self) -> Error {
        self.open().await.err().expect("it should not open")
    }
}

/// Whether the connection is the admin's, as opposed to nobody's or the confined user's.
pub async fn is_admin(connection: &dyn Connection) -> bool {
    connection.get(&"Namespace".into(), &"kube-system".into()).await.is_ok()
}

pub async fn execute(connection: &dyn Connection, kind: &str, operation: Operation, mode: Mode) -> Result<Outcome> {
    connection.execute(&Step::new("test".into(), kind.into(), operation), mode).await
}

pub async fn create(connection: &dyn Connection, value: Value, mode: Mode) -> Result<Outcome> {
    let kind = KindId::stated_by(&value).unwrap();
    execute(connection, &kind, Operation::Create { body: value.into() }, mode).await
}

pub fn object(kind: &str, namespace: &str, name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"namespace": namespace, "name": name}})
}

pub fn pod(name: &str) -> Value {
    let mut pod = object("Pod", "default", name);
    pod["spec"] = json!({"containers": [{"name": "a", "image": "a"}, {"name": "b", "image": "b"}]});
    pod
}

pub async fn status_once(
    connection: &dyn Connection,
    holds: impl FnMut(&ConnectionStatus) -> bool,
) -> ConnectionStatus {
    timeout(DEADLINE, connection.status().wait_for(holds)).await.unwrap().unwrap().clone()
}

pub fn serves(status: &ConnectionStatus, kind: &str) -> bool {
    status.kinds.iter().any(|served| served.id == kind)
}

/// What a subscriber knows from the events so far.
pub struct Mirror {
    events: BoxStream<'static, Event>,
    pub objects: BTreeMap<String, Value>,
    pub listed: bool,
    pub namespaces: Option<Vec<String>>,
    pub interruption: Option<Error>,
}

impl Mirror {
    pub fn of(connection: &dyn Connection, query: impl Into<Query>) -> Self {
        let events = connection.subscribe(&query.into());
        Self { events, objects: BTreeMap::new(), listed: false, namespaces: None, interruption: None }
    }

    pub async fn listed(connection: &dyn Connection, query: impl Into<Query>) -> Self {
        let mut mirror = Self::of(connection, query);
        mirror.until(|mirror| mirror.listed).await;
        mirror
    }

    pub fn keys(&self) -> Vec<&str> {
        self.objects.keys().map(String::as_str).collect()
    }

    pub async fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        self.until_within(DEADLINE, holds).await;
    }

    pub async fn until_within(&mut self, limit: Duration, holds: impl Fn(&Self) -> bool) {
        let deadline = tokio::time::Instant::now() + limit;
        while !holds(self) {
            let Ok(event) = tokio::time::timeout_at(deadline, self.events.next()).await else {
                panic!("still {:?}, {:?}", self.keys(), self.interruption)
            };
            match event.unwrap() {
                Event::Listing => (self.objects, self.listed) = (BTreeMap::new(), false),
                Event::Objects(objects) => {
                    self.objects.extend(objects.into_iter().map(|it| (it.key.to_string(), it.value())))
                }
                Event::Listed { namespaces } => {
                    (self.listed, self.namespaces, self.interruption) = (true, namespaces, None)
                }
                Event::Deleted(key) => drop(self.objects.remove(&*key)),
                Event::Interrupted(error) => self.interruption = Some(error),
                Event::Resumed => self.interruption = None,
            }
        }
    }
}
