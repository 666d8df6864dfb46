//! The guided upgrade: the versions that a party can go to, and the edits that keep as much of its data as can be.

use qd_manifest::Edit;
use qd_model::kubernetes::CLAIM;
use qd_model::{Note, NoteLevel, Snapshot};
use serde::Serialize;
use specta::Type;

use super::data::{self, Installed};
use super::effects::Effects;
use super::support;
use crate::fate::party::{
    Chart, Dialect, KeyUsage, OFFERED_VERSIONS, PartyDocument, Stack, V1_9, V2, Version, key_usage,
};
use crate::fate::passwords::{NOTEBOOK_HASH, NOTEBOOK_PASSWORD, offered_password, set_password};
use crate::fate::release::{ClaimSource, Release};

/// One version that a party could go to.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UpgradeChoice {
    pub version: String,
    /// A few words on what it means for the data.
    pub summary: String,
    pub refused: bool,
    /// As Review will give them.
    pub notes: Vec<Note>,
}

/// The versions that are newer than a party's own, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UpgradeGuide {
    pub current: String,
    pub choices: Vec<UpgradeChoice>,
    /// The newest version in KubeFATE's repository, or else the newest of all.
    pub suggested: Option<String>,
}

impl UpgradeGuide {
    /// `snapshot` has the claims of the party's cluster, where they can be seen.
    pub fn of(party: &PartyDocument, live: bool, snapshot: &Snapshot) -> Self {
        let choice = |text: &&str| {
            let new = party.edited(&upgrade_edits(party, text, live, snapshot)?);
            let effects = Effects::of(party, &new, live, snapshot);
            let refused = effects.has(NoteLevel::Refusal);
            let summary = if party.chart != Chart::Party {
                "Holds no data"
            } else if support::refusal(party, &new).is_some() {
                "KubeFATE refuses"
            } else if effects.has(NoteLevel::Danger) {
                "Data is at stake"
            } else if effects.has(NoteLevel::Unchecked) {
                "Not checked"
            } else {
                "Keeps its data"
            };
            let version = (*text).to_owned();
            Some(UpgradeChoice { version, summary: summary.to_owned(), refused, notes: effects.notes })
        };
        let choices: Vec<_> = OFFERED_VERSIONS.iter().filter_map(choice).collect();
        let published = choices.iter().find(|choice| party.chart.is_published(&choice.version) == Some(true));
        let suggested = published.or(choices.first()).map(|choice| choice.version.clone());
        Self { current: party.cluster.chart_version.to_string(), choices, suggested }
    }
}

/// The edits that take a party to a newer version. `None` if its chart has no such version, or the operator cannot
/// express it.
pub fn upgrade_edits(party: &PartyDocument, text: &str, live: bool, snapshot: &Snapshot) -> Option<Vec<Edit>> {
    let to = Version::parse(text).filter(|to| party.version.is_some_and(|from| from < *to))?;
    let mut edits = vec![Edit::set(party.path("chartVersion"), text)];
    match party.chart {
        Chart::Exchange if to < V2 => {}
        Chart::Party if party.dialect == Dialect::File || to < V1_9 => {
            edits.extend(party.engine.into_iter().flat_map(|engine| Stack::of(engine).adopt(party, to)));
        }
        _ => return None,
    }
    if party.field("imageTag").is_stated() {
        edits.push(Edit::Remove { path: party.path("imageTag") });
    }
    edits.extend(remount(party, &party.edited(&edits), live, snapshot));

    let new = party.edited(&edits);
    let takes_password = |party: &PartyDocument| key_usage(party.chart, party.version, NOTEBOOK_HASH) == KeyUsage::Read;
    if new.runs("client") && takes_password(&new) && !takes_password(party) && !new.field(NOTEBOOK_HASH).is_stated() {
        edits.extend(set_password(&new, NOTEBOOK_PASSWORD, &offered_password(&new, NOTEBOOK_PASSWORD)));
    }
    Some(edits)
}

/// Names as `existingClaim` each claim that the new version would drop. Pods cannot share one, so a block of several
/// pods gets new claims.
fn remount(old: &PartyDocument, new: &PartyDocument, live: bool, snapshot: &Snapshot) -> Vec<Edit> {
    let (Ok(before), Ok(after)) = (Release::of(old), Release::of(new)) else { return Vec::new() };
    let (old, new) = (Installed { party: old, release: before }, Installed { party: new, release: after });
    let mut edits = Vec::new();
    for claim in data::leaving(&old, &new).into_iter().filter_map(|name| old.claim(name)) {
        let successors: Vec<_> = new.release.claims.iter().filter(|it| it.block == claim.block).collect();
        let is_gone = live && snapshot.lacks(CLAIM, &old.party.namespace, &claim.name);
        // HDFS's name node is of no use without the data nodes, whose claims cannot be mounted again.
        let is_single = !["nodemanager", "hdfs"].contains(&claim.module);
        if is_single && !is_gone && matches!(successors[..], [only] if only.source == ClaimSource::Template) {
            let key = |key: &str| new.party.path(claim.block).key(key);
            edits.push(Edit::set(key("existingClaim"), claim.name.as_str()));
            let folder = old.sub_path(claim.block);
            if !new.party.has_block(claim.block) && !folder.is_empty() {
                edits.push(Edit::set(key("subPath"), folder));
            }
        }
    }
    edits
}
