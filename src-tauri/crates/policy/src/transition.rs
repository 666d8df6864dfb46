//! A change as the checks see it: the objects that it writes, and the connection before and after.

use std::sync::Arc;

use qd_model::{Entry, KindId, Meta, Note, Object, Snapshot, catalog};
use rustc_hash::FxHashMap;

/// One object that a change creates, updates or deletes.
#[derive(Clone, Debug)]
pub struct ObjectChange {
    pub kind: KindId,
    /// Empty for a cluster-wide object.
    pub namespace: String,
    pub name: String,
    /// `None` for a create.
    pub before: Option<Object>,
    /// `None` for a delete.
    pub after: Option<Object>,
    /// Whether a delete leaves what the object owns, as orphans.
    pub keeps_dependents: bool,
}

impl ObjectChange {
    /// `None` where there is no object on either side.
    pub fn new(before: Option<Object>, after: Option<Object>) -> Option<Self> {
        let object = after.as_ref().or(before.as_ref())?;
        let Meta { namespace, name, .. } = Entry::without_row(object).meta;
        let (kind, namespace, name) = (object.kind.clone(), namespace.to_string(), name.into());
        Some(Self { kind, namespace, name, before, after, keeps_dependents: false })
    }
}

/// A whole change to one connection. Its objects count together, so that one may provide what another needs.
pub struct Transition {
    pub changes: Vec<ObjectChange>,
    pub before: Snapshot,
    pub after: Snapshot,
    /// Whether the connection is a running cluster. A folder may hold only a part of one.
    pub live: bool,
}

impl Transition {
    /// The connection before and after `changes`, which are in the order of their steps.
    pub fn new(snapshot: &Snapshot, changes: Vec<ObjectChange>, live: bool) -> Self {
        let mut kinds: FxHashMap<&KindId, FxHashMap<(&str, &str), [&ObjectChange; 2]>> = FxHashMap::default();
        for change in changes.iter().filter(|change| snapshot.has(&change.kind)) {
            let name = (change.name.as_str(), change.namespace.as_str());
            kinds.entry(&change.kind).or_default().entry(name).or_insert([change; 2])[1] = change;
        }
        let (mut before, mut after) = (snapshot.clone(), snapshot.clone());
        for (kind, written) in kinds {
            // The steps were planned on objects that may be newer than the snapshot's.
            #[expect(clippy::disallowed_methods, reason = "`with_list` keeps the list's gap")]
            let entries = snapshot.seen(kind).so_far();
            let kept: Vec<_> =
                entries.iter().filter(|it| !written.contains_key(&(&it.meta.name, &it.meta.namespace))).collect();
            let with = |side: usize, object: fn(&ObjectChange) -> Option<&Object>| {
                let is_chosen = |it: &&ObjectChange| {
                    it.kind == *kind && std::ptr::eq(written[&(&*it.name, &*it.namespace)][side], *it)
                };
                let own = changes.iter().filter(is_chosen).filter_map(object).map(Entry::without_row);
                kept.iter().copied().cloned().chain(own.map(Arc::new)).collect()
            };
            before = before.with_list(kind, with(0, |it| it.before.as_ref()));
            after = after.with_list(kind, with(1, |it| it.after.as_ref()));
        }
        Self { changes, before, after, live }
    }
}

/// A note about one of a transition's objects.
#[derive(Clone, Debug, PartialEq)]
pub struct Consequence {
    /// Its position in [`Transition::changes`].
    pub change: usize,
    pub note: Note,
}

/// A list that a check needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    pub kind: KindId,
    /// `None` for every namespace, and for a cluster-wide kind.
    pub namespace: Option<String>,
}

impl Read {
    /// Every object of a kind.
    pub fn all(kind: &str) -> Self {
        Self { kind: kind.into(), namespace: None }
    }

    /// Those in one namespace, or all where the kind has no namespaces.
    pub fn within(kind: &str, namespace: &str) -> Self {
        Self { kind: kind.into(), namespace: catalog::is_namespaced(kind).then(|| namespace.to_owned()) }
    }
}

/// One question that Review asks about every change.
pub struct Check {
    /// The lists that it needs for this object. None where the object does not bear on the question.
    pub reads: fn(&ObjectChange) -> Vec<Read>,
    pub consequences: fn(&Transition) -> Vec<Consequence>,
}

#[cfg(test)]
mod tests {
    use qd_model::kubernetes::CONFIG_MAP;

    use crate::testing::transition;

    #[test]
    fn the_snapshot_after_has_what_is_written_and_lacks_what_is_deleted() {
        let map = |name: &str| format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n");
        let change = transition(&(map("kept") + &map("gone")), &map("new"), &map("gone"));
        let names = |snapshot: &qd_model::Snapshot| -> Vec<_> {
            snapshot.list(CONFIG_MAP).unwrap().iter().map(|entry| entry.meta.name.to_string()).collect()
        };
        assert_eq!([names(&change.before), names(&change.after)], [["kept", "gone"], ["kept", "new"]]);
    }
}
