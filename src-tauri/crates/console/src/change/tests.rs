//! What no API server does on demand: jobs, lost answers, and no dry run or versions.

use std::sync::Arc;

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use parking_lot::Mutex;
use qd_connect::{Capability, Connection, ConnectionStatus, Event, Mode, Outcome, Query};
use qd_manifest::{Edit, FieldPath};
use qd_model::step::{Body, Step};
use qd_model::{Key, KindId, Reference};
use qd_spec::plan::{Intent, StepState};
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use super::*;
use crate::connection::Session;
use crate::history::{ChangeState, ChangeSummary};
use crate::{Config, Console, Error, ErrorCode, Result};

/// Holds one object, and answers every write with `reply`, or never.
#[derive(Default)]
struct Service {
    object: Mutex<Value>,
    reply: Option<Result<Outcome>>,
    received: Mutex<Vec<Step>>,
    reached: Notify,
}

#[async_trait]
impl Connection for Service {
    fn capabilities(&self) -> Vec<Capability> {
        vec![Capability::Live]
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        watch::channel(ConnectionStatus::default()).1
    }

    fn subscribe(&self, _: &Query) -> BoxStream<'static, Event> {
        stream::iter([Event::Listing, Event::Listed { namespaces: None }]).chain(stream::pending()).boxed()
    }

    async fn get(&self, _: &KindId, _: &Key) -> Result<Body> {
        Ok(self.object.lock().clone().into())
    }

    async fn execute(&self, step: &Step, _: Mode) -> Result<Outcome> {
        self.received.lock().push(step.clone());
        self.reached.notify_one();
        match &self.reply {
            Some(reply) => reply.clone(),
            None => std::future::pending().await,
        }
    }
}

struct Fixture {
    console: Console,
    service: Arc<Service>,
    review: Review,
    data: tempfile::TempDir,
}

impl Fixture {
    /// With the review of setting `size` to 2.
    async fn new(reply: Option<Result<Outcome>>) -> Self {
        let data = tempfile::tempdir().unwrap();
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).await.unwrap();
        let connection = console.connections.add_folder(data.path()).await.unwrap();
        let service = Arc::new(Service { object: json!({"size": 1}).into(), reply, ..Service::default() });
        console.connections.insert_session(Session::new(connection.clone(), service.clone()));
        let reference = Reference { connection, kind: "ConfigMap".into(), key: "7".into() };
        let edits = vec![Edit::set(FieldPath::of("size"), 2)];
        let review = console.changes.propose(vec![Intent::Edit { reference, edits }]).await.unwrap();
        Self { console, service, review, data }
    }

    async fn apply(&self) -> ChangeSummary {
        self.console.history.settled(&self.console.changes.apply(&self.review.id, &[]).await.unwrap()).await.unwrap()
    }
}

#[tokio::test]
async fn without_versions_an_update_reads_the_object_again() {
    let merging = Fixture::new(Some(Ok(Outcome::default()))).await;
    assert!(merging.review.notes[0].text.contains("no dry run") && merging.service.received.lock().is_empty());
    *merging.service.object.lock() = json!({"size": 1, "colour": "red"});
    merging.apply().await;
    assert_eq!(merging.service.received.lock()[0].operation.body().unwrap().value, json!({"size": 2, "colour": "red"}));

    let clashing = Fixture::new(Some(Ok(Outcome::default()))).await;
    *clashing.service.object.lock() = json!({"size": 3});
    assert!(clashing.apply().await.steps[0].message.as_ref().unwrap().contains("changed size"));
    assert!(clashing.service.received.lock().is_empty());
}

#[tokio::test]
async fn a_step_that_a_job_takes_on_is_accepted() {
    let fixture = Fixture::new(Some(Ok(Outcome { job: Some(("Job".into(), "1".into())), ..Outcome::default() }))).await;
    assert_eq!(fixture.apply().await.state, ChangeState::Accepted);
}

#[tokio::test]
async fn a_step_whose_answer_is_lost_is_not_sent_again() {
    let fixture = Fixture::new(Some(Err(Error::new(ErrorCode::OutcomeUnknown, "No answer.")))).await;
    let change = fixture.apply().await;
    assert_eq!((change.state, fixture.service.received.lock().len()), (ChangeState::Unknown, 1));
    assert!(fixture.console.changes.propose_continue(&change.id).await.unwrap().notes[0].text.contains("was lost"));
}

#[tokio::test]
async fn a_step_is_journalled_before_it_is_sent() {
    let fixture = Fixture::new(None).await;
    let id = fixture.console.changes.apply(&fixture.review.id, &[]).await.unwrap();
    fixture.service.reached.notified().await;
    assert_eq!(fixture.console.history.get(&id).await.unwrap().steps[0].state, StepState::Sending);
    let second_instance =
        Console::open(Config { data_dir: fixture.data.path().into(), kubeconfigs: Vec::new() }).await.unwrap();
    assert_eq!(second_instance.history.get(&id).await.unwrap().steps[0].state, StepState::Sending);
    // As a crash would, this lifts the lock and journals nothing.
    fixture.console.changes.journal.running.remove(&id);
    assert_eq!(second_instance.history.get(&id).await.unwrap().steps[0].state, StepState::Unknown);
}
