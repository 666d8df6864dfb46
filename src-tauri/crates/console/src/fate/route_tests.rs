//! Runs FATE's toy job between two parties, and remembers how it went.

use std::sync::Arc;
use std::time::Duration;

use qd_kinds::fate::federation::{RouteTest, TestOutcome, mark_tested};
use qd_model::fate::flow::{FLOW_JOB, FlowJob, JobState};
use qd_model::{Reference, from_value};
use qd_spec::plan::StepState;
use serde::{Deserialize, Serialize};
use tokio::sync::{OnceCell, watch};

use super::federation::{FederationScope, FederationView, watch_parties};
use super::test_job::{TestJob, test_job};
use crate::change::{Changes, Review};
use crate::connection::Connections;
use crate::history::{ChangeId, History};
use crate::storage::Database;
use crate::view::{ViewId, Views, deduplicated};
use crate::{ErrorCode, Result};

const STORED: &str = "route-test/";
const POLL: Duration = Duration::from_secs(1);

/// A test, and the change that submitted its job.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    change: ChangeId,
    test: RouteTest,
}

/// The latest test between each two parties.
pub struct RouteTests {
    database: Arc<Database>,
    connections: Arc<Connections>,
    changes: Arc<Changes>,
    history: Arc<History>,
    records: watch::Sender<Vec<Record>>,
    loaded: OnceCell<()>,
}

impl RouteTests {
    pub(crate) fn new(
        database: Arc<Database>,
        connections: Arc<Connections>,
        changes: Arc<Changes>,
        history: Arc<History>,
    ) -> Self {
        Self { database, connections, changes, history, records: watch::Sender::default(), loaded: OnceCell::new() }
    }

    /// Follows the parties of several connections as one graph, with the tests of its routes.
    pub fn watch_federation(
        self: &Arc<Self>,
        views: &Views,
        scope: FederationScope,
        sink: impl Fn(FederationView) + Send + 'static,
    ) -> ViewId {
        let tests = self.clone();
        views.start(None, async move {
            tests.load().await;
            let (drawn, mut graphs) = watch::channel(None);
            let (mut records, mut sink) = (tests.records.subscribe(), deduplicated(sink));
            let drawing = watch_parties(tests.connections.clone(), scope, move |view| drop(drawn.send(Some(view))));
            let marking = async move {
                loop {
                    // With no connection to read, the graph is drawn once and its sender is gone.
                    tokio::select! {
                        Ok(()) = graphs.changed() => {}
                        Ok(()) = records.changed() => {}
                        else => return,
                    }
                    let known: Vec<_> = records.borrow_and_update().iter().map(|it| it.test.clone()).collect();
                    let latest: Option<FederationView> = graphs.borrow_and_update().clone();
                    if let Some(mut view) = latest {
                        mark_tested(&mut view.graph, &mut view.pairs, &known);
                        sink(view);
                    }
                }
            };
            tokio::join!(drawing, marking);
        })
    }

    /// Proposes the toy job between the parties of two nodes. Once that is applied, the test is followed to its end.
    pub async fn propose(self: &Arc<Self>, scope: &FederationScope, from: &str, to: &str) -> Result<Review> {
        self.load().await;
        let TestJob { title, intent, pair } = test_job(&self.connections, scope, [from, to]).await?;
        let review = self.changes.propose_titled(title, vec![intent]).await?;
        let (applied, tests) = (self.changes.when_applied(&review.id), self.clone());
        tokio::spawn(async move {
            let Ok(change) = applied.await else { return };
            let test = RouteTest {
                nodes: pair.nodes,
                setup: pair.setup,
                outcome: TestOutcome::Running,
                time: now(),
                job: None,
            };
            let record = Record { change, test };
            tests.records.send_modify(|all| {
                all.retain(|other| other.test.nodes != record.test.nodes);
                all.push(record.clone());
            });
            tests.follow(record).await;
        });
        Ok(review)
    }

    /// Reads the stored tests, and takes up those that were running. That opens connections, so it waits until needed.
    async fn load(self: &Arc<Self>) {
        let read = || async {
            let stored = self.database.settings::<Record>(STORED).await;
            let stored = stored.inspect_err(|cause| tracing::warn!(%cause, "route tests could not be read"));
            let records: Vec<_> = stored.into_iter().flatten().map(|(_, record)| record).collect();
            self.records.send_replace(records.clone());
            for record in records.into_iter().filter(|record| record.test.outcome == TestOutcome::Running) {
                tokio::spawn(self.clone().follow(record));
            }
        };
        self.loaded.get_or_init(read).await;
    }

    async fn follow(self: Arc<Self>, mut record: Record) {
        self.save(&record).await;
        let (outcome, ended) = match self.submitted(&record).await {
            Ok(job) => {
                record.test.job = Some(job.clone());
                self.save(&record).await;
                let unknown = |cause| (inconclusive(format!("How its job ended is not known. {cause}")), None);
                self.ending(&job).await.unwrap_or_else(unknown)
            }
            Err(outcome) => (outcome, None),
        };
        (record.test.outcome, record.test.time) = (outcome, ended.unwrap_or_else(now));
        self.save(&record).await;
    }

    /// The test's job, or how the test ended without one.
    async fn submitted(&self, record: &Record) -> Result<Reference, TestOutcome> {
        if let Some(job) = &record.test.job {
            return Ok(job.clone());
        }
        let change = self.history.settled(&record.change).await.map_err(|cause| inconclusive(cause.to_string()))?;
        let Some(step) = change.steps.into_iter().next() else { return Err(inconclusive("No job was sent.")) };
        match (step.state, step.reference) {
            (StepState::Applied | StepState::Accepted, Some(job)) => Ok(job),
            // FATE-Flow creates a job at every party before it answers, so a dead route fails here.
            (StepState::Failed, _) => Err(TestOutcome::Failed { cause: step.message.unwrap_or_default() }),
            _ => Err(inconclusive(step.message.unwrap_or_else(|| "No job was sent.".to_owned()))),
        }
    }

    /// Waits for a job to end, and gives the time at which it did.
    async fn ending(&self, job: &Reference) -> Result<(TestOutcome, Option<i64>)> {
        let mut is_first = true;
        loop {
            if !std::mem::take(&mut is_first) {
                tokio::time::sleep(POLL).await;
            }
            // A removed connection will never answer; any other may again.
            self.connections.profile(&job.connection)?;
            let Ok(session) = self.connections.session(&job.connection).await else { continue };
            // The list is shared with the pages that show jobs, but only the job itself is sure to have its cause.
            let jobs = session.snapshot(&[FLOW_JOB]).await;
            let listed = jobs.look_up_key(FLOW_JOB, &job.key).ok().flatten().and_then(|it| it.summary::<FlowJob>());
            if listed.is_some_and(|status| !status.state.has_ended()) {
                continue;
            }
            let status = match session.connection.get(&FLOW_JOB.into(), &job.key).await {
                Ok(body) => from_value::<FlowJob>(&body.value).status,
                Err(cause) if cause.code == ErrorCode::NotFound => return Err(cause),
                Err(_) => continue,
            };
            let seconds = status.ended.zip(status.started).and_then(|(end, start)| u32::try_from(end - start).ok());
            let outcome = match status.state {
                state if !state.has_ended() => continue,
                JobState::Stopped => inconclusive("Its job was stopped."),
                JobState::Succeeded if status.standalone => {
                    inconclusive("This FATE-Flow is standalone and played both parties itself, so no route was used.")
                }
                JobState::Succeeded => TestOutcome::Passed { seconds },
                JobState::Unknown | JobState::Skipped => inconclusive("Its job ended in a state that is not known."),
                JobState::TimedOut => TestOutcome::Failed { cause: "The job did not end in time.".to_owned() },
                _ => TestOutcome::Failed { cause: status.cause },
            };
            return Ok((outcome, status.ended));
        }
    }

    /// Does nothing once a later test of the same parties has begun.
    async fn save(&self, record: &Record) {
        if self.records.borrow().iter().all(|own| own.change != record.change) {
            return;
        }
        if let Err(cause) =
            self.database.put_setting(&format!("{STORED}{}", record.test.nodes.join("\n")), record).await
        {
            tracing::warn!(%cause, "a route test could not be stored");
        }
        self.records.send_modify(|all| {
            all.iter_mut().filter(|own| own.change == record.change).for_each(|own| own.clone_from(record))
        });
    }
}

fn inconclusive(cause: impl Into<String>) -> TestOutcome {
    TestOutcome::Inconclusive { cause: cause.into() }
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
