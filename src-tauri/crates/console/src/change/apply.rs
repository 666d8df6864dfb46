//! Applying a reviewed change, step by step.

use std::sync::Arc;
use std::time::{Duration, Instant};

use qd_connect::{Capability, Mode, Outcome};
use qd_spec::kubernetes::actions::EVICT;
use qd_spec::plan::StepState;
use qd_spec::row::Link;
use qd_spec::step::Operation;
use qd_spec::{Finding, registry};
use tokio::sync::watch;

use super::check::{lacks_prerequisite, refusals};
use super::journal::{Bodies, Entry};
use super::losses::ensure_no_newcomer;
use super::propose::{Proposal, Subject};
use super::send::{assign, send};
use super::{ChangeId, ReviewId};
use crate::{Console, Error, ErrorCode, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// How long a new namespace or kind may take to become usable.
const PREREQUISITE_TIMEOUT: Duration = Duration::from_secs(30);

impl Console {
    /// Returns once the change is journalled. It goes on by itself, and [`Self::watch_change`] follows it.
    pub async fn apply(self: &Arc<Self>, review: &ReviewId, typed: &[String]) -> Result<ChangeId> {
        let proposal = self.proposal(review)?;
        // The connection's settings may have changed since the review was shown.
        let shown = self.present(&proposal).await?;
        shown.connections.iter().try_for_each(|badge| self.ensure_writable(&badge.id))?;
        if let Some(obstacle) = shown.blocked {
            return Err(Error::invalid(obstacle));
        }
        if let Some(name) = shown.names_to_type.iter().find(|name| !typed.iter().any(|own| own.trim() == name.trim())) {
            return Err(Error::invalid(format!("Type “{name}” to confirm this change.")));
        }
        let mut steps = Vec::new();
        for (position, planned) in proposal.change.steps.iter().enumerate() {
            let bodies = Bodies { step: planned.step.clone(), after: None, receipt: None };
            steps.push((self.entry(&proposal, position).await?, bodies));
        }
        self.close_review(review)?;

        let started = self.start_run(&shown.title, proposal.clone(), steps).await;
        started.map_err(|cause| {
            // The review stays open, so that Apply can be tried again.
            self.changes.proposals.lock().push_back(proposal);
            Error::failed(format!("Nothing was sent, because history could not be written. {}", cause.message))
        })
    }

    async fn start_run(
        self: &Arc<Self>,
        title: &str,
        proposal: Arc<Proposal>,
        steps: Vec<(Entry, Bodies)>,
    ) -> Result<ChangeId> {
        let id = ChangeId(uuid::Uuid::new_v4().to_string());
        let run = Run { cancelled: self.mark_running(&id)?, console: self.clone(), id: id.clone(), proposal, steps };
        self.open_journal(&id, title, &run.proposal.subject, &run.steps).await?;
        self.expire_history_if_possible();
        tokio::spawn(run.all_steps());
        Ok(id)
    }

    /// Of two clicks on Apply, only one gets past this.
    fn close_review(&self, review: &ReviewId) -> Result<()> {
        let mut proposals = self.changes.proposals.lock();
        let position = proposals.iter().position(|proposal| proposal.id == *review);
        position
            .and_then(|at| proposals.remove(at))
            .map(drop)
            .ok_or_else(|| Error::invalid("This change is being applied."))
    }

    async fn entry(&self, proposal: &Proposal, position: usize) -> Result<Entry> {
        let planned = &proposal.change.steps[position];
        let (step, cluster) = (&planned.step, proposal.clusters.get(&planned.step.connection));
        let session = self.session_on(&step.connection, cluster).await?;
        let restored = step.restores.as_ref().filter(|_| matches!(step.operation, Operation::Create { .. }));
        let object = step.operation.before().map(|body| &body.value).or(planned.target.as_ref());
        Ok(Entry {
            connection: step.connection.clone(),
            connection_name: self.profile(&step.connection)?.name,
            cluster: cluster.cloned(),
            user: self.profile(&step.connection)?.user,
            live: session.can(Capability::Live),
            kind: step.kind.clone(),
            key: step.operation.key().cloned(),
            uid: object.map(registry::definition(&step.kind).meta).unwrap_or_default().uid.into(),
            former_uid: restored.map(|restored| restored.uid.clone()),
            from_files: matches!(proposal.subject, Subject::Files(_)),
            label: proposal.labels[position].clone(),
            state: StepState::Pending,
            removes: removes(&step.operation),
            was_gone: false,
            job: None,
            message: None,
            refusals: Vec::new(),
        })
    }
}

pub(super) fn removes(operation: &Operation) -> bool {
    matches!(operation, Operation::Delete { .. }) || evicts(operation)
}

/// As in `kubectl drain`, a pod that cannot be evicted does not keep the others from it.
pub(super) fn evicts(operation: &Operation) -> bool {
    matches!(operation, Operation::Action { name, .. } if name == EVICT)
}

struct Run {
    console: Arc<Console>,
    id: ChangeId,
    proposal: Arc<Proposal>,
    steps: Vec<(Entry, Bodies)>,
    cancelled: watch::Receiver<bool>,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.console.mark_stopped(&self.id);
    }
}

impl Run {
    async fn all_steps(mut self) {
        let (mut pause, mut last_progress) = (FIRST_PAUSE, Instant::now());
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
                    state if state.is_done() => (pause, last_progress) = (FIRST_PAUSE, Instant::now()),
                    _ if evicts(&self.steps[position].1.step.operation) => {}
                    _ => return,
                }
            }
            if !held || tokio::time::timeout(pause, self.cancelled.wait_for(|cancelled| *cancelled)).await.is_ok() {
                return;
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn step(&mut self, position: usize, last_progress: Instant) -> StepState {
        self.steps[position].0.state = StepState::Sending;
        let sent = match self.record(position).await {
            Ok(()) => self.send(position).await,
            Err(cause) => {
                Err(Error::failed(format!("Not sent, because history could not be written. {}", cause.message)))
            }
        };

        let planned = &self.proposal.change.steps;
        let worth_waiting = |cause: &Error| {
            cause.code == ErrorCode::TryLater
                || (cause.code == ErrorCode::Conflict && planned[position].awaits_removal)
                || (lacks_prerequisite(planned, position, cause) && last_progress.elapsed() < PREREQUISITE_TIMEOUT)
        };
        let (entry, bodies) = &mut self.steps[position];
        (entry.state, entry.message) = match sent {
            Ok(Outcome { key, after, job, warnings, receipt }) => {
                if let Some(after) = &after {
                    let meta = (registry::definition(&entry.kind).meta)(&after.value);
                    (entry.uid, entry.label.name) = (meta.uid.into(), meta.name.into());
                    bodies.step.assigned.clear();
                }
                entry.key = key.or(entry.key.take());
                entry.job = job.map(|(kind, key)| Link { kind, key });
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
            Err(cause) if worth_waiting(&cause) => (StepState::Waiting, Some(cause.message)),
            Err(cause) => {
                // A fix can quote a value, and entries are stored plain.
                entry.refusals = refusals(&planned[position], &cause).map(|one| Finding { fix: None, ..one }).collect();
                (StepState::Failed, Some(cause.message))
            }
        };
        let state = entry.state;
        tracing::info!(change = self.id.0, position, connection = %entry.connection, kind = %entry.kind, ?state, "step");
        if let Err(cause) = self.record(position).await {
            tracing::error!(%cause, "a step's outcome is known only until the app quits");
        }
        state
    }

    async fn send(&mut self, position: usize) -> Result<Outcome> {
        let (earlier, rest) = self.steps.split_at_mut(position);
        let (entry, Bodies { step, .. }) = &mut rest[0];
        let session = self.console.session_on(&step.connection, entry.cluster.as_ref()).await?;
        self.console.ensure_writable(&step.connection)?;
        if entry.cluster.is_some() {
            session.connection.catch_up().await?;
            ensure_no_newcomer(&session, &self.proposal.change.steps[position]).await?;
        }
        assign(step, |source| Some(&earlier.get(source)?.1.after.as_ref()?.value))?;
        send(&session, step, Mode::Apply).await
    }

    async fn record(&self, position: usize) -> Result<()> {
        let (entry, bodies) = &self.steps[position];
        self.console.journal(&self.id, position as u32, entry, bodies).await
    }
}
