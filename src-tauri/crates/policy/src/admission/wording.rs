//! The phrases that admission's refusals and notes share.

use qd_model::kubernetes::{AdmissionPlugin, Refusal, ResourceList};
use qd_model::wording::{counted, listed};
use qd_model::{Cell, Entry, Note, NoteLevel, Quantity};

const MAX_ROWS: usize = 12;

/// "requests.cpu, 3.5 of 4 used"
pub(super) fn usage(limit: &str, used: Quantity, hard: Quantity) -> String {
    format!("{limit}, {} of {} used", ResourceList::show(limit, used), ResourceList::show(limit, hard))
}

/// A note that lists workloads, each with a remark. `text` is given "3 workloads". `None` if there are none.
pub(super) fn about_workloads(
    level: NoteLevel,
    workloads: Vec<(&Entry, String)>,
    text: impl FnOnce(String) -> String,
) -> Option<Note> {
    let count = workloads.len();
    let mut note = Note::new(level, text(counted(count, "workload")));
    note.rows(workloads.into_iter().take(MAX_ROWS).map(|(Entry { kind, meta, .. }, remark)| {
        [Cell::named(kind.clone(), &meta.namespace, &meta.name), Cell::text(kind.name()), Cell::text(remark)]
    }));
    note.rows((count > MAX_ROWS).then(|| [Cell::text(format!("and {} more", count - MAX_ROWS))]));
    (count > 0).then_some(note)
}

/// A refusal by the named object: `noun` reads "limit range".
pub(super) fn refusal(plugin: AdmissionPlugin, noun: &str, name: &str, detail: String) -> Refusal {
    Refusal { plugin, rule: format!("the {noun} `{name}`"), detail }
}

/// "container `web`", or "containers `web` and `proxy`".
pub(super) fn named<'a>(noun: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    format!("{noun}{} {}", if names.len() == 1 { "" } else { "s" }, listed(names))
}
