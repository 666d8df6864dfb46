//! Lists of the objects that a change takes with it, as Review shows them.

use std::collections::BTreeMap;

use qd_model::kubernetes::{AnyObject, CLAIM};
use qd_model::{Cell, Entry, Key, KindId, Note, NoteLevel, RawObject, from_json};

/// The most rows under one note. Its text gives the full count.
pub(super) const MOST_ROWS: usize = 40;

/// An object, with just enough to tell whether it goes with another.
#[derive(Clone, Debug)]
pub struct Item {
    pub(super) kind: KindId,
    pub(super) namespace: Box<str>,
    pub(super) name: Box<str>,
    pub(super) uid: Box<str>,
    pub(super) owners: Vec<Box<str>>,
    /// Empty for an object from the store, which keeps none.
    finalizers: Vec<String>,
}

impl Item {
    /// From a list of metadata.
    pub fn of(object: &RawObject) -> Self {
        let AnyObject { metadata, .. } = from_json(&object.json);
        let owners = metadata.owner_references.into_iter().map(|owner| owner.uid.into()).collect();
        Self {
            kind: object.kind.clone(),
            namespace: metadata.namespace.into(),
            name: metadata.name.into(),
            uid: metadata.uid.into(),
            owners,
            finalizers: metadata.finalizers,
        }
    }

    /// From the store, which keeps only an object's main owner.
    pub fn listed(kind: &str, Entry { meta, .. }: &Entry) -> Self {
        let owners = meta.owner.iter().map(|owner| owner.uid.clone()).collect();
        Self {
            kind: kind.into(),
            namespace: meta.namespace.as_ref().into(),
            name: meta.name.clone(),
            uid: meta.uid.clone(),
            owners,
            finalizers: Vec::new(),
        }
    }

    pub(super) fn row(&self) -> [Cell; 2] {
        let key = Key::named(&self.namespace, &self.name);
        [Cell::text(self.kind.name()), Cell::link(&*key, self.kind.clone(), key.clone())]
    }
}

/// What is left in a namespace that is being deleted. The objects that a finalizer holds come first.
pub fn remains(items: &[Item]) -> Option<Note> {
    let mut items: Vec<_> = items.iter().collect();
    let mut note = listing(NoteLevel::Warning, "It waits for these to go", items.clone())?;
    items.sort_by_key(|item| (item.finalizers.is_empty(), &item.kind, &item.name));
    let row = |item: &&Item| {
        [
            Cell::text(item.kind.name()),
            Cell::named(item.kind.clone(), &item.namespace, &item.name),
            Cell::joined(&item.finalizers),
        ]
    };
    note.rows.clear();
    Some(note.with_rows(items.iter().take(MOST_ROWS).map(row)))
}

/// `opening`, the count of each kind, and a row for each of the first objects. Claims come first.
pub(super) fn listing(level: NoteLevel, opening: &str, mut items: Vec<&Item>) -> Option<Note> {
    items.sort_by_key(|item| (item.kind != CLAIM, &item.kind, &item.namespace, &item.name));
    items.dedup_by_key(|item| &item.uid);
    let mut counts = BTreeMap::new();
    items.iter().for_each(|item| *counts.entry(item.kind.name()).or_insert(0) += 1);
    let counted: Vec<_> = counts.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
    let shown = if items.len() > MOST_ROWS { format!(" The first {MOST_ROWS} are listed.") } else { String::new() };
    let mut note = Note::new(level, format!("{opening}: {}.{shown}", counted.join(", ")));
    note.rows(items.iter().take(MOST_ROWS).map(|item| item.row()));
    (!items.is_empty()).then_some(note)
}
