//! Proposing a change: planning it against the live objects, and checking it.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::StreamExt;
use qd_model::step::{Operation, Step};
use qd_model::{NoteLevel, Reference};
use qd_spec::plan::{Change, Choices, Intent, Planner};

use super::ahead;
use super::certificates::{Missing, explain_keys};
use super::check::check;
use super::checking::{Checking, overlapped};
use super::consequences::assess;
use super::facts::plan;
use super::files::intents_of;
use super::identity::{check_drafts, routed_steps};
use super::losses::explain_losses;
use super::members::await_members;
use super::progress::{Progress, Stage};
use super::proposal::{Proposal, ReviewId, Subject};
use super::releases::rehearse;
use super::restart::{offer_restarts, restarts_first};
use super::server_answer;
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
    progress: Progress,
) -> Result<Proposal> {
    let (mut planned, mut documents, checking) = (Change::default(), Vec::new(), Checking::new(progress));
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
    let (mut change, mut leases) = (planned, Vec::new());
    if !is_refused {
        let mut planner = planner.knowing(journal.lineage().await?);
        let early = async { Ok(ahead::for_validation(connections, &documents, &checking.schemas).await) };
        ((), leases) = tokio::try_join!(Box::pin(plan(connections, &mut planner, &checking)), Box::pin(early))?;
        let mut missing = Missing::in_change(connections, planner.so_far()).await;
        let makes_certificates = matches!(subject, Subject::Intents(_));
        if makes_certificates {
            let secrets = missing.generate().await;
            if !secrets.is_empty() {
                let own = planner.so_far().steps.iter().find(|planned| planned.document.is_some());
                title = title.or(own.map(|own| format!("{}, with certificates", Label::of(own, None).title)));
                // They go first, since a pod that misses its Secret does not start.
                planner.add_first(secrets).map_err(|cause| Error::invalid(cause.to_string()))?;
                plan(connections, &mut planner, &checking).await?;
            }
        } else {
            missing.report("Generate it on the Federation page.");
        }
        let mut planned = planner.finish();
        if makes_certificates {
            explain_keys(connections, &mut planned).await?;
        }
        change = Change { notes: [change.notes, planned.notes, missing.notes].concat(), ..planned };
    }
    leases.extend(ahead::for_checks(connections, &change.steps).await);
    let targets: Vec<_> = documents.iter().map(|(connection, _)| connection.clone()).collect();
    let mut findings = validate_documents(connections, documents, &change, &checking.schemas).await?;
    offer_restarts(connections, &mut change, &choices, &checking).await?;
    let mut rehearsed = rehearse(connections, &mut change, &choices, &checking.schemas).await?;
    explain_losses(connections, &mut change, &choices).await?;
    refuse_encrypted(connections, &mut change).await?;
    await_members(connections, &mut change).await?;
    plan_waits(connections, journal, &subject, &mut change, &choices).await?;
    let mut checks = check(connections, &change.steps, &checking).await;
    checking.progress.report(Stage::Consequences);
    rehearsed.settle(&mut change, &mut checks, &choices);
    server_answer::settle(connections, &targets, &mut change, &checks, &mut findings).await;
    let consequences = Box::pin(assess(connections, &change.steps, &checks)).await?;

    let (mut owners, mut labels, mut clusters) = (Vec::new(), Vec::new(), BTreeMap::new());
    for planned in &change.steps {
        let session = connections.session(&planned.step.connection).await?;
        clusters.extend(session.cluster().map(|cluster| (session.id.clone(), cluster)));
        labels.push(Label::of(planned, session.connection.file_of(&planned.step)));
        owners.push(workload_behind(session, &planned.step));
    }
    let owners = overlapped(owners).collect().await;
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

async fn workload_behind(session: Arc<Session>, step: &Step) -> Option<(Reference, String)> {
    let Operation::Update { before, .. } = &step.operation else { return None };
    workload_of(&session, &step.kind, &before.value).await
}

fn planner_of(intents: Vec<Intent>, choices: &Choices) -> Result<Planner> {
    Planner::new(intents, choices.clone()).map_err(|cause| Error::invalid(cause.to_string()))
}
