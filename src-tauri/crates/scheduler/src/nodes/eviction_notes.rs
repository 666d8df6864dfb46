//! What a preview says about the pods that it evicts.

use qd_model::kubernetes::DISRUPTION_BUDGET;
use qd_model::wording::counted;
use qd_model::{Cell, Link, Note, NoteLevel, Snapshot};

use super::notes::{info, warning};
use super::preemption::Chance;
use super::victims::{Preemption, Victim, VictimFate, ViolatedBudget};

/// How many pods or budgets a note lists before it counts the rest.
const LISTED: usize = 20;

/// The notes on a preview's evictions. Those with rows restate `preemption`, for where that is not shown.
pub(super) fn all(snapshot: &Snapshot, preemption: &Preemption, chance: Chance) -> Vec<Note> {
    let Preemption { victims, budgets, .. } = preemption;
    let fates = [
        (VictimFate::Lost, NoteLevel::Danger, "would be gone for good, with no controller to start another"),
        (VictimFate::Refused, NoteLevel::Warning, "would not be admitted again"),
        (VictimFate::Pending, NoteLevel::Warning, "would find no other node"),
        (VictimFate::Moves, NoteLevel::Warning, "would start again"),
        (VictimFate::Unknown, NoteLevel::Unchecked, "could not be followed further"),
    ];
    let mut notes = Vec::from_iter(for_budgets(budgets));
    for (fate, level, what) in fates {
        let those: Vec<_> = victims.iter().filter(|victim| victim.fate == fate).collect();
        if !those.is_empty() {
            let text = format!("{} {what}.", counted(those.len(), "evicted pod"));
            notes.push(Note::new(level, text).with_rows(listed(those.into_iter().map(victim_row))));
        }
    }
    notes.sort_by_key(|note| note.level);
    if let Some(cause) = victims.iter().find_map(|it| snapshot.list_covering(DISRUPTION_BUDGET, &it.namespace).err()) {
        notes.push(Note::unchecked("Whether a disruption budget protects the evicted pods", &cause));
    }
    let draw = match chance {
        Chance { sampled: true, .. } => Some("With this many nodes the real scheduler compares only a random sample"),
        Chance { tied: true, .. } => Some("Among equally good victims the real scheduler draws lots"),
        _ => None,
    };
    notes.extend(draw.map(|draw| info(format!("{draw}, so the victims may differ."))));
    notes
}

fn for_budgets(budgets: &[ViolatedBudget]) -> Option<Note> {
    let row = |budget: &ViolatedBudget| {
        let loss =
            format!("allows {}, would lose {}", counted(budget.allowed, "eviction"), counted(budget.evicted, "pod"));
        vec![link(&budget.name, &budget.link), Cell::text(loss)]
    };
    let text = format!("The evictions would violate {}.", counted(budgets.len(), "disruption budget"));
    (!budgets.is_empty()).then(|| warning(text).with_rows(listed(budgets.iter().map(row))))
}

fn victim_row(Victim { namespace, name, link: pod, node, to, fate, reason, .. }: &Victim) -> Vec<Cell> {
    let pod = pod.as_ref().map_or_else(|| Cell::text(&**name), |pod| link(&format!("{namespace}/{name}"), pod));
    let place = to.as_ref().map_or_else(|| format!("from {node}"), |to| format!("from {node} to {to}"));
    let cause = (*fate == VictimFate::Refused).then(|| Cell::text(&**reason));
    [pod, Cell::text(place)].into_iter().chain(cause).collect()
}

fn link(text: &str, link: &Link) -> Cell {
    Cell::link(text, link.kind.clone(), link.key.clone())
}

fn listed(rows: impl ExactSizeIterator<Item = Vec<Cell>>) -> impl Iterator<Item = Vec<Cell>> {
    let rest = rows.len().saturating_sub(LISTED);
    rows.take(LISTED).chain((rest > 0).then(|| vec![Cell::text(format!("and {rest} more"))]))
}
