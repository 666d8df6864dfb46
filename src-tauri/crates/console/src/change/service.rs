//! The [`Changes`] service.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use qd_kinds::kubernetes::actions::AdminAction;
use qd_model::Reference;
use qd_spec::plan::{Choices, DRAIN_FIRST, Intent, ReviewChoice};
use tokio::sync::{oneshot, watch};

use super::actions::action_intents;
use super::apply;
use super::files::Files;
use super::progress::{Progress, ReviewProgress};
use super::proposal::{Proposal, ReviewId, Subject};
use super::propose::propose;
use super::review::{Review, present};
use super::waiting::deletion;
use crate::connection::Connections;
use crate::history::{Bodies, ChangeId, Journal};
use crate::view::ViewId;
use crate::{Error, Result};

/// The window never says that it has closed a review, so only this many of the latest are kept.
const KEPT_REVIEWS: usize = 8;

/// Proposes changes, holds their reviews, and applies them. Only [`Self::apply`] writes to a connection.
pub struct Changes {
    pub(super) journal: Arc<Journal>,
    connections: Arc<Connections>,
    /// The open reviews, oldest first.
    proposals: Mutex<VecDeque<Arc<Proposal>>>,
    /// Who waits for an open review to be applied.
    awaited: Mutex<HashMap<ReviewId, oneshot::Sender<ChangeId>>>,
    progress: watch::Sender<Option<ReviewProgress>>,
    /// The serial of the checking that was last cancelled.
    cancelled: watch::Sender<Option<u32>>,
}

impl Changes {
    pub(crate) fn new(journal: Arc<Journal>, connections: Arc<Connections>) -> Self {
        Self {
            journal,
            connections,
            proposals: Mutex::default(),
            awaited: Mutex::default(),
            progress: watch::Sender::new(None),
            cancelled: watch::Sender::new(None),
        }
    }

    /// Opens a review of these intents. Its id is what [`Self::apply`] takes.
    pub async fn propose(&self, intents: Vec<Intent>) -> Result<Review> {
        self.open_review(None, Subject::Intents(intents), Choices::new()).await
    }

    /// Like [`Self::propose`], with a title for Review and History, such as "Drain node-1".
    pub(crate) async fn propose_titled(&self, title: impl Into<String>, intents: Vec<Intent>) -> Result<Review> {
        self.open_review(Some(title.into()), Subject::Intents(intents), Choices::new()).await
    }

    /// Like [`Self::propose_titled`], with Review's questions answered in advance.
    pub(crate) async fn propose_with(&self, title: String, intents: Vec<Intent>, choices: Choices) -> Result<Review> {
        self.open_review(Some(title), Subject::Intents(intents), choices).await
    }

    /// Proposes one action, such as a scale or a delete, on each of these objects.
    pub async fn propose_action(&self, objects: &[Reference], action: &AdminAction) -> Result<Review> {
        let (title, intents) = action_intents(&self.connections, objects, action).await?;
        self.propose_titled(title, intents).await
    }

    /// Proposes to apply manifests. `choices` answers Review's questions in advance.
    pub async fn propose_files(&self, files: Files, choices: Choices) -> Result<Review> {
        self.open_review(None, Subject::Files(files), choices).await
    }

    /// Proposes the reverse of a change that has stopped.
    pub async fn propose_undo(&self, change: &ChangeId) -> Result<Review> {
        self.propose_undo_with(change, Choices::new()).await
    }

    /// Like [`Self::propose_undo`], with Review's questions answered in advance.
    pub async fn propose_undo_with(&self, change: &ChangeId, choices: Choices) -> Result<Review> {
        let title = format!("Undo: {}", self.title_of_stopped(change).await?);
        self.open_review(Some(title), Subject::Undo(change.clone()), choices).await
    }

    /// Proposes the steps that a change did not complete.
    pub async fn propose_continue(&self, change: &ChangeId) -> Result<Review> {
        let title = self.title_of_stopped(change).await?;
        self.open_review(Some(title), Subject::Continue(change.clone()), Choices::new()).await
    }

    /// Reviews the same change again, with this answer to one of its questions.
    pub async fn answer_review(&self, review: &ReviewId, question: &str, choice: ReviewChoice) -> Result<Review> {
        let proposal = self.proposal(review)?;
        // A drain takes the place of the whole change, since the user should see its result before deleting.
        let drained = proposal.change.steps.iter().find(|planned| planned.question(DRAIN_FIRST) == question);
        if let Some(object) = drained.and_then(|planned| deletion(&planned.step)) {
            return self.propose_action(&[object], &AdminAction::Drain).await;
        }
        let mut choices = proposal.choices.clone();
        choices.insert(question.to_owned(), choice);
        self.open_review(proposal.title.clone(), proposal.subject.clone(), choices).await
    }

    /// Whether a later run could undo a reviewed change. With no keychain, one that may hold a secret is not stored.
    pub async fn can_undo_after_restart(&self, review: &ReviewId) -> Result<bool> {
        let proposal = self.proposal(review)?;
        for (planned, checked) in proposal.change.steps.iter().zip(&proposal.checks) {
            let bodies =
                Bodies { step: planned.step.clone(), after: checked.after().cloned().map(Into::into), receipt: None };
            if !self.journal.would_store(&bodies).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Starts to apply a reviewed change, and returns once it is journalled. History follows it from there.
    /// `typed` holds the names that the user typed to confirm it.
    pub async fn apply(&self, review: &ReviewId, typed: &[String]) -> Result<ChangeId> {
        let proposal = self.proposal(review)?;
        // The connection's settings may have changed since the review was shown.
        let shown = present(&self.connections, &proposal).await?;
        shown.connections.iter().try_for_each(|changed| self.connections.ensure_writable(&changed.id))?;
        if let Some(obstacle) = shown.blocked {
            return Err(Error::invalid(obstacle));
        }
        let is_confirmed =
            |name: &str| self.connections.is_confirmed(name, shown.connections.iter().map(|it| &it.id), typed);
        if let Some(name) = shown.names_to_type.iter().find(|name| !is_confirmed(name)) {
            return Err(Error::invalid(format!("Type “{name}” to confirm this change.")));
        }
        let steps = apply::pending_steps(&self.connections, &proposal).await?;
        self.close_review(review)?;
        let started =
            apply::start(self.connections.clone(), self.journal.clone(), &shown.title, proposal.clone(), steps).await;
        let change = started.map_err(|cause| {
            // The review stays open, so that Apply can be tried again.
            self.proposals.lock().push_back(proposal);
            Error::failed(format!("Nothing was sent, because history could not be written. {cause}"))
        })?;
        if let Some(waiting) = self.awaited.lock().remove(review) {
            waiting.send(change.clone()).ok();
        }
        Ok(change)
    }

    /// Gives the change that a review becomes, or fails once the review is dropped.
    pub(crate) fn when_applied(&self, review: &ReviewId) -> oneshot::Receiver<ChangeId> {
        let (sender, receiver) = oneshot::channel();
        self.awaited.lock().insert(review.clone(), sender);
        receiver
    }

    /// Sends no further step of a change. A step that has been sent is still waited for.
    pub fn cancel(&self, change: &ChangeId) -> Result<()> {
        self.journal.running.cancel(change)
    }

    /// How far the latest review that is not ready yet has come.
    pub fn review_progress(&self) -> watch::Receiver<Option<ReviewProgress>> {
        self.progress.subscribe()
    }

    /// Sends [`Self::review_progress`] now and whenever it changes.
    pub fn watch_review_progress(&self, sink: impl Fn(Option<ReviewProgress>) + Send + 'static) -> ViewId {
        self.connections.views.follow(self.review_progress(), sink)
    }

    /// Drops the requests of a review that is not ready yet, and makes it fail.
    pub fn cancel_review(&self, serial: u32) {
        self.cancelled.send_replace(Some(serial));
    }

    async fn open_review(&self, title: Option<String>, subject: Subject, choices: Choices) -> Result<Review> {
        let (progress, mut cancelled) = (Progress::start(self.progress.clone()), self.cancelled.subscribe());
        let serial = Some(progress.serial);
        let proposal = tokio::select! {
            proposal = Box::pin(propose(&self.connections, &self.journal, title, subject, choices, progress)) => proposal?,
            _ = async { cancelled.wait_for(|it| *it == serial).await.is_ok() } => {
                return Err(Error::failed("The review was cancelled. Nothing was changed."));
            }
        };
        let review = present(&self.connections, &proposal).await?;
        let mut proposals = self.proposals.lock();
        if proposals.len() == KEPT_REVIEWS
            && let Some(dropped) = proposals.pop_front()
        {
            self.awaited.lock().remove(&dropped.id);
        }
        proposals.push_back(Arc::new(proposal));
        Ok(review)
    }

    /// Succeeds only once for a review, so that two clicks on Apply start one change.
    fn close_review(&self, review: &ReviewId) -> Result<()> {
        let mut proposals = self.proposals.lock();
        let position = proposals.iter().position(|proposal| proposal.id == *review);
        position
            .and_then(|at| proposals.remove(at))
            .map(drop)
            .ok_or_else(|| Error::invalid("This change is being applied."))
    }

    fn proposal(&self, review: &ReviewId) -> Result<Arc<Proposal>> {
        let found = self.proposals.lock().iter().find(|proposal| proposal.id == *review).cloned();
        found.ok_or_else(|| Error::not_found("This review is no longer open. Review the change again."))
    }

    async fn title_of_stopped(&self, change: &ChangeId) -> Result<String> {
        if self.journal.running.contains(change) {
            return Err(Error::invalid("This change is still being applied. Cancel it, or wait for it to finish."));
        }
        Ok(self.journal.title_and_time(change).await?.0)
    }
}
