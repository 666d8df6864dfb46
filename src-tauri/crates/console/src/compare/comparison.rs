//! A finished comparison, and what the window shows of it.

use jiff::Timestamp;
use qd_model::{
    ClusterIdentity, ConnectionId, Health, Note, NoteLevel, Reference, catalog, changed_fields, editable, masked,
    secret_fields,
};
use qd_spec::plan::{Site, without_records};
use serde_json::Value;

use super::comparable::moved;
use super::item::{Item, Versions};
use super::view::{CompareRequest, CompareSummary, ComparedDetail, ComparedObject, ComparisonId, Drift};
use crate::history::StepDiff;
use crate::{Error, Result};

const DRIFTS: [Drift; 5] = [Drift::Differs, Drift::Missing, Drift::OnlyThere, Drift::Unknown, Drift::Same];

/// The most writes that one change takes.
pub(super) const MOST_OBJECTS: usize = 20_000;
/// The positions of the two sides of a comparison between connections.
pub(super) const SOURCE: usize = 0;
pub(super) const TARGET: usize = 1;

/// One of two connections that were compared.
pub(super) struct End {
    pub connection: ConnectionId,
    pub namespace: String,
    pub cluster: Option<ClusterIdentity>,
    pub is_files: bool,
}

pub(super) struct Comparison {
    /// Present where it is between two connections.
    pub ends: Option<[End; 2]>,
    pub request: CompareRequest,
    /// Of the source's documents as they were read.
    pub fingerprint: u64,
    pub cluster: Option<ClusterIdentity>,
    /// The cluster, with the kinds that the files define and the namespace that was asked for.
    pub site: Site,
    /// Whether the source is files, as opposed to a rendering.
    pub is_editable: bool,
    pub items: Vec<Item>,
    pub scope: String,
    pub notes: Vec<Note>,
}

impl Comparison {
    pub fn summary(&self, id: ComparisonId) -> CompareSummary {
        let counts = DRIFTS.map(|drift| (drift, self.items.iter().filter(|item| item.drift == drift).count() as u32));
        let [differs, missing, only_there, unknown, _] = counts.map(|(_, count)| count);
        let between = self.ends.is_some();
        let (health, headline) = match differs + missing + only_there {
            0 if unknown == 0 && self.notes.is_empty() && between => {
                (Health::Healthy, "The two sides match".to_owned())
            }
            0 if unknown == 0 && self.notes.is_empty() => (Health::Healthy, "The cluster matches the files".to_owned()),
            0 => (Health::Neutral, "No difference was found, but not everything could be compared".to_owned()),
            1 => (Health::Warning, "1 object is out of sync".to_owned()),
            count => (Health::Warning, format!("{count} objects are out of sync")),
        };
        let (time, scope, notes) = (Timestamp::now().to_string(), self.scope.clone(), self.notes.clone());
        CompareSummary { id, time, health, headline, counts: counts.into(), between, scope, notes }
    }

    /// The objects of one state, or of all, that have each word of `search` in their kind, namespace, name or file.
    pub fn rows(&self, drift: Option<Drift>, search: &str) -> Vec<ComparedObject> {
        let search = search.to_lowercase();
        let matches = |row: &ComparedObject| {
            let file = row.file.as_deref().unwrap_or_default();
            let text = format!("{} {}/{} {file}", row.kind_name, row.namespace, row.name).to_lowercase();
            search.split_whitespace().all(|word| text.contains(word))
        };
        let items = (0..).zip(&self.items).filter(|(_, item)| drift.is_none_or(|drift| item.drift == drift));
        items.map(|(id, item)| self.row(id, item)).filter(matches).collect()
    }

    fn row(&self, id: u32, item: &Item) -> ComparedObject {
        ComparedObject {
            id,
            drift: item.drift,
            kind: item.kind.clone(),
            kind_name: item.kind.name().to_owned(),
            namespace: item.namespace.clone(),
            name: item.name.clone(),
            file: item.document.as_ref().map(|own| own.file.display().to_string()),
            summary: item.summary.clone(),
            can_apply: self.can_apply(item),
            can_take: self.can_take(item),
        }
    }

    pub fn can_apply(&self, item: &Item) -> bool {
        self.ends.as_ref().map_or(item.can_apply(), |ends| can_copy(item, ends, TARGET))
    }

    pub fn can_take(&self, item: &Item) -> bool {
        match &self.ends {
            Some(ends) => can_copy(item, ends, SOURCE),
            None => {
                self.is_editable && matches!(item.drift, Drift::Differs | Drift::OnlyThere) && !takes_a_secret(item)
            }
        }
    }

    pub fn item(&self, id: u32) -> Result<&Item> {
        self.items.get(id as usize).ok_or_else(|| Error::not_found("The comparison has no such object."))
    }

    /// `fetched` is the live object of an item that no document stands for.
    pub fn detail(&self, id: u32, fetched: Option<&Value>) -> Result<ComparedDetail> {
        let item = self.item(id)?;
        if let Some(ends) = &self.ends {
            return Ok(detail_between(id, item, ends));
        }
        let (before, after) = match (&item.versions, &item.document) {
            (Some(Versions { live, applied }), _) => (Some(editable(live)), Some(editable(applied))),
            (None, document) => (fetched.map(editable), document.as_ref().map(|own| own.body.value.clone())),
        };
        // A file that was saved from a cluster may itself differ in such a record.
        let differs_in_records =
            item.versions.is_some() && before.clone().map(without_records) == after.clone().map(without_records);
        let [before, after] =
            [before, after].map(|side| if differs_in_records { side } else { side.map(without_records) });
        let diff = masked_diff(item, before.as_ref(), after.as_ref());
        let mut notes = item.notes.clone();
        if self.is_editable && takes_a_secret(item) {
            notes.push(Note::new(NoteLevel::Info, NO_SECRETS));
        }
        let reference =
            |connection: &_, key| Reference { connection: Clone::clone(connection), kind: item.kind.clone(), key };
        Ok(ComparedDetail {
            id,
            diff,
            notes,
            in_source: item.document.as_ref().map(|own| reference(&self.request.source, own.key.clone())),
            in_target: item.uid.as_ref().map(|_| reference(&self.request.target, item.key())),
        })
    }
}

const NO_SECRETS: &str = "Secret values are never taken into files.";

fn masked_diff(item: &Item, before: Option<&Value>, after: Option<&Value>) -> StepDiff {
    let text = |value: Option<&Value>, earlier| {
        value.map(|value| qd_manifest::write(&masked(&item.kind, value, earlier))).unwrap_or_default()
    };
    StepDiff { before: text(before, None), after: text(after, before) }
}

fn detail_between(id: u32, item: &Item, ends: &[End; 2]) -> ComparedDetail {
    let [after, before] = item.held.each_ref().map(|held| held.as_ref().map(|held| held.value.clone()));
    // Where both sides have it, that their namespaces have different names is no difference.
    let namespace = if after.is_some() && before.is_some() { &*ends[TARGET].namespace } else { "" };
    let [after, before] = [after, before].map(|value| value.map(|value| moved(&item.kind, value, namespace)));
    let [in_source, in_target] = [SOURCE, TARGET].map(|side| {
        let (connection, kind) = (ends[side].connection.clone(), item.kind.clone());
        item.held[side].as_ref().map(|held| Reference { connection, kind, key: held.key.clone() })
    });
    let mut notes = item.notes.clone();
    if item.drift != Drift::Same && [SOURCE, TARGET].into_iter().any(|to| copies_a_secret(item, ends, to)) {
        notes.push(Note::new(NoteLevel::Info, NO_SECRETS));
    }
    ComparedDetail { id, diff: masked_diff(item, before.as_ref(), after.as_ref()), notes, in_source, in_target }
}

/// Whether the other side has a version of the object that the side `to` lacks.
fn can_copy(item: &Item, ends: &[End; 2], to: usize) -> bool {
    !matches!(item.drift, Drift::Same | Drift::Unknown)
        && item.held[1 - to].is_some()
        && !copies_a_secret(item, ends, to)
}

/// Whether a copy would write a secret into a file.
fn copies_a_secret(item: &Item, ends: &[End; 2], to: usize) -> bool {
    ends[to].is_files
        && item.held[1 - to].as_ref().is_some_and(|held| !secret_fields(&item.kind, &held.value).is_empty())
}

/// Whether taking the cluster's values would write a secret into a file.
fn takes_a_secret(item: &Item) -> bool {
    let Some(Versions { live, applied }) = &item.versions else {
        return item.drift == Drift::OnlyThere && catalog::is_secret(&item.kind);
    };
    let secrets = [live, applied].map(|side| secret_fields(&item.kind, side)).concat();
    !secrets.is_empty()
        && changed_fields(live, applied)
            .iter()
            .any(|field| secrets.iter().any(|secret| secret.starts_with(field) || field.starts_with(secret)))
}
