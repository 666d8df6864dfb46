//! Gives the workloads and claims of parties to the node preview and to admission, and sums up their answers.

use std::collections::BTreeSet;

use qd_connect::Query;
use qd_kinds::fate::Party;
use qd_kinds::fate::release::{Release, Totals};
use qd_kinds::registry;
use qd_model::kubernetes::{
    AdmissionPlugin, CLAIM, Container, DEPLOYMENT, NODE, POD, PodSpec, ResourceList, ResourceQuota, SECRET,
    STATEFUL_SET,
};
use qd_model::wording::{counted, listed};
use qd_model::{Cell, CellView, Entry, Health, Note, NoteLevel, Object, Snapshot};
use qd_policy::admission::OBJECTS_CHECK;
use qd_policy::{ObjectChange, Transition};
use qd_scheduler::nodes::NodePreview;
use serde::Serialize;
use specta::Type;

use super::volumes::{Binder, Binding};
use crate::placement::preview::{placements, reads};

/// What a party or an exchange would ask of its cluster, and whether it would get it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PartyPlacement {
    pub name: String,
    pub headline: String,
    /// Green only if every pod would run, and nothing that bears on that went unchecked.
    pub health: Health,
    pub totals: Option<Totals>,
    /// Whether the namespace's quotas and limit ranges allow it.
    pub quota: CellView,
    pub volumes: CellView,
    pub workloads: Vec<NodePreview>,
    pub claims: Vec<ClaimPreview>,
    pub notes: Vec<Note>,
}

/// One claim of a party, and the volume that it would get.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ClaimPreview {
    pub name: String,
    pub size: String,
    pub volume: CellView,
}

/// What [`party_placements`] reads of the cluster.
pub(crate) fn queries(parties: &[Party]) -> Vec<Query> {
    let releases = parties.iter().filter_map(|party| Release::of(party).ok());
    let pulling = releases.filter(|release| !release.pull_secrets.is_empty());
    let secrets = pulling.map(|release| Query::from(SECRET).in_namespace(&release.namespace));
    reads(&[]).into_iter().map(Query::from).chain(secrets).collect()
}

/// Each party gets the room that the earlier ones leave. `cluster` is `None` where none is known, and `live` is false
/// for a folder.
pub(crate) fn party_placements(parties: &[Party], cluster: Option<&Snapshot>, live: bool) -> Vec<PartyPlacement> {
    let releases: Vec<_> = parties.iter().map(Release::of).collect();
    let mut site = cluster.map(|snapshot| Site::new(snapshot, releases.iter().flatten(), live));
    let placement = |(party, release): (&Party, &Result<Release, _>)| {
        let mut placement = PartyPlacement::unknown(&party.name);
        match release {
            Err(cause) => placement.note(NoteLevel::Unchecked, format!("What it installs is not known: {cause}.")),
            Ok(release) => {
                placement.add_totals(release);
                match &mut site {
                    Some(site) => site.preview(release, &mut placement),
                    None => placement.note(
                        NoteLevel::Unchecked,
                        "Nodes, quotas and volumes were not checked: pair KubeFATE with its Kubernetes connection.",
                    ),
                }
            }
        }
        placement.judged()
    };
    parties.iter().zip(&releases).map(placement).collect()
}

impl PartyPlacement {
    fn unknown(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            headline: "Where its pods would run is not known".to_owned(),
            health: Health::Neutral,
            totals: None,
            quota: not_known().view(),
            volumes: not_known().view(),
            workloads: Vec::new(),
            claims: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn add(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn note(&mut self, level: NoteLevel, text: impl Into<String>) {
        self.add(Note::new(level, text));
    }

    fn add_totals(&mut self, release: &Release) {
        match release.totals() {
            Ok(totals) => self.totals = Some(totals),
            Err(block) => {
                self.note(
                    NoteLevel::Unchecked,
                    format!("Its totals are not known: an amount in `{block}` is missing or not valid."),
                );
            }
        }
        if release.uses_istio {
            self.note(NoteLevel::Unchecked, "The containers that Istio adds to its pods are not counted.");
        }
    }

    fn judged(mut self) -> Self {
        self.notes.sort_by_key(|note| note.level);
        self.health = match self.notes.first().map(|note| note.level) {
            Some(NoteLevel::Refusal | NoteLevel::Danger) => Health::Failing,
            Some(NoteLevel::Warning) => self.health.min(Health::Warning),
            Some(NoteLevel::Unchecked) if self.health == Health::Healthy => Health::Neutral,
            _ => self.health,
        };
        self
    }

    /// The answer as one note, for where there is no panel: the totals, and a row for each workload and claim.
    pub(crate) fn summary(&self) -> Option<Note> {
        let text = format!("`{}` asks for {}. {}.", self.name, self.totals.as_ref()?, self.headline);
        let placed =
            self.workloads.iter().filter(|workload| workload.by_node.iter().any(|share| share.previewed > 0)).map(
                |workload| {
                    let nodes = workload.by_node.iter().filter(|share| share.previewed > 0);
                    (&*workload.name, listed(nodes.map(|share| format!("{} on {}", share.previewed, share.name))))
                },
            );
        let checks = [("Quota", &self.quota), ("Volumes", &self.volumes)];
        let rows = checks.into_iter().map(|(label, answer)| (label, answer.text().to_owned())).chain(placed);
        let rows = rows.map(|(label, answer)| [Cell::text(format!("{label}:")), Cell::text(answer)]);
        Some(Note::new(NoteLevel::Info, text).with_rows(rows))
    }
}

/// The cluster on which some parties are previewed.
struct Site<'a> {
    snapshot: &'a Snapshot,
    live: bool,
    /// Whether what it lacks is missing. A folder without nodes describes no whole cluster.
    is_whole: bool,
    /// Of every workload of every party, in order.
    previews: std::vec::IntoIter<NodePreview>,
    binder: Binder<'a>,
}

impl<'a> Site<'a> {
    fn new<'r>(snapshot: &'a Snapshot, releases: impl Iterator<Item = &'r Release>, live: bool) -> Self {
        let objects: Vec<_> = releases.flat_map(|release| new_objects(snapshot, release)).collect();
        // A modelled template never equals the real one. Where the two agree on placement, the pods stay.
        let unchanged = objects.iter().filter(|object| is_placed_alike(snapshot, object));
        let previews = placements(&snapshot.with(unchanged.map(registry::entry)), &objects, live, &[]).workloads;
        Self {
            snapshot,
            live,
            is_whole: live || snapshot.seen(NODE).any(|_| true) == Ok(true),
            previews: previews.into_iter(),
            binder: Binder::new(snapshot),
        }
    }

    fn preview(&mut self, release: &Release, placement: &mut PartyPlacement) {
        placement.workloads = self.previews.by_ref().take(release.workloads.len()).collect();
        let verdicts = [self.quota(release, placement), self.volumes(release, placement)];
        self.pods(placement);
        [placement.quota, placement.volumes] = verdicts.each_ref().map(Cell::view);
        if placement.health == Health::Healthy
            && verdicts.iter().any(|it| matches!(it, Cell::Status(Health::Failing, _)))
        {
            placement.health = Health::Failing;
            "Its pods fit the nodes, but it would not get all that it needs".clone_into(&mut placement.headline);
        }
        self.leftovers(release, placement);
        for name in release.pull_secrets.iter().filter(|_| self.live) {
            let namespace = &release.namespace;
            match self.snapshot.look_up(SECRET, namespace, name) {
                Ok(Some(_)) => {}
                Ok(None) => placement.note(
                    NoteLevel::Warning,
                    format!(
                        "The pull secret `{name}` is not in `{namespace}`. Private images wait until you create it."
                    ),
                ),
                Err(cause) => {
                    placement.add(Note::unchecked(&format!("Whether the pull secret `{name}` exists"), &cause))
                }
            }
        }
    }

    fn pods(&self, placement: &mut PartyPlacement) {
        let (mut wanted, mut running, mut stuck, mut notes) = (0, 0, 0, Vec::new());
        for preview in &placement.workloads {
            let pending = if preview.first.node_count > 0 { preview.pending } else { 0 };
            let placed: u32 = preview.by_node.iter().map(|share| share.previewed).sum();
            (wanted, running) = (wanted + preview.replicas, running + placed);
            // A StatefulSet makes no more pods once one is pending.
            stuck += if pending > 0 { pending.max(preview.replicas.saturating_sub(placed)) } else { preview.refused };
            if pending + preview.refused > 0 || !preview.preemption.victims.is_empty() {
                let level = if preview.health == Health::Failing { NoteLevel::Danger } else { NoteLevel::Warning };
                let cause = preview.stuck.as_ref().unwrap_or(&preview.first).summary.as_deref().filter(|_| pending > 0);
                let text = format!("`{}`: {}. {}", preview.name, preview.headline, cause.unwrap_or_default());
                notes.push(Note::new(level, text.trim_end()));
            }
            notes.extend(preview.notes.iter().filter(|note| note.level != NoteLevel::Info).cloned());
        }
        notes.into_iter().for_each(|note| placement.add(note));
        let pods = counted(wanted, "pod");
        if stuck > 0 {
            (placement.health, placement.headline) = (Health::Failing, format!("{stuck} of {pods} would not run"));
        } else if wanted == 0 {
            "It lists no module that runs a pod".clone_into(&mut placement.headline);
        } else if running >= wanted && self.snapshot.list(POD).is_ok() {
            (placement.health, placement.headline) = (Health::Healthy, format!("{pods} would run"));
        } else if !self.is_whole {
            placement.note(NoteLevel::Info, "This folder holds no nodes, so placement is not previewed.");
        } else if self.snapshot.seen(NODE).any(|_| true) == Ok(false) {
            placement.note(NoteLevel::Warning, "The cluster has no nodes to place its pods on.");
        }
    }

    fn quota(&self, release: &Release, placement: &mut PartyPlacement) -> Cell {
        let change = |object: Object| {
            // A workload that is there adds only the claims that it has yet to make.
            let before = stored(self.snapshot, &object).map(|_| {
                let mut before = object.clone();
                before.value["spec"]["replicas"] = 0.into();
                before
            });
            ObjectChange::new(before, Some(object))
        };
        let changes = new_objects(self.snapshot, release).into_iter().filter_map(change).collect();
        let transition = Transition::new(self.snapshot, changes, self.live);
        let mut is_refused = placement
            .workloads
            .iter()
            .filter_map(|preview| preview.refusal.as_ref())
            .any(|refusal| matches!(refusal.plugin, AdmissionPlugin::ResourceQuota | AdmissionPlugin::LimitRanger));
        let mut is_open = placement.totals.is_none() || placement.workloads.iter().any(|preview| preview.refused > 0);
        for found in (OBJECTS_CHECK.consequences)(&transition) {
            let Note { level, text, .. } = found.note;
            (is_refused, is_open) = (is_refused || level <= NoteLevel::Warning, true);
            // A party does not come up without any one of its parts.
            let level = if level == NoteLevel::Warning { NoteLevel::Danger } else { level };
            // Its rows link to objects of the cluster, which may be another connection than the party's.
            placement.note(level, format!("`{}`: {text}", transition.changes[found.change].name));
        }
        let Ok(quotas) = self.snapshot.summaries_in::<ResourceQuota>(&release.namespace) else { return not_known() };
        let quotas: Vec<_> = quotas.collect();
        let limits = quotas.iter().flat_map(|(_, quota)| quota.hard.iter().map(|(limit, _)| limit));
        let is_uncounted =
            |limit: &&str| ["services", "configmaps", "secrets", "ingresses"].iter().any(|it| limit.contains(it));
        let uncounted: BTreeSet<_> = limits.filter(is_uncounted).collect();
        if !uncounted.is_empty() {
            placement.note(
                NoteLevel::Unchecked,
                format!("What it takes of the quota on {} is not counted.", listed(&uncounted)),
            );
        }
        let (health, word) = match quotas.len() {
            _ if is_refused => (Health::Failing, "Does not allow it"),
            0 if self.is_whole => (Health::Healthy, "None in its namespace"),
            0 => return not_known(),
            _ if is_open || !uncounted.is_empty() => (Health::Neutral, "Partly checked"),
            _ => (Health::Healthy, "Has room"),
        };
        Cell::status(health, word)
    }

    fn volumes(&mut self, release: &Release, placement: &mut PartyPlacement) -> Cell {
        let (mut lacking, mut unknown) = (0, 0);
        for claim in &release.claims {
            let (health, word) = match self.binder.bind(&release.namespace, claim) {
                Ok(Binding::Exists { is_bound: true }) => (Health::Healthy, "Bound already".to_owned()),
                Ok(Binding::Exists { is_bound: false }) => (Health::Neutral, "Not bound yet".to_owned()),
                Ok(Binding::Volume(name)) => (Health::Healthy, name),
                Ok(Binding::Provisioned(class)) => (Health::Healthy, format!("New, from {class}")),
                Ok(Binding::Unmet(_)) if !self.is_whole => (Health::Neutral, "Not known".to_owned()),
                Ok(Binding::Unmet(text) | Binding::Invalid(text)) => {
                    placement.note(NoteLevel::Danger, text);
                    (Health::Failing, "None".to_owned())
                }
                Err(cause) => {
                    placement.add(Note::unchecked("Whether its claims get volumes", &cause));
                    (Health::Neutral, "Not known".to_owned())
                }
            };
            lacking += usize::from(health == Health::Failing);
            unknown += usize::from(health == Health::Neutral);
            let volume = Cell::status(health, word).view();
            placement.claims.push(ClaimPreview { name: claim.name.clone(), size: claim.size.clone(), volume });
        }
        let claims = counted(release.claims.len(), "claim");
        let (health, word) = match (lacking, unknown) {
            _ if release.claims.is_empty() => (Health::Neutral, "None needed".to_owned()),
            (0, 0) => (Health::Healthy, format!("Enough for {claims}")),
            (0, _) => (Health::Neutral, format!("Not known for {unknown} of {claims}")),
            _ => (Health::Failing, format!("None for {lacking} of {claims}")),
        };
        Cell::status(health, word)
    }

    /// Names the party's workloads that the release no longer has, as after an upgrade.
    fn leftovers(&self, release: &Release, placement: &mut PartyPlacement) {
        let kept: Vec<_> = release.objects().into_iter().map(|object| (object.kind, object.key)).collect();
        let entries = [DEPLOYMENT, STATEFUL_SET].map(|kind| self.snapshot.list_covering(kind, &release.namespace));
        let is_left = |entry: &Entry| {
            let labels = &entry.meta.labels;
            (&*entry.meta.namespace, labels.get("owner"), labels.get("name"))
                == (&*release.namespace, Some("kubefate"), Some(&*release.name))
                && !kept.contains(&(entry.kind.clone(), entry.named_key()))
        };
        let left = entries.into_iter().flatten().flatten().filter(|entry| is_left(entry));
        let left: Vec<_> = left.map(|entry| format!("`{}`", entry.meta.name)).collect();
        if !left.is_empty() {
            let text = format!("The room and quota that the old pods of {} give back are not counted.", listed(left));
            placement.note(NoteLevel::Info, text);
        }
    }
}

fn not_known() -> Cell {
    Cell::status(Health::Neutral, "Not known")
}

fn stored<'a>(snapshot: &'a Snapshot, object: &Object) -> Option<&'a Entry> {
    let meta = Entry::without_row(object).meta;
    snapshot.look_up(&object.kind, &meta.namespace, &meta.name).ok().flatten()
}

/// A claim that exists keeps its volume, so only the others are among them.
fn new_objects(snapshot: &Snapshot, release: &Release) -> Vec<Object> {
    release.objects().into_iter().filter(|object| object.kind != CLAIM || stored(snapshot, object).is_none()).collect()
}

/// Whether the cluster has this workload, with pods that ask for the same nodes, amounts and claims.
fn is_placed_alike(snapshot: &Snapshot, object: &Object) -> bool {
    let modelled = Entry::without_row(object);
    let templates = [Some(&modelled), stored(snapshot, object)].map(|entry| entry?.workload()?.template.as_deref());
    let [Some(new), Some(old)] = templates else { return false };
    let amounts = |pod: &PodSpec| {
        let requests = pod.container_total(|it: &Container| ResourceList::from(&it.resources.requests));
        (requests, pod.container_total(|it: &Container| ResourceList::from(&it.resources.limits)))
    };
    let claims = |pod: &PodSpec| -> Vec<String> {
        let sources = pod.volumes.iter().filter_map(|volume| volume.sources.get("persistentVolumeClaim"));
        sources.map(|source| source.claim_name.to_string()).collect()
    };
    let selector = |pod: &PodSpec| pod.node_selector.assignments().collect::<BTreeSet<_>>();
    let (same_templates, new, old) = (new.claims.len() == old.claims.len(), &new.pod.spec, &old.pod.spec);
    same_templates
        && (amounts(new), claims(new), selector(new)) == (amounts(old), claims(old), selector(old))
        && (&new.tolerations, &new.affinity) == (&old.tolerations, &old.affinity)
}
