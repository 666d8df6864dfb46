//! What a preview says about the pods that it evicts.

use qd_model::kubernetes::DISRUPTION_BUDGET;
use qd_model::{Note, NoteLevel, Snapshot};

use super::counted;
use super::notes::{info, unchecked, warning};
use super::preemption::Chance;
use super::victims::{Preemption, Victim, VictimFate};

/// How many pods or budgets are named before the rest are counted.
const NAMED: usize = 3;

/// The notes on a preview's evictions, the most serious first.
pub(super) fn all(snapshot: &Snapshot, preemption: &Preemption, chance: Chance) -> Vec<Note> {
    let Preemption { victims, budgets, .. } = preemption;
    let those = |fate| names(victims.iter().filter(move |victim| victim.fate == fate));
    let mut notes = Vec::new();
    notes.extend(those(VictimFate::Lost).map(|pods| {
        Note::new(NoteLevel::Danger, format!("Evicted and gone for good, with no controller to start another: {pods}."))
    }));
    notes.extend(budgets.iter().take(NAMED).map(|budget| {
        let (allowed, evicted) = (counted(budget.allowed, "eviction"), counted(budget.evicted, "pod"));
        warning(format!("The disruption budget {} allows {allowed}, and would lose {evicted}.", budget.name))
    }));
    if budgets.len() > NAMED {
        notes.push(warning(format!("{} would be violated too.", counted(budgets.len() - NAMED, "more budget"))));
    }
    notes.extend(
        those(VictimFate::Refused).map(|pods| warning(format!("Evicted, and then refused by admission: {pods}."))),
    );
    notes.extend(
        those(VictimFate::Pending).map(|pods| warning(format!("Evicted, with no other node to go to: {pods}."))),
    );
    notes.extend(
        those(VictimFate::Unknown).map(|pods| unchecked(format!("Evicted, and not followed further: {pods}."))),
    );
    notes.extend(those(VictimFate::Moves).map(|pods| info(format!("Evicted, and then started again: {pods}."))));
    if let Some(cause) = victims.iter().find_map(|it| snapshot.list_covering(DISRUPTION_BUDGET, &it.namespace).err()) {
        notes.push(Note::unchecked("Whether a disruption budget protects the evicted pods", &cause));
    }
    if chance.sampled {
        notes.push(info(
            "With this many nodes to evict from, the real scheduler compares only a random sample, so the victims may differ.",
        ));
    } else if chance.tied {
        notes.push(info(
            "Other pods are equally good victims. The real scheduler draws lots, so the victims may differ.",
        ));
    }
    notes
}

/// `a/x, a/y, b/z and 2 more`; `None` for no pod.
fn names<'v>(mut victims: impl Iterator<Item = &'v Victim>) -> Option<String> {
    let name = |victim: &Victim| match victim.link {
        Some(_) => format!("{}/{}", victim.namespace, victim.name),
        None => victim.name.clone(),
    };
    let named = victims.by_ref().take(NAMED).map(name).collect::<Vec<_>>().join(", ");
    match victims.count() {
        _ if named.is_empty() => None,
        0 => Some(named),
        more => Some(format!("{named} and {more} more")),
    }
}
