//! Applying a reviewed change, step by step.

use std::sync::Arc;
use std::time::{Duration, Instant};

use qd_connect::{Capability, Mode, Outcome, Reason};
use qd_model::step::Operation;
use qd_model::{Finding, Link, Object, catalog};
use qd_spec::plan::StepState;
use tokio::sync::watch;

use super::check::{lacks_prerequisite, refusals};
use super::identity::session_on;
use super::losses::ensure_no_new_contents;
use super::operation::{evicts, lets_go, removes};
use super::proposal::{Proposal, Subject};
use super::send::{assign, send};
use super::waiting::obstacle;
use crate::connection::Connections;
use crate::history::{Bodies, ChangeId, Entry, Journal, Origin};
use crate::{Error, ErrorCode, Result};

const FIRST_RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(3);
/// How long a new namespace or kind may take to become usable.
const PREREQUISITE_TIMEOUT: Duration = Duration::from_secs(30);

/// What the journal is to hold about each step before any is sent.
pub(super) async fn pending_steps(connections: &Connections, proposal: &Proposal) -> Result<Vec<(Entry, Bodies)>> {
    let mut steps = Vec::new();
    for (position, planned) in proposal.change.steps.iter().enumerate() {
        if planned.is_effect {
            break;
        }
        let bodies = Bodies { step: planned.step.clone(), after: None, receipt: None };
        steps.push((entry(connections, proposal, position).await?, bodies));
    }
    Ok(steps)
}

/// Journals the change, and starts a task that sends its steps.
pub(super) async fn start(
    connections: Arc<Connections>,
    journal: Arc<Journal>,
    title: &str,
    proposal: Arc<Proposal>,
    steps: Vec<(Entry, Bodies)>,
) -> Result<ChangeId> {
    let id = ChangeId::new();
    let run = Run { cancelled: journal.running.insert(&id)?, connections, journal, id: id.clone(), proposal, steps };
    let origin = match &run.proposal.subject {
        Subject::Intents(_) | Subject::Files(_) => Origin::New,
        Subject::Undo(change) => Origin::Undoes(change),
        Subject::Continue(change) => Origin::Continues(change),
    };
    run.journal.insert(&id, title, origin, &run.steps).await?;
    run.journal.try_expire().await;
    tokio::spawn(run.all_steps());
    Ok(id)
}

async fn entry(connections: &Connections, proposal: &Proposal, position: usize) -> Result<Entry> {
    let planned = &proposal.change.steps[position];
    let (step, cluster) = (&planned.step, proposal.clusters.get(&planned.step.connection));
    let session = session_on(connections, &step.connection, cluster).await?;
    let restored = step.restores.as_ref().filter(|_| matches!(step.operation, Operation::Create { .. }));
    let object = step.operation.before().map(|body| &body.value).or(planned.target.as_ref());
    Ok(Entry {
        connection: step.connection.clone(),
        connection_name: connections.profile(&step.connection)?.lasting_name().to_owned(),
        cluster: cluster.cloned(),
        user: connections.profile(&step.connection)?.user,
        live: session.can(Capability::Live),
        kind: step.kind.clone(),
        key: step.operation.key().cloned(),
        uid: object.map(|value| catalog::meta(&step.kind, value)).unwrap_or_default().uid.into(),
        former_uid: restored.map(|restored| restored.uid.clone()),
        from_files: matches!(proposal.subject, Subject::Files(_)),
        label: proposal.labels[position].clone(),
        state: StepState::Pending,
        removes: removes(&step.operation),
        lets_go: lets_go(step),
        was_gone: false,
        is_partial: false,
        has_receipt: false,
        workloads: affected_workloads(proposal, position),
        job: None,
        message: None,
        refusals: Vec::new(),
    })
}

/// The workloads that the effects of this step write.
fn affected_workloads(proposal: &Proposal, position: usize) -> Vec<Link> {
    let effects = proposal.change.steps[position + 1..].iter().take_while(|planned| planned.is_effect);
    let workloads =
        effects.map(|planned| &planned.step).filter(|step| catalog::pod_template_path(&step.kind).is_some());
    let written =
        workloads.filter_map(|step| Some(Object::named(step.kind.clone(), step.operation.body()?.value.clone())));
    written.map(|Object { kind, key, .. }| Link { kind, key }).collect()
}

/// A change that is being applied. It counts as running until this is dropped.
struct Run {
    connections: Arc<Connections>,
    journal: Arc<Journal>,
    id: ChangeId,
    proposal: Arc<Proposal>,
    steps: Vec<(Entry, Bodies)>,
    cancelled: watch::Receiver<bool>,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.journal.running.remove(&self.id);
    }
}

impl Run {
    async fn all_steps(mut self) {
        let (mut pause, mut last_progress) = (FIRST_RETRY_DELAY, Instant::now());
        loop {
            let is_open = |at: &usize| matches!(self.steps[*at].0.state, StepState::Pending | StepState::Waiting);
            let open: Vec<_> = (0..self.steps.len()).filter(is_open).collect();
            let mut held = false;
            for position in open {
                // Actions do not depend on each other, so one pod's budget does not hold up the rest of a drain.
                let is_action = matches!(self.steps[position].1.step.operation, Operation::Action { .. });
                if *self.cancelled.borrow() || (held && !is_action) {
                    break;
                }
                match self.step(position, last_progress).await {
                    StepState::Waiting if is_action => held = true,
                    StepState::Waiting => {
                        held = true;
                        break;
                    }
                    state if state.is_done() => (pause, last_progress) = (FIRST_RETRY_DELAY, Instant::now()),
                    _ if evicts(&self.steps[position].1.step.operation) => {}
                    _ => return,
                }
            }
            if !held || tokio::time::timeout(pause, self.cancelled.wait_for(|cancelled| *cancelled)).await.is_ok() {
                return;
            }
            pause = MAX_RETRY_DELAY.min(pause * 2);
        }
    }

    async fn step(&mut self, position: usize, last_progress: Instant) -> StepState {
        if let Some(cause) = obstacle(&self.connections, &self.proposal.change.steps[position]).await {
            return self.hold(position, cause).await;
        }
        self.steps[position].0.state = StepState::Sending;
        let sent = match self.record(position).await {
            Ok(()) => self.send(position).await,
            Err(cause) => {
                Err(Error::failed(format!("Not sent, because history could not be written. {}", cause.message)))
            }
        };

        let planned = &self.proposal.change.steps;
        let is_retryable = |cause: &Error| {
            cause.code == ErrorCode::TryLater
                || (cause.code == ErrorCode::Conflict && planned[position].awaits_namesake())
                || (lacks_prerequisite(planned, position, cause) && last_progress.elapsed() < PREREQUISITE_TIMEOUT)
        };
        let (entry, bodies) = &mut self.steps[position];
        (entry.state, entry.message) = match sent {
            Ok(Outcome { key, after, job, warnings, receipt }) => {
                if let Some(after) = &after {
                    let meta = catalog::meta(&entry.kind, &after.value);
                    (entry.uid, entry.label.name) = (meta.uid.into(), meta.name.into());
                    bodies.step.assigned.clear();
                }
                entry.key = key.or(entry.key.take());
                entry.job = job.map(|(kind, key)| Link { kind, key });
                entry.has_receipt = receipt.is_some();
                (bodies.after, bodies.receipt) = (after, receipt);
                let state = if entry.job.is_some() { StepState::Accepted } else { StepState::Applied };
                (state, (!warnings.is_empty()).then(|| warnings.join(" ")))
            }
            // A document that has left its file may have moved to another, so that is not the same as deleted.
            Err(cause) if cause.code == ErrorCode::NotFound && entry.removes && entry.live => {
                entry.was_gone = true;
                (StepState::Applied, Some("It was gone already.".to_owned()))
            }
            Err(cause) if cause.code == ErrorCode::OutcomeUnknown => (StepState::Unknown, Some(cause.message)),
            Err(cause) if is_retryable(&cause) => (StepState::Waiting, Some(cause.message)),
            Err(cause) => {
                entry.is_partial = cause.reason == Some(Reason::PartlyApplied);
                // A fix can quote a value, and entries are stored plain.
                entry.refusals = refusals(&planned[position], &cause).map(|one| Finding { fix: None, ..one }).collect();
                (StepState::Failed, Some(cause.message))
            }
        };
        let state = entry.state;
        tracing::info!(change = %self.id, position, connection = %entry.connection, kind = %entry.kind, ?state, "step");
        if let Err(cause) = self.record(position).await {
            tracing::error!(%cause, "a step's outcome is known only until the app quits");
        }
        state
    }

    /// Marks a step that was not sent as waiting.
    async fn hold(&mut self, position: usize, cause: String) -> StepState {
        let entry = &mut self.steps[position].0;
        if entry.message.as_ref() != Some(&cause) {
            (entry.state, entry.message) = (StepState::Waiting, Some(cause));
            if let Err(cause) = self.record(position).await {
                tracing::error!(%cause, "why a step waits is known only until the app quits");
            }
        }
        StepState::Waiting
    }

    async fn send(&mut self, position: usize) -> Result<Outcome> {
        let (earlier, rest) = self.steps.split_at_mut(position);
        let (entry, Bodies { step, .. }) = &mut rest[0];
        let session = session_on(&self.connections, &step.connection, entry.cluster.as_ref()).await?;
        self.connections.ensure_writable(&step.connection)?;
        if entry.cluster.is_some() {
            session.connection.catch_up().await?;
            ensure_no_new_contents(&session, &self.proposal.change.steps[position]).await?;
        }
        assign(step, |source| Some(&earlier.get(source)?.1.after.as_ref()?.value))?;
        send(&session, step, Mode::Apply).await
    }

    async fn record(&self, position: usize) -> Result<()> {
        let (entry, bodies) = &self.steps[position];
        self.journal.update(&self.id, position as u32, entry, bodies).await
    }
}
