//! What a change to federated workloads would do on the members' nodes, and what their servers say to a trial pod.

use std::time::Duration;

use futures::future::join_all;
use qd_manifest::Json;
use qd_model::kubeadmiral::Workload;
use qd_model::{CellView, Note, NoteLevel, Object};
use qd_policy::ObjectChange;
use qd_scheduler::nodes;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::check::DryRun;
use super::previews::of_workload;
use super::trial_pod;
use crate::blocking;
use crate::connection::{Connections, Members, Session};
use crate::fleet::arrivals::is_policy;
use crate::fleet::fit::{MemberFit, MemberFits, host_queries};

/// How long the members' connections get to open and to load.
const MEMBER_TIMEOUT: Duration = Duration::from_secs(20);
/// While lists load, the previews are tried no more often than this.
const INTERVAL: Duration = Duration::from_millis(100);

/// The notes for each step, by its position. `writes` are the change's objects on the host.
pub(super) async fn assess(
    connections: &Connections,
    host: &Session,
    writes: &[(usize, ObjectChange)],
) -> (Vec<(usize, Note)>, MemberFits) {
    let moved: Vec<_> = writes.iter().filter(|(_, change)| bears_on_members(change)).collect();
    let Some((first, _)) = moved.first() else { return Default::default() };
    let with_pods = moved.iter().filter(|(_, change)| nodes::has_pods(&change.kind));
    let workloads = with_pods.filter_map(|(_, change)| Some(Workload::read(&change.after.as_ref()?.value)));
    let saved = writes.iter().filter_map(|(_, change)| change.after.clone());
    let (workloads, saved) = (workloads.collect(), saved.collect());
    let fits = settled(connections, host, workloads, saved).await;

    let step_of = |MemberFit { preview, .. }: &MemberFit| {
        let is_it = |it: &ObjectChange| {
            it.kind.name() == preview.kind && it.namespace == preview.namespace && it.name == preview.name
        };
        moved.iter().find(|(_, change)| is_it(change)).map_or(*first, |(position, _)| *position)
    };
    let trials = join_all(fits.fits.iter().map(|fit| trial(connections, fit))).await;
    let mut notes = Vec::new();
    for (fit, trial) in fits.fits.iter().zip(trials) {
        notes.extend(about(fit, trial).map(|note| (step_of(fit), note)));
    }
    notes.extend(fits.unchecked.iter().map(|text| (*first, Note::new(NoteLevel::Unchecked, text))));
    (notes, fits)
}

/// Of an object's metadata, only KubeAdmiral's own labels and annotations move pods.
fn bears_on_members(change: &ObjectChange) -> bool {
    fn inputs(object: &Object) -> (&Value, Vec<(&str, &Value)>) {
        let metadata = object.value.entries("metadata.labels").chain(object.value.entries("metadata.annotations"));
        (&object.value["spec"], metadata.filter(|(key, _)| key.starts_with("kubeadmiral.io/")).collect())
    }
    (nodes::has_pods(&change.kind) || is_policy(&change.kind))
        && change.after.as_ref().is_some_and(|after| change.before.as_ref().map(inputs) != Some(inputs(after)))
}

/// The previews, once every member has answered or the time is up.
async fn settled(
    connections: &Connections,
    host: &Session,
    workloads: Vec<Workload>,
    saved: Vec<Object>,
) -> MemberFits {
    let snapshot = host.snapshot(&host_queries(host)).await;
    let (mut members, deadline) = (Members::of(connections, host), Instant::now() + MEMBER_TIMEOUT);
    let mut preview = move |members: &mut Members| {
        members.refresh();
        MemberFits::after_saving(&snapshot, &workloads, &saved, members)
    };
    loop {
        let fits;
        (fits, preview, members) = blocking::run(move || (preview(&mut members), preview, members)).await;
        if fits.awaited.is_empty() || Instant::now() >= deadline {
            return fits.without_waiting();
        }
        sleep(INTERVAL).await;
        timeout_at(deadline, members.changed()).await.ok();
    }
}

async fn trial(connections: &Connections, fit: &MemberFit) -> Vec<Note> {
    let Some(change) = ObjectChange::new(None, fit.starting.clone()) else { return Vec::new() };
    match connections.session(&fit.connection).await {
        Ok(member) => {
            let (notes, _) = trial_pod::assess(connections, &member, &[(0, change)], &[DryRun::Skipped]).await;
            notes.into_iter().map(|(_, note)| note).collect()
        }
        Err(cause) => vec![Note::new(NoteLevel::Unchecked, format!("No trial pod was sent. {}", cause.message))],
    }
}

/// The member's notes, each of which names it.
fn about(fit: &MemberFit, trial: Vec<Note>) -> impl Iterator<Item = Note> {
    let is_short = fit.preview.pending > 0 || fit.preview.refused > 0;
    of_workload(&fit.preview, true).into_iter().chain(trial).enumerate().map(move |(position, note)| {
        let lead = if position == 0 && is_short { format!("{}.", fit.headline) } else { format!("In {}:", fit.place) };
        // Review would look for a linked object on the host.
        let unlinked = |cell| match cell {
            CellView::Link { text, .. } => CellView::Text { text },
            other => other,
        };
        let rows = note.rows.into_iter().map(|row| row.into_iter().map(unlinked).collect()).collect();
        Note { level: note.level, text: format!("{lead} {}", note.text), rows }
    })
}
