//! What the Upgrade check found, as the window shows it.

use qd_model::kubernetes::lifecycle::{NEWEST, Retirement};
use qd_model::kubernetes::version::Minor;
use qd_model::wording::counted;
use qd_model::{Cell, CellView, Health, Note, NoteLevel};
use serde::Serialize;
use specta::Type;

use super::uses::{Found, Use};

/// The outcome of an Upgrade check.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UpgradeReport {
    /// Green only if nothing was found, all was read, and the target is a release that we know.
    pub health: Health,
    pub headline: String,
    pub summary: String,
    /// What could not be checked.
    pub notes: Vec<Note>,
    /// The removals come first.
    pub items: Vec<UpgradeItem>,
}

/// One removed or deprecated thing, and where it is used.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UpgradeItem {
    pub health: Health,
    /// "Removed in 1.32".
    pub stage: String,
    pub subject: String,
    pub advice: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<CellView>>,
    /// How many more uses there are.
    pub unlisted: u32,
}

impl UpgradeReport {
    pub(super) fn new(found: Found, current: Option<Minor>, target: Minor, is_live: bool) -> Self {
        let mut notes = Vec::new();
        if target > NEWEST {
            let text = format!(
                "Quarterdeck knows Kubernetes up to {NEWEST}. Of {target} it knows only the removals that were planned by then, so read that release's notes."
            );
            notes.push(Note::new(NoteLevel::Unchecked, text));
        }
        if !found.gaps.is_empty() {
            let note = Note::new(NoteLevel::Unchecked, "These could not be checked, so there may be more:");
            notes.push(note.with_rows(found.gaps.into_iter().map(|gap| [Cell::text(gap)])));
        }
        let mut items: Vec<_> = found
            .uses
            .into_iter()
            .map(|(retirement, (uses, count))| item(retirement, uses, count, current, target))
            .collect();
        items.sort_by_key(|item| item.health);

        let removed = items.iter().filter(|item| item.health == Health::Failing).count();
        let (is_whole, deprecated) = (notes.is_empty(), items.len() - removed);
        let things = |count| format!("{}{}", if is_whole { "" } else { "at least " }, counted(count, "thing"));
        let (health, headline) = match (removed, deprecated, is_whole) {
            (1.., ..) => {
                (Health::Failing, format!("Kubernetes {target} no longer has {} in use here", things(removed)))
            }
            (0, _, false) => (Health::Neutral, format!("Not everything could be checked for Kubernetes {target}")),
            (0, 1.., true) => (Health::Warning, format!("No removal found for Kubernetes {target}")),
            (0, 0, true) => (Health::Healthy, format!("No removal or deprecation found for Kubernetes {target}")),
        };
        let read = match is_live {
            true => format!("Checked {}, by what their managers last wrote.", counted(found.checked, "object")),
            false => format!("Checked {} as written.", counted(found.checked, "document")),
        };
        let summary = match deprecated {
            0 => read,
            _ => format!("It deprecates {} in use here. {read}", things(deprecated)),
        };
        Self { health, headline, summary, notes, items }
    }
}

fn item(retirement: Retirement, uses: Vec<Use>, count: usize, current: Option<Minor>, target: Minor) -> UpgradeItem {
    let (health, stage) = match retirement.removed {
        Some(removed) if current.is_some_and(|own| removed <= own) => {
            (Health::Failing, format!("Already removed, in {removed}"))
        }
        Some(removed) if removed <= target => (Health::Failing, format!("Removed in {removed}")),
        Some(removed) => (Health::Warning, format!("Deprecated, and goes in {removed}")),
        None => (Health::Warning, format!("Deprecated since {}", retirement.deprecated)),
    };
    let Retirement { mut subject, advice, .. } = retirement;
    subject.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    // A file has no manager.
    let has_managers = uses.iter().any(|own| !own.manager.is_empty());
    let columns: &[&str] =
        if has_managers { &["Object", "Found in", "Written by", "Last write"] } else { &["Object", "Found in"] };
    let unlisted = u32::try_from(count - uses.len()).unwrap_or(u32::MAX);
    let row = |Use { object, manager, time, evidence }| {
        let cells = [object, Cell::text(evidence), Cell::text(manager), Cell::time(time)];
        cells.iter().take(columns.len()).map(Cell::view).collect()
    };
    let rows = uses.into_iter().map(row).collect();
    let columns = columns.iter().map(|title| title.to_string()).collect();
    UpgradeItem { health, stage, subject, advice, columns, rows, unlisted }
}
