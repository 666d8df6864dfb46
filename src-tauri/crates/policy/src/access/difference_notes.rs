//! Gains and losses of access, as Review's notes.

use std::collections::BTreeSet;

use qd_model::wording::abridged;
use qd_model::{Cell, Note, NoteLevel};

use super::difference::Difference;
use super::identity::crowd;
use super::rbac::{Rbac, role_kind};
use super::risk::AccessRisk;
use super::wording::{self, MOST_ROWS, capped};

/// The most sets of subjects whose gains, or losses, are spelt out for one object.
const MOST_DIFFERENCES: usize = 3;

/// The notes of the most serious differences, and one that counts the rest.
pub(super) fn most_serious(
    differences: &[&Difference],
    verb: &str,
    notes_of: impl Fn(&Difference) -> Vec<Note>,
) -> Vec<Note> {
    let worst = |notes: &[Note]| notes.iter().map(|note| note.level).min();
    let mut all: Vec<_> = differences.iter().map(|difference| (notes_of(difference), *difference)).collect();
    all.retain(|(notes, _)| !notes.is_empty());
    all.sort_by_key(|(notes, difference)| (worst(notes), std::cmp::Reverse(difference.holders.len())));
    let rest = all.split_off(all.len().min(MOST_DIFFERENCES));
    let counted = rest.first().and_then(|(notes, _)| worst(notes)).map(|level| {
        let holders = capped(rest.iter().flat_map(|(_, difference)| holder_rows(difference)), MOST_ROWS);
        Note::new(level, format!("Others {verb} a part of these permissions.")).with_rows(holders)
    });
    all.into_iter().flat_map(|(notes, _)| notes).chain(counted).collect()
}

/// The subjects of a difference and where it holds, as the parts of a sentence.
pub(super) struct Holders {
    pub who: String,
    /// The ending of a verb that follows `who`.
    pub ending: &'static str,
    pub place: String,
    /// Whether it holds in namespaces, and not across the cluster.
    pub confined: bool,
}

impl Holders {
    fn of(difference: &Difference) -> Self {
        let subjects: BTreeSet<_> = difference.holders.iter().map(|(subject, _)| *subject).collect();
        let namespaces: BTreeSet<_> = difference.holders.iter().map(|(_, binding)| binding.namespace).collect();
        Self {
            ending: if subjects.len() == 1 { "s" } else { "" },
            who: match subjects.len() {
                ..=2 => abridged(subjects.into_iter().map(wording::subject), 2),
                many => format!("{many} subjects"),
            },
            confined: !namespaces.contains(""),
            place: match namespaces.len() {
                ..=3 => wording::place(&abridged(namespaces, 3)),
                many => format!("in {many} namespaces"),
            },
        }
    }
}

fn holder_rows(difference: &Difference) -> Vec<Vec<Cell>> {
    let mut holders = difference.holders.clone();
    holders.sort_by_key(|(subject, binding)| (*subject, &binding.entry.key));
    holders.dedup_by_key(|(subject, binding)| (*subject, &binding.entry.key));
    holders
        .iter()
        .map(|(subject, binding)| vec![wording::subject_cell(subject), wording::entry_cell(binding.entry)])
        .collect()
}

/// The permissions, and then who holds them by which binding.
fn rows(difference: &Difference) -> Vec<Vec<Cell>> {
    [wording::permission_rows(&difference.permissions), capped(holder_rows(difference), MOST_ROWS)].concat()
}

/// One note for the dangers among `risks`, and one for the warnings.
pub(super) fn risk_notes(holders: &Holders, risks: &[AccessRisk]) -> Vec<Note> {
    let Holders { who, place, confined, .. } = holders;
    let note = |same: &[AccessRisk]| {
        let reach = match (same[0].level, confined) {
            (NoteLevel::Danger, true) => ", which leads to full control there",
            (NoteLevel::Danger, false) => ", which leads to full control of it",
            _ => "",
        };
        let text = format!("{who} could {} {place}{reach}.", abridged(same.iter().map(|risk| &risk.action), 5));
        match same {
            [risk] => Note::new(risk.level, format!("{text} {}", risk.why)),
            _ => Note::new(same[0].level, text).with_rows(same.iter().map(|risk| [Cell::text(risk.why)])),
        }
    };
    risks.chunk_by(|a, b| a.level == b.level).map(note).collect()
}

/// What a gain leads to, and then all that it consists of.
pub(super) fn gain_notes(gain: &Difference, after: &Rbac) -> Vec<Note> {
    let holders = Holders::of(gain);
    if gain.permissions.is_empty() {
        return vec![unknown_gain_note(gain, &holders, after)];
    }
    let is_to_a_crowd = gain.holders.iter().any(|(subject, _)| crowd(subject).is_some());
    let writes_everywhere = !holders.confined && !gain.permissions.iter().all(|permission| permission.only_reads());
    let level = if is_to_a_crowd || writes_everywhere { NoteLevel::Warning } else { NoteLevel::Info };
    let Holders { who, ending, place, .. } = &holders;
    let list = Note::new(level, format!("{who} gain{ending} these permissions {place}.")).with_rows(rows(gain));
    risk_notes(&holders, &gain.risks).into_iter().chain([list]).collect()
}

/// For a binding whose role is not there. A folder seldom holds the built-in roles, but what they allow is well known.
fn unknown_gain_note(gain: &Difference, holders: &Holders, after: &Rbac) -> Note {
    let (Holders { who, ending, place, .. }, name) = (holders, gain.holders[0].1.role);
    let role = wording::role(name);
    let gets = format!("{who} get{ending} {role} {place}");
    let (level, text) = match (after.unread(role_kind(name), name.0), name) {
        (None, _) if after.live => {
            (NoteLevel::Warning, format!("{role} does not exist, so this binding grants nothing until it does."))
        }
        (_, ("", "cluster-admin")) => {
            (NoteLevel::Danger, format!("{gets}. That built-in role allows * on everything, which is full control."))
        }
        (_, ("", "admin" | "edit")) => (
            NoteLevel::Danger,
            format!(
                "{gets}. That built-in role can read Secrets and impersonate service accounts, which leads to full control there."
            ),
        ),
        (Some(cause), _) => (NoteLevel::Unchecked, format!("{gets}. What that allows is not known: {cause}.")),
        (None, _) => {
            (NoteLevel::Unchecked, format!("{gets}. What that allows is not known: it is not in this folder."))
        }
    };
    Note::new(level, text).with_rows(capped(holder_rows(gain), MOST_ROWS))
}

/// A warning that lists what is lost.
pub(super) fn loss_notes(loss: &Difference, before: &Rbac) -> Vec<Note> {
    let (Holders { who, ending, place, .. }, role) = (Holders::of(loss), loss.holders[0].1.role);
    let text = if !loss.permissions.is_empty() {
        let kept = if loss.overlaps { ", except for the part that is still granted" } else { "" };
        format!("{who} lose{ending} these permissions {place}{kept}.")
    } else if before.live && before.unread(role_kind(role), role.0).is_none() {
        // The role did not exist, so the binding granted nothing.
        return Vec::new();
    } else {
        format!("{who} lose{ending} {} {place}.", wording::role(role))
    };
    vec![Note::new(NoteLevel::Warning, text).with_rows(rows(loss))]
}
