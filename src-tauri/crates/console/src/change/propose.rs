//! Proposing a change: planning it against the live objects, and checking it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use qd_connect::Capability;
use qd_spec::kubernetes::REPLICA_SET;
use qd_spec::kubernetes::consequences::replacing_controller;
use qd_spec::plan::{self, Change, Choices, Intent, NoteLevel, Planner, ReviewChoice, Site};
use qd_spec::schema::Schemas;
use qd_spec::snapshot::{Meta, Owner};
use qd_spec::step::{Operation, Step};
use qd_spec::validate::{self, Context};
use qd_spec::{ClusterIdentity, ConnectionId, Finding, Key, KindId, Object, Reference, manifest, registry};
use serde_json::Value;

use super::check::Checked;
use super::journal::Label;
use super::schemas::SchemaCache;
use super::{ChangeId, Files, Review, ReviewId};
use crate::{Console, Error, Result, Session};

/// The window shows one review at a time; the rest are those that it closed.
const KEPT_REVIEWS: usize = 8;

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Intents(Vec<Intent>),
    Files(Files),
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
    /// The cluster that each connection led to.
    pub clusters: BTreeMap<ConnectionId, ClusterIdentity>,
    /// One for each step, as are `checks` and `owners`.
    pub labels: Vec<Label>,
    pub checks: Vec<Checked>,
    /// The workload to edit instead of a pod that it controls.
    pub owners: Vec<Option<(Reference, String)>>,
    /// Of our own rules, on the saved text.
    pub findings: Vec<Finding>,
}

impl Session {
    pub(crate) fn site(&self) -> Site {
        let status = self.status();
        Site {
            live: self.can(Capability::Live),
            keyed_by_name: self.can(Capability::Versions),
            kinds: status.kinds,
            default_namespace: status.default_namespace,
        }
    }

    async fn validate(&self, objects: &[Object], cache: &mut SchemaCache) -> Vec<Finding> {
        let site = self.site();
        let placed =
            |Object { kind, value, .. }: &Object| Object::named(kind.clone(), site.placed(kind, value.clone()));
        let objects: Vec<_> = objects.iter().map(placed).collect();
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

    /// `choices` answers Review's questions beforehand, as flags do.
    pub async fn propose_files(&self, files: Files, choices: Choices) -> Result<Review> {
        self.review(None, Subject::Files(files), choices).await
    }

    /// With a title of its own for Review and history, such as "Drain node-1".
    pub async fn propose_titled(&self, title: impl Into<String>, intents: Vec<Intent>) -> Result<Review> {
        self.review(Some(title.into()), Subject::Intents(intents), Choices::new()).await
    }

    pub async fn propose_undo(&self, change: &ChangeId) -> Result<Review> {
        self.propose_undo_with(change, Choices::new()).await
    }

    pub async fn propose_undo_with(&self, change: &ChangeId, choices: Choices) -> Result<Review> {
        let title = format!("Undo: {}", self.finished(change)?.title);
        self.review(Some(title), Subject::Undo(change.clone()), choices).await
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
        let (mut remarks, mut findings, mut schemas) = (Change::default(), Vec::new(), SchemaCache::default());
        let planner = match &subject {
            Subject::Intents(intents) => {
                self.check_drafts(intents, &choices, &mut remarks).await?;
                findings = self.findings(intents, &mut schemas).await?;
                planner_of(intents.clone(), &choices)?
            }
            Subject::Files(files) => {
                let intents = self.intents_of(files, &mut remarks.notes).await?;
                findings = self.findings(&intents, &mut schemas).await?;
                planner_of(intents, &choices)?
            }
            Subject::Undo(change) => {
                let steps = self.recorded_here(&self.parts_of(change)?, &choices, &mut remarks).await?;
                Planner::undoing(&steps, choices.clone())
            }
            Subject::Continue(change) => {
                let steps = self.recorded_here(std::slice::from_ref(change), &choices, &mut remarks).await?;
                Planner::continuing(&steps, choices.clone())
            }
        };
        // Not even a dry run goes to a cluster that the change was not meant for.
        let is_refused =
            !remarks.untouched.is_empty() || remarks.notes.iter().any(|note| note.level == NoteLevel::Refusal);
        let mut change = remarks;
        if !is_refused {
            let planned = self.plan(planner.knowing(self.lineage()?), &mut schemas).await?;
            change = Change { notes: [change.notes, planned.notes].concat(), ..planned };
        }
        self.explain_losses(&mut change, &choices).await?;
        let checks = self.check(&change.steps).await;
        let (mut owners, mut labels, mut clusters) = (Vec::new(), Vec::new(), BTreeMap::new());
        for planned in &change.steps {
            let session = self.session(&planned.step.connection).await?;
            clusters.extend(session.cluster().map(|cluster| (session.id.clone(), cluster)));
            labels.push(Label::of(planned, session.connection.file_of(&planned.step)));
            owners.push(self.workload_behind(&planned.step).await);
        }
        let proposal = Proposal {
            id: ReviewId::new(),
            title,
            subject,
            choices,
            change,
            clusters,
            labels,
            checks,
            owners,
            findings,
        };
        let review = self.present(&proposal).await?;
        let mut proposals = self.changes.proposals.lock();
        if proposals.len() == KEPT_REVIEWS {
            proposals.pop_front();
        }
        proposals.push_back(Arc::new(proposal));
        Ok(review)
    }

    /// What our own rules find in the intents' documents, which are numbered as the planner numbers them.
    async fn findings(&self, intents: &[Intent], schemas: &mut SchemaCache) -> Result<Vec<Finding>> {
        let (mut findings, mut first) = (Vec::new(), 0);
        for together in intents.chunk_by(|one, next| one.connection() == next.connection()) {
            let objects: Vec<_> = together.iter().flat_map(documents).collect();
            if !objects.is_empty() {
                let found = self.session(together[0].connection()).await?.validate(&objects, schemas).await;
                findings.extend(found.into_iter().map(|own| Finding { document: first + own.document, ..own }));
            }
            first += objects.len() as u32;
        }
        Ok(findings)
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

fn planner_of(intents: Vec<Intent>, choices: &Choices) -> Result<Planner> {
    Planner::new(intents, choices.clone()).map_err(|cause| Error::invalid(cause.to_string()))
}

fn documents(intent: &Intent) -> Vec<Object> {
    match intent {
        Intent::Save { text, kind, .. } => {
            let documents = manifest::read(text).unwrap_or_default().into_iter();
            documents.map(|document| validate::object(document.value, kind.as_ref())).collect()
        }
        Intent::Apply { kind, body, .. } => vec![Object::named(kind.clone(), body.value.clone())],
        _ => Vec::new(),
    }
}
