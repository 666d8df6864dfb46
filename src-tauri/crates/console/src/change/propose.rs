//! Proposing a change: planning it against the live objects, and checking it.

use std::collections::BTreeSet;
use std::sync::Arc;

use qd_connect::Capability;
use qd_spec::kubernetes::REPLICA_SET;
use qd_spec::kubernetes::consequences::replacing_controller;
use qd_spec::plan::{self, Change, Choices, Facts, Intent, Lookup, PlanError, Planner, Request, ReviewChoice, Site};
use qd_spec::schema::Schemas;
use qd_spec::snapshot::{Meta, Owner};
use qd_spec::step::{Body, Operation, Step};
use qd_spec::validate::{self, Context};
use qd_spec::{ConnectionId, Finding, Key, KindId, Reference, manifest, registry};
use serde_json::Value;

use super::check::Checked;
use super::schemas::SchemaCache;
use super::{ChangeId, Review, ReviewId};
use crate::{Console, Error, ErrorCode, Result, Session};

/// The window shows one review at a time; the rest are those that it closed.
const KEPT_REVIEWS: usize = 8;

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Intents(Vec<Intent>),
    Undo(ChangeId),
    Continue(ChangeId),
}

/// A change that is planned and checked, and waits for the user.
pub(super) struct Proposal {
    pub id: ReviewId,
    pub title: Option<String>,
    pub subject: Subject,
    pub choices: Choices,
    pub change: Change,
    /// One for each step, as are `owners`.
    pub checks: Vec<Checked>,
    /// The workload to edit instead of a pod that it controls.
    pub owners: Vec<Option<(Reference, String)>>,
    /// Of our own rules, on the saved text.
    pub findings: Vec<Finding>,
}

impl Session {
    pub(super) fn site(&self) -> Site {
        let standing = self.standing();
        Site {
            live: self.can(Capability::Live),
            keyed_by_name: self.can(Capability::Versions),
            kinds: standing.kinds,
            default_namespace: standing.default_namespace,
        }
    }

    async fn validate(&self, text: &str, unstated: Option<&KindId>, cache: &mut SchemaCache) -> Vec<Finding> {
        let documents = manifest::read(text).unwrap_or_default().into_iter();
        let objects: Vec<_> = documents.map(|document| validate::object(document.value, unstated)).collect();
        let (mut schemas, mut reads) = (Schemas::new(), Vec::new());
        for kind in objects.iter().map(|object| &object.kind).collect::<BTreeSet<_>>() {
            reads.extend(registry::definition(kind).reads.iter().copied());
            schemas.extend(cache.served(self, kind).await.map(|schema| (kind.clone(), schema)));
        }
        let snapshot = self.snapshot(&reads).await;
        let mut findings = validate::objects(&objects, Context { snapshot: Some(&snapshot), schemas: Some(&schemas) });
        for finding in &mut findings {
            if let Some(object) = objects.get(finding.document as usize) {
                finding.message = plan::redacted(&finding.message, &object.kind, &object.value);
            }
            // Fixes are made in the editor, and may quote a secret.
            finding.fix = None;
        }
        findings
    }
}

impl Console {
    /// Writes nothing: the review's id is what [`Self::apply`] takes.
    pub async fn propose(&self, intents: Vec<Intent>) -> Result<Review> {
        self.review(None, Subject::Intents(intents), Choices::new()).await
    }

    /// With a title of its own for Review and history, such as "Drain node-1".
    pub async fn propose_titled(&self, title: impl Into<String>, intents: Vec<Intent>) -> Result<Review> {
        self.review(Some(title.into()), Subject::Intents(intents), Choices::new()).await
    }

    pub async fn propose_undo(&self, change: &ChangeId) -> Result<Review> {
        let title = format!("Undo: {}", self.finished(change)?.title);
        self.review(Some(title), Subject::Undo(change.clone()), Choices::new()).await
    }

    /// The steps that a change did not get through.
    pub async fn propose_continue(&self, change: &ChangeId) -> Result<Review> {
        let title = self.finished(change)?.title;
        self.review(Some(title), Subject::Continue(change.clone()), Choices::new()).await
    }

    /// Reviews the same change afresh, with this answer to one of its questions.
    pub async fn answer_review(&self, review: &ReviewId, question: &str, choice: ReviewChoice) -> Result<Review> {
        let proposal = self.proposal(review)?;
        let mut choices = proposal.choices.clone();
        choices.insert(question.to_owned(), choice);
        self.review(proposal.title.clone(), proposal.subject.clone(), choices).await
    }

    pub(super) fn proposal(&self, review: &ReviewId) -> Result<Arc<Proposal>> {
        let found = self.changes.proposals.lock().iter().find(|proposal| proposal.id == *review).cloned();
        found.ok_or_else(|| Error::not_found("This review is no longer open. Review the change again."))
    }

    async fn review(&self, title: Option<String>, subject: Subject, choices: Choices) -> Result<Review> {
        let (mut findings, mut schemas) = (Vec::new(), SchemaCache::default());
        let planner = match &subject {
            Subject::Intents(intents) => {
                for intent in intents {
                    if let Intent::Save { connection, text, kind, .. } = intent {
                        findings
                            .extend(self.session(connection).await?.validate(text, kind.as_ref(), &mut schemas).await);
                    }
                }
                Planner::new(intents.clone(), choices.clone()).map_err(unplannable)?
            }
            Subject::Undo(change) => {
                let mut steps = Vec::new();
                for part in self.parts_of(change)? {
                    steps.extend(self.recorded(&part).await?);
                }
                Planner::undoing(&steps, choices.clone())
            }
            Subject::Continue(change) => Planner::continuing(&self.recorded(change).await?, choices.clone()),
        };
        let change = self.plan(planner, &mut schemas).await?;
        let checks = self.check(&change.steps).await;
        let mut owners = Vec::new();
        for planned in &change.steps {
            owners.push(self.workload_behind(&planned.step).await);
        }
        let proposal = Proposal { id: ReviewId::new(), title, subject, choices, change, checks, owners, findings };
        let review = self.present(&proposal).await?;
        let mut proposals = self.changes.proposals.lock();
        if proposals.len() == KEPT_REVIEWS {
            proposals.pop_front();
        }
        proposals.push_back(Arc::new(proposal));
        Ok(review)
    }

    async fn plan(&self, mut planner: Planner, schemas: &mut SchemaCache) -> Result<Change> {
        while let Some(mut request) = planner.next_request() {
            let session = self.session(&request.connection).await?;
            let session = session.store.lender(&request.kind).unwrap_or(session);
            request.connection = session.id.clone();
            let site = session.site();
            let live = live_object(&session, &mut request, &site).await.map_err(|cause| cause.on(&session.id))?;
            let snapshot = session.snapshot(&plan::reads(&request.kind)).await;
            let schema = match live.as_ref().filter(|_| request.merges()) {
                Some((_, body)) => schemas.of(&session, &request.kind, &body.value).await,
                None => None,
            };
            planner.answer(request, Facts { site, live, snapshot, schema }).map_err(unplannable)?;
        }
        Ok(planner.finish())
    }

    async fn workload_behind(&self, step: &Step) -> Option<(Reference, String)> {
        let Operation::Update { before, .. } = &step.operation else { return None };
        self.workload_of(&step.connection, &step.kind, &before.value).await
    }

    /// What to edit in place of an object that a controller made, and its title.
    pub(crate) async fn workload_of(
        &self,
        connection: &ConnectionId,
        kind: &KindId,
        object: &Value,
    ) -> Option<(Reference, String)> {
        let namespace = Meta::kubernetes(object).namespace;
        let key = |owner: &Owner| Key::named(&namespace, &owner.name);
        let mut owner = replacing_controller(kind, object)?;
        let controller = self.session(connection).await.ok()?.connection.get(&owner.kind, &key(&owner)).await.ok()?;
        owner = Meta::kubernetes(&controller.value).owner.filter(|_| owner.kind == REPLICA_SET).unwrap_or(owner);
        let title = format!("{} {}", owner.kind.name(), owner.name);
        Some((Reference { connection: connection.clone(), key: key(&owner), kind: owner.kind }, title))
    }
}

async fn live_object(session: &Session, request: &mut Request, site: &Site) -> Result<Option<(Key, Body)>> {
    let key = match request.locate(site) {
        Lookup::Key(key) => Some(key),
        Lookup::Named { namespace, name } => {
            let listed = session.snapshot(&[&*request.kind]).await;
            listed.find(&request.kind, &namespace, &name).map(|entry| entry.key.clone())
        }
        Lookup::Nothing => None,
    };
    let Some(key) = key else { return Ok(None) };
    match session.connection.get(&request.kind, &key).await {
        Ok(body) => Ok(Some((key, body))),
        Err(cause) if matches!(cause.code, ErrorCode::NotFound | ErrorCode::Unsupported) => Ok(None),
        // The dry run has the last word on a name that the user may not read, or that is no valid name.
        Err(cause) if matches!(cause.code, ErrorCode::Forbidden | ErrorCode::Invalid) && request.is_create() => {
            Ok(None)
        }
        Err(cause) => Err(cause),
    }
}

fn unplannable(cause: PlanError) -> Error {
    Error::invalid(cause.to_string())
}
