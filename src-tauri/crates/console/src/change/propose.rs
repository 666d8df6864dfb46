//! Proposing a change: planning it against the live objects, and checking it.

use std::collections::BTreeMap;

use qd_model::step::{Operation, Step};
use qd_model::{NoteLevel, Reference};
use qd_spec::plan::{Change, Choices, Intent, Planner};

use super::certificates::{Missing, explain_keys};
use super::check::check;
use super::consequences::assess;
use super::facts::plan;
use super::files::intents_of;
use super::identity::{check_drafts, routed_steps};
use super::losses::explain_losses;
use super::members::await_members;
use super::proposal::{Proposal, ReviewId, Subject};
use super::releases::rehearse;
use super::restart::{offer_restarts, restarts_first};
use super::schemas::SchemaCache;
use super::validation::{documents_of, validate_documents};
use super::waiting::plan_waits;
use crate::checkout::refuse_encrypted;
use crate::connection::{Connections, Session};
use crate::controller::workload_of;
use crate::history::{Journal, Label};
use crate::{Error, Result};

/// Plans a change against the live objects and has the server check it. Nothing is written.
pub(super) async fn propose(
    connections: &Connections,
    journal: &Journal,
    mut title: Option<String>,
    subject: Subject,
    choices: Choices,
) -> Result<Proposal> {
    let (mut planned, mut documents, mut schemas) = (Change::default(), Vec::new(), SchemaCache::default());
    let planner = match &subject {
        Subject::Intents(intents) => {
            check_drafts(connections, intents, &choices, &mut planned).await?;
            documents = documents_of(intents);
            planner_of(intents.clone(), &choices)?
        }
        Subject::Files(files) => {
            let intents = intents_of(connections, journal, files, &mut planned.notes).await?;
            documents = documents_of(&intents);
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
        let mut planned = plan(connections, planner.knowing(journal.lineage().await?), &mut schemas).await?;
        let mut missing = Missing::in_change(connections, &planned).await;
        if let Subject::Intents(intents) = &subject {
            let secrets = missing.generate().await;
            if !secrets.is_empty() {
                let own = planned.steps.iter().find(|planned| planned.document.is_some());
                title = title.or(own.map(|own| format!("{}, with certificates", Label::of(own, None).title)));
                // They go first, since a pod that misses its Secret does not start.
                let planner = planner_of([&secrets[..], intents].concat(), &choices)?;
                planned = plan(connections, planner.knowing(journal.lineage().await?), &mut schemas).await?;
            }
            explain_keys(connections, &mut planned).await?;
        } else {
            missing.report("Generate it on the Federation page.");
        }
        change = Change { notes: [change.notes, planned.notes, missing.notes].concat(), ..planned };
    }
    let findings = validate_documents(connections, documents, &change, &mut schemas).await?;
    offer_restarts(connections, &mut change, &choices, &mut schemas).await?;
    let mut rehearsed = rehearse(connections, &mut change, &choices, &mut schemas).await?;
    explain_losses(connections, &mut change, &choices).await?;
    refuse_encrypted(connections, &mut change).await?;
    await_members(connections, &mut change).await?;
    plan_waits(connections, journal, &subject, &mut change, &choices).await?;
    let mut checks = check(connections, &change.steps).await;
    rehearsed.settle(&mut change, &mut checks, &choices);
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
        mask: rehearsed.mask,
    })
}

async fn workload_behind(session: &Session, step: &Step) -> Option<(Reference, String)> {
    let Operation::Update { before, .. } = &step.operation else { return None };
    workload_of(session, &step.kind, &before.value).await
}

fn planner_of(intents: Vec<Intent>, choices: &Choices) -> Result<Planner> {
    Planner::new(intents, choices.clone()).map_err(|cause| Error::invalid(cause.to_string()))
}
