use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use qd_connect::{Connection, Error, Event, Mode, Options, Outcome, Result, Standing, Target};
use qd_lab::{ADMIN_CONTEXT, Lab};
use qd_spec::KindId;
use qd_spec::step::{Operation, Step};
use serde_json::{Value, json};
use tokio::time::timeout;

pub static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::start(qd_lab::Options::bare()).unwrap());

const DEADLINE: Duration = Duration::from_secs(120);

pub async fn open_lab(context: &str, options: &Options) -> Arc<dyn Connection> {
    qd_connect::open(&Target::Context { file: LAB.kubeconfig().into(), name: context.into() }, options).await.unwrap()
}

pub async fn admin() -> Arc<dyn Connection> {
    open_lab(ADMIN_CONTEXT, &Options::default()).await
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

pub async fn standing_once(connection: &dyn Connection, holds: impl FnMut(&Standing) -> bool) -> Standing {
    timeout(DEADLINE, connection.standing().wait_for(holds)).await.unwrap().unwrap().clone()
}

pub fn serves(standing: &Standing, kind: &str) -> bool {
    standing.kinds.iter().any(|served| served.id == kind)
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
    pub fn of(connection: &dyn Connection, kind: &str) -> Self {
        let events = connection.subscribe(&kind.into());
        Self { events, objects: BTreeMap::new(), listed: false, namespaces: None, interruption: None }
    }

    pub async fn listed(connection: &dyn Connection, kind: &str) -> Self {
        let mut mirror = Self::of(connection, kind);
        mirror.until(|mirror| mirror.listed).await;
        mirror
    }

    pub fn keys(&self) -> Vec<&str> {
        self.objects.keys().map(String::as_str).collect()
    }

    pub async fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let deadline = tokio::time::Instant::now() + DEADLINE;
        while !holds(self) {
            let Ok(event) = tokio::time::timeout_at(deadline, self.events.next()).await else {
                panic!("still {:?}, {:?}", self.keys(), self.interruption)
            };
            match event.unwrap() {
                Event::Listing => (self.objects, self.listed) = (BTreeMap::new(), false),
                Event::Objects(objects) => {
                    self.objects.extend(objects.into_iter().map(|it| (it.key.to_string(), it.value)))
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
