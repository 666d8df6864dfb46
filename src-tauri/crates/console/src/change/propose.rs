//! Proposing a change: planning it against the live objects, and checking it.

use std::collections::{BTreeMap, BTreeSet};

use qd_kinds::registry;
use qd_kinds::validate::{self, Context};
use qd_model::step::{Operation, Step};
use qd_model::{Finding, NoteLevel, Object, Reference};
use qd_spec::plan::{Change, Choices, Intent, Planner};
use qd_spec::schema::Schemas;

use super::check::check;
use super::consequences::assess;
use super::facts::plan;
use super::files::intents_of;
use super::identity::{check_drafts, routed_steps};
use super::losses::explain_losses;
use super::proposal::{Proposal, ReviewId, Subject};
use super::restart::{offer_restarts, restarts_first};
use super::schemas::SchemaCache;
use crate::connection::{Connections, Session};
use crate::controller::workload_of;
use crate::history::{Journal, Label};
use crate::{Error, Result};

/// Plans a change against the live objects and has the server check it. Nothing is written.
pub(super) async fn propose(
    connections: &Connections,
    journal: &Journal,
    title: Option<String>,
    subject: Subject,
    choices: Choices,
) -> Result<Proposal> {
    let (mut planned, mut findings, mut schemas) = (Change::default(), Vec::new(), SchemaCache::default());
    let planner = match &subject {
        Subject::Intents(intents) => {
            check_drafts(connections, intents, &choices, &mut planned).await?;
            findings = validate_intents(connections, intents, &mut schemas).await?;
            planner_of(intents.clone(), &choices)?
        }
        Subject::Files(files) => {
            let intents = intents_of(connections, journal, files, &mut planned.notes).await?;
            findings = validate_intents(connections, &intents, &mut schemas).await?;
            planner_of(intents, &choices)?
        }
        Subject::Undo(change) => {
            let mut steps =
                routed_steps(connections, journal, &journal.parts_of(change).await?, &choices, &mut planned).await?;
            restarts_first(&mut steps);
            Planner::undoing(&steps, choices.clone())
        }
        Subject::Continue(change) => {
            let steps =
                routed_steps(connections, journal, std::slice::from_ref(change), &choices, &mut planned).await?;
            Planner::continuing(&steps, choices.clone())
        }
    };
    // Not even a dry run goes to a cluster that the change was not meant for.
    let is_refused = !planned.untouched.is_empty() || planned.notes.iter().any(|note| note.level == NoteLevel::Refusal);
    let mut change = planned;
    if !is_refused {
        let planned = plan(connections, planner.knowing(journal.lineage().await?), &mut schemas).await?;
        change = Change { notes: [change.notes, planned.notes].concat(), ..planned };
    }
    offer_restarts(connections, &mut change, &choices, &mut schemas).await?;
    explain_losses(connections, &mut change, &choices).await?;
    let checks = check(connections, &change.steps).await;
    let consequences = assess(connections, &change.steps, &checks).await?;

    let (mut owners, mut labels, mut clusters) = (Vec::new(), Vec::new(), BTreeMap::new());
    for planned in &change.steps {
        let session = connections.session(&planned.step.connection).await?;
        clusters.extend(session.cluster().map(|cluster| (session.id.clone(), cluster)));
        labels.push(Label::of(planned, session.connection.file_of(&planned.step)));
        owners.push(workload_behind(&session, &planned.step).await);
    }
    Ok(Proposal {
        id: ReviewId::new(),
        title,
        subject,
        choices,
        change,
        clusters,
        labels,
        checks,
        consequences,
        owners,
        findings,
    })
}

/// What our own rules find in the intents' documents, which are numbered as the planner numbers them.
async fn validate_intents(
    connections: &Connections,
    intents: &[Intent],
    schemas: &mut SchemaCache,
) -> Result<Vec<Finding>> {
    let (mut findings, mut first) = (Vec::new(), 0);
    for together in intents.chunk_by(|one, next| one.connection() == next.connection()) {
        let objects: Vec<_> = together.iter().flat_map(documents).collect();
        if !objects.is_empty() {
            let found =
                validate_objects(&*connections.session(together[0].connection()).await?, &objects, schemas).await;
            findings.extend(found.into_iter().map(|own| Finding { document: first + own.document, ..own }));
        }
        first += objects.len() as u32;
    }
    Ok(findings)
}

async fn workload_behind(session: &Session, step: &Step) -> Option<(Reference, String)> {
    let Operation::Update { before, .. } = &step.operation else { return None };
    workload_of(session, &step.kind, &before.value).await
}

async fn validate_objects(session: &Session, objects: &[Object], cache: &mut SchemaCache) -> Vec<Finding> {
    let site = session.site();
    let placed = |Object { kind, value, .. }: &Object| Object::named(kind.clone(), site.placed(kind, value.clone()));
    let objects: Vec<_> = objects.iter().map(placed).collect();
    let (mut schemas, mut reads) = (Schemas::new(), Vec::new());
    for kind in objects.iter().map(|object| &object.kind).collect::<BTreeSet<_>>() {
        reads.extend(registry::kind(kind).reads().iter().copied());
        schemas.extend(cache.served(session, kind).await.map(|schema| (kind.clone(), schema)));
    }
    let snapshot = session.snapshot(&reads).await;
    let mut findings = validate::objects(&objects, Context { snapshot: Some(&snapshot), schemas: Some(&schemas) });
    for finding in &mut findings {
        if let Some(object) = objects.get(finding.document as usize) {
            finding.message = qd_model::redacted(&finding.message, &object.kind, &object.value);
        }
        // Fixes are made in the editor, and may quote a secret.
        finding.fix = None;
    }
    findings
}

fn planner_of(intents: Vec<Intent>, choices: &Choices) -> Result<Planner> {
    Planner::new(intents, choices.clone()).map_err(|cause| Error::invalid(cause.to_string()))
}

fn documents(intent: &Intent) -> Vec<Object> {
    match intent {
        Intent::Save { text, kind, .. } => {
            let documents = qd_manifest::read(text).unwrap_or_default().into_iter();
            documents.map(|document| Object::read(document.value, kind.as_ref())).collect()
        }
        Intent::Apply { kind, body, .. } => vec![Object::named(kind.clone(), body.value.clone())],
        _ => Vec::new(),
    }
}
