//! The offer to restart, in the same change, the workloads that would not see a changed ConfigMap or Secret.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use qd_kinds::kubernetes::actions::{restart_annotation, restarting};
use qd_manifest::Edit;
use qd_model::step::{Body, Step};
use qd_model::{ConnectionId, Reference, timestamp};
use qd_policy::impact::{RESTART_CHECK, restarts};
use qd_policy::{ObjectChange, Transition};
use qd_spec::plan::{Change, Choices, Offer, Planned, Planner, RESTART, Recorded, answer, rewritten};

use super::check::DryRun;
use super::checking::Checking;
use super::consequences::object_change;
use super::facts::plan;
use crate::connection::{Connections, Session};
use crate::{Error, Result, blocking, checks};

/// A workload that needs a restart.
struct Stale {
    /// The step that changes what it reads.
    cause: usize,
    workload: Reference,
    /// The step that updates the workload itself, if there is one.
    own_step: Option<usize>,
}

/// Adds the offer to each step that calls for a restart, or the restarts themselves where it was accepted.
pub(super) async fn offer_restarts(
    connections: &Connections,
    change: &mut Change,
    choices: &Choices,
    checking: &Checking,
) -> Result<()> {
    let ids: BTreeSet<ConnectionId> = change.steps.iter().map(|planned| planned.step.connection.clone()).collect();
    let mut by_cause: BTreeMap<usize, Vec<Stale>> = BTreeMap::new();
    for id in &ids {
        for stale in stale_workloads(&*connections.session(id).await?, &change.steps).await {
            by_cause.entry(stale.cause).or_default().push(stale);
        }
    }
    let (now, mut added) = (Timestamp::now(), Vec::new());
    for (cause, workloads) in by_cause {
        let question = change.steps[cause].question(RESTART);
        if answer(choices, &question).is_none() {
            change.steps[cause].offers.push(offer(question, workloads.len()));
            continue;
        }
        for Stale { workload, own_step, .. } in workloads {
            match own_step {
                Some(position) => restart_within(&mut change.steps[position].step, now)?,
                None if added.contains(&workload) => {}
                None => added.push(workload),
            }
        }
    }
    let intents = added.iter().map(|workload| restarting(workload, now)).collect();
    let mut planner = Planner::new(intents, choices.clone()).map_err(|cause| Error::invalid(cause.to_string()))?;
    plan(connections, &mut planner, checking).await?;
    append(change, planner.finish());
    Ok(())
}

fn offer(question: String, count: usize) -> Offer {
    match count {
        1 => Offer::new(question, "Restart it too", "A rolling restart of that workload can be part of this change."),
        _ => Offer::new(
            question,
            "Restart them too",
            format!("Rolling restarts of those {count} workloads can be part of this change."),
        ),
    }
}

async fn stale_workloads(session: &Session, steps: &[Planned]) -> Vec<Stale> {
    let own = steps.iter().enumerate().filter(|(_, planned)| planned.step.connection == session.id);
    let writes = own.filter_map(|(position, planned)| Some((position, object_change(planned, &DryRun::Skipped)?)));
    let (positions, changes): (Vec<usize>, Vec<ObjectChange>) = writes.unzip();
    let (site, queries) = (session.site(), checks::queries_of(&[RESTART_CHECK], &changes));
    if queries.is_empty() || !site.has_policies() {
        return Vec::new();
    }
    let snapshot = session.snapshot(&queries).await;
    let found = blocking::run(move || restarts(&Transition::new(&snapshot, changes, site.live))).await;
    let stale = found.into_iter().map(|restart| Stale {
        cause: positions[restart.change],
        own_step: restart.own_change.map(|change| positions[change]),
        workload: Reference { connection: session.id.clone(), kind: restart.kind, key: restart.key },
    });
    stale.collect()
}

/// A change writes each object once, so a workload that it updates anyway is restarted by that step.
fn restart_within(step: &mut Step, now: Timestamp) -> Result<()> {
    let edit = Edit::set(restart_annotation(), timestamp(now.as_second()));
    let edited = |value: &serde_json::Value| {
        let mut value = value.clone();
        edit.apply_to(&mut value).map(|_| value).map_err(|cause| Error::invalid(cause.to_string()))
    };
    if let Some(manifest) = &mut step.manifest {
        manifest.value = edited(&manifest.value)?;
    }
    if let Some(body) = step.operation.body_mut() {
        *body = rewritten(body, edited(&body.value)?);
    }
    Ok(())
}

fn append(change: &mut Change, restarts: Change) {
    for mut planned in restarts.steps {
        // A file that leaves the workload as it is would otherwise be listed beside its restart.
        let Some(restarted) = object_change(&planned, &DryRun::Skipped) else { continue };
        let name = (&restarted.kind, &restarted.namespace, &restarted.name);
        let same =
            change.untouched.extract_if(.., |it| (&it.kind, &it.namespace, &it.name) == name && it.notes.is_empty());
        planned.document = same.last().and_then(|untouched| untouched.document);
        change.steps.push(planned);
    }
    let position = change.steps.len();
    change.untouched.extend(restarts.untouched.into_iter().map(|it| qd_spec::plan::Untouched { position, ..it }));
}

/// Orders a change's steps for Undo, which runs them last first: new pods must start after the old values are back.
pub(super) fn restarts_first(steps: &mut [Recorded]) {
    let restarted_at = |body: Option<&Body>| Some(restart_annotation().get(&body?.value).cloned());
    steps.sort_by_key(|Recorded { step, .. }| {
        restarted_at(step.operation.before())
            .zip(restarted_at(step.operation.body()))
            .is_none_or(|(old, new)| old == new)
    });
}
