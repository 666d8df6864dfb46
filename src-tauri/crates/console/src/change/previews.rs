//! The placement previews of a change, and what the verdict takes from them.

use std::sync::Arc;

use qd_connect::Capability;
use qd_kinds::registry;
use qd_manifest::Json;
use qd_model::kubeadmiral::{CLUSTER, GROUP};
use qd_model::kubernetes::POD;
use qd_model::storage::{NODE_LABEL, STORAGE_CLUSTER, STORAGE_NODE};
use qd_model::{ConnectionId, Health, Note, NoteLevel, Object, Snapshot};
use qd_policy::ObjectChange;
use qd_policy::admission::Waiver;
use qd_scheduler::fleet::FleetNote;
use qd_scheduler::nodes::{self, NodePreview};
use qd_scheduler::podling::{self, PodlingPreview};
use serde::Serialize;
use specta::Type;

use super::custom_workloads;
use crate::blocking;
use crate::connection::Session;
use crate::fleet::MemberFits;
use crate::fleet::outlook::{self, FleetOutlook};
use crate::placement::party::{self, PartyPlacement};
use crate::placement::preview::{self as placement, Placements, is_placed};

/// Where the work that a change writes to one connection would run.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Previews {
    pub connection: ConnectionId,
    pub placements: Placements,
    pub fleet: FleetOutlook,
    pub members: MemberFits,
    pub podling: Vec<PodlingPreview>,
    /// One for each FATE party whose pods or claims change, in the order of the steps.
    pub parties: Vec<PartyPlacement>,
}

impl Previews {
    /// Waits for the lists that the previews read. `all` is what the change writes to any connection.
    pub(super) async fn new(
        session: &Arc<Session>,
        changes: &[ObjectChange],
        all: &[(&ConnectionId, ObjectChange)],
        waivers: &[Waiver],
    ) -> Self {
        let (placements, fleet, podling, parties) = tokio::join!(
            on_nodes(session, changes, waivers.to_vec()),
            in_fleet(session, changes),
            on_podling(session, changes),
            of_parties(session, changes, all),
        );
        Self { connection: session.id.clone(), placements, fleet, members: MemberFits::default(), podling, parties }
    }

    /// All that is not green in them. Each note comes with the position of its object among `changes`.
    pub(super) fn notes(&self, changes: &[ObjectChange], live: bool) -> Vec<(usize, Note)> {
        let mut all = Vec::new();
        let mut add = |is_subject: &dyn Fn(&ObjectChange) -> bool, notes: Vec<Note>| {
            let position = changes.iter().position(|change| change.after.is_some() && is_subject(change)).unwrap_or(0);
            all.extend(notes.into_iter().map(|note| (position, note)));
        };
        for own in &self.placements.workloads {
            let is_subject =
                |it: &ObjectChange| it.name == own.name && it.namespace == own.namespace && it.kind.name() == own.kind;
            add(&is_subject, of_workload(own, live));
        }
        for own in &self.placements.storage {
            add(
                &|it| it.name == own.name,
                headline(own.health, &own.headline).into_iter().chain(serious(&own.notes)).collect(),
            );
        }
        for own in &self.fleet.previews {
            let is_subject = |it: &ObjectChange| it.kind == own.subject.link.kind && it.name == own.subject.name;
            let lead =
                headline(own.health, &own.headline).filter(|_| own.warnings.iter().all(|it| it.health > own.health));
            add(&is_subject, lead.into_iter().chain(own.warnings.iter().map(of_fleet)).collect());
        }
        for own in &self.fleet.received {
            add(&|it| it.kind == own.subject.link.kind && it.name == own.subject.name, own.notes.clone());
        }
        if let Some(overrides) = &self.fleet.overrides {
            add(&|it| it.kind.group() == GROUP, overrides.notes.clone());
        }
        if let Some(impact) = &self.fleet.impact {
            // Moving a workload between clusters restarts it, however well the move goes.
            let health = if impact.moves.is_empty() { impact.health } else { impact.health.min(Health::Warning) };
            let notes = headline(health, &impact.headline).into_iter().chain(impact.notes.iter().map(of_fleet));
            add(&|it| outlook::affects_scheduling(&it.kind), notes.collect());
        }
        for own in &self.podling {
            add(&|it| it.name == own.name, headline(own.health, &own.headline).into_iter().collect());
        }
        let positions = (0..changes.len()).filter(|position| party::changed_party(&changes[*position]).is_some());
        for (position, own) in positions.zip(&self.parties) {
            all.extend(serious(&own.notes).chain(own.summary()).map(|note| (position, note)));
        }
        all.extend(changes.iter().enumerate().filter_map(|(at, it)| Some((at, custom_workloads::unchecked(it)?))));
        all
    }
}

/// A preview's headline as a note, unless it is good news.
fn headline(health: Health, text: &str) -> Option<Note> {
    let level = match health {
        Health::Failing => NoteLevel::Danger,
        Health::Warning => NoteLevel::Warning,
        Health::Working | Health::Healthy | Health::Neutral => return None,
    };
    Some(Note::new(level, format!("{}.", text.trim_end_matches('.'))))
}

fn serious(notes: &[Note]) -> impl Iterator<Item = Note> {
    notes.iter().filter(|note| note.level != NoteLevel::Info).cloned()
}

pub(super) fn of_workload(preview: &NodePreview, live: bool) -> Vec<Note> {
    let mut notes: Vec<_> = serious(&preview.notes).collect();
    let has_no_nodes = preview.first.node_count == 0 && preview.replicas > 0 && preview.health == Health::Neutral;
    let lead = match has_no_nodes && notes.is_empty() {
        true if live => headline(Health::Warning, &preview.headline),
        true => Some(Note::new(NoteLevel::Info, "This folder holds no nodes, so placement is not previewed.")),
        false => headline(preview.health, &preview.headline),
    };
    notes.splice(..0, lead);
    notes
}

fn of_fleet(note: &FleetNote) -> Note {
    let level = match note.health {
        Health::Failing => NoteLevel::Danger,
        Health::Warning => NoteLevel::Warning,
        Health::Neutral => NoteLevel::Unchecked,
        Health::Working | Health::Healthy => NoteLevel::Info,
    };
    Note::new(level, &note.message)
}

async fn on_nodes(session: &Session, changes: &[ObjectChange], waivers: Vec<Waiver>) -> Placements {
    let mut objects: Vec<_> =
        changes.iter().filter(|it| bears_on_placement(it)).filter_map(|it| it.after.clone()).collect();
    // A storage cluster's preview covers its nodes, and a node's covers its Deployment.
    let has = |kind| objects.iter().any(|object| object.kind == kind);
    let (has_cluster, has_node) = (has(STORAGE_CLUSTER), has(STORAGE_NODE));
    let serves_storage = |object: &Object| object.value.at("metadata.labels").get(NODE_LABEL).is_some();
    objects.retain(|object| !(has_cluster && object.kind == STORAGE_NODE || has_node && serves_storage(object)));
    if !objects.iter().any(is_placed) {
        return Placements::default();
    }
    let (snapshot, live) = (session.snapshot(&placement::reads(&objects)).await, session.can(Capability::Live));
    let snapshot = without_deleted(snapshot, changes);
    blocking::run(move || placement::placements(&snapshot, &objects, live, &waivers)).await
}

/// An edit that leaves a workload's `spec` alone moves no pod, and neither does any edit of a pod.
fn bears_on_placement(change: &ObjectChange) -> bool {
    let (Some(before), Some(after)) = (&change.before, &change.after) else { return true };
    !is_placed(after) || (change.kind != POD && before.value["spec"] != after.value["spec"])
}

/// A quota, a claim or a class that the change deletes does not count. Pods do, since they take a while to go.
fn without_deleted(snapshot: Snapshot, changes: &[ObjectChange]) -> Snapshot {
    let deleted = changes.iter().filter(|change| change.after.is_none() && !nodes::has_pods(&change.kind));
    deleted.fold(snapshot, |snapshot, it| snapshot.without(&it.kind, |entry| entry.is_named(&it.namespace, &it.name)))
}

/// What the change writes to the parties' cluster, such as their volumes, counts as applied.
async fn of_parties(
    session: &Arc<Session>,
    changes: &[ObjectChange],
    all: &[(&ConnectionId, ObjectChange)],
) -> Vec<PartyPlacement> {
    let parties: Vec<_> = changes.iter().filter_map(party::changed_party).collect();
    let Some(cluster) = party::cluster_of(session).filter(|_| !parties.is_empty()) else {
        return party::party_placements(&parties, None, true);
    };
    let beside: Vec<_> = all.iter().filter(|(id, _)| **id == cluster.id).map(|(_, change)| change.clone()).collect();
    let snapshot = without_deleted(cluster.snapshot(&party::queries(&parties)).await, &beside);
    let written =
        beside.iter().filter(|change| !nodes::has_pods(&change.kind)).filter_map(|change| change.after.as_ref());
    let (snapshot, live) = (snapshot.with(written.map(registry::entry)), cluster.can(Capability::Live));
    blocking::run(move || party::party_placements(&parties, Some(&snapshot), live)).await
}

async fn in_fleet(session: &Session, changes: &[ObjectChange]) -> FleetOutlook {
    if session.served(CLUSTER).is_none() {
        return FleetOutlook::default();
    }
    let saved: Vec<_> = changes.iter().filter_map(|change| change.after.clone()).collect();
    let deleted: Vec<_> = changes.iter().filter(|it| it.after.is_none()).filter_map(|it| it.before.clone()).collect();
    let snapshot = session.snapshot(&[&outlook::reads()[..], outlook::follower_reads(&saved)].concat()).await;
    let settings = outlook::settings(&snapshot, session.can(Capability::Live));
    blocking::run(move || FleetOutlook::new(&snapshot, settings, &saved, &deleted, &saved)).await
}

async fn on_podling(session: &Session, changes: &[ObjectChange]) -> Vec<PodlingPreview> {
    if session.served(qd_model::podling::NODE).is_none() {
        return Vec::new();
    }
    let (snapshot, now) = (session.snapshot(podling::READS).await, jiff::Timestamp::now().as_second());
    let created = changes.iter().filter(|change| change.before.is_none()).filter_map(|change| change.after.as_ref());
    created.filter_map(|object| podling::preview(&snapshot, object, now)).collect()
}
