//! The last version of each object of one watch, from which the changes follow.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use qd_connect::{PackedText, Packer};
use qd_manifest::{Edit, FieldPath};
use qd_model::{Key, KindId};
use serde_json::Value;

use super::log::{Change, ChangeVerb};
use super::version::{Arrival, Version, Write};

pub(super) struct Tracked {
    pub version: Version,
    /// [`Arrival::copy`], if there was room for it.
    pub copy: Option<PackedText>,
    /// The writes that it had when the watch began.
    pub earlier_writes: Box<[Write]>,
}

impl Tracked {
    fn size(&self) -> usize {
        self.copy.as_ref().map_or(0, PackedText::size)
    }

    fn unpacked_copy(&self) -> Option<Arc<str>> {
        self.copy.as_ref().map(|copy| copy.unpack().into())
    }
}

#[derive(Default)]
pub(super) struct Tracker {
    pub kind: KindId,
    pub objects: HashMap<Key, Tracked>,
    /// The size of the objects' copies.
    pub bytes: usize,
    /// When the first list ended.
    pub since: Option<i64>,
    /// The namespaces that are read, where the user may not read them all.
    pub namespaces: Option<Vec<String>>,
    /// Whether it has had to list again, which hides what came and went in between.
    pub has_listed_again: bool,
    /// The keys that the list under way has mentioned.
    mentioned: Option<HashSet<Key>>,
    packer: Packer,
}

impl Tracker {
    pub fn new(kind: KindId) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn begin_list(&mut self) {
        self.mentioned = Some(HashSet::new());
    }

    /// The deletions that the list has shown.
    pub fn end_list(&mut self, namespaces: Option<Vec<String>>, now: i64) -> Vec<Change> {
        let mentioned = self.mentioned.take().unwrap_or_default();
        let gone: Vec<_> = self.objects.keys().filter(|key| !mentioned.contains(*key)).cloned().collect();
        let mut changes: Vec<_> = gone.iter().filter_map(|key| self.remove(key, now)).collect();
        // An object in a namespace that may no longer be read has not been deleted for that.
        changes.retain(|change| namespaces.as_ref().is_none_or(|read| read.iter().any(|it| **it == *change.namespace)));
        changes.iter_mut().for_each(|change| change.is_late = true);
        self.has_listed_again |= self.since.is_some();
        self.since.get_or_insert(now);
        self.namespaces = namespaces;
        changes
    }

    pub fn remove(&mut self, key: &Key, now: i64) -> Option<Change> {
        let old = self.take(key)?;
        self.since.map(|_| self.deletion(key, &old, now))
    }

    /// `room` is how large the copies of this watch may be in all.
    pub fn put(&mut self, arrival: Arrival, room: usize, now: i64) -> Vec<Change> {
        if let Some(mentioned) = &mut self.mentioned {
            mentioned.insert(arrival.key.clone());
        }
        let mut same_copy = None;
        let (changes, earlier_writes) = match self.take(&arrival.key) {
            _ if self.since.is_none() => (Vec::new(), arrival.version.writes.clone()),
            None => (vec![self.creation(&arrival, now)], Box::default()),
            Some(old) if old.version.uid != arrival.version.uid => {
                let creation = self.creation(&arrival, now);
                let deletion = Change { time: creation.time, ..self.deletion(&arrival.key, &old, now) };
                (vec![deletion, creation], Box::default())
            }
            // Most updates are of the status alone.
            Some(old) if old.version.fingerprint == arrival.version.fingerprint => {
                same_copy = old.copy;
                (Vec::new(), old.earlier_writes)
            }
            Some(old) => (Vec::from_iter(self.update(&old, &arrival, now)), old.earlier_writes),
        };
        let Arrival { key, version, copy, .. } = arrival;
        let copy = same_copy.or_else(|| Some(self.packer.pack(&copy?, &self.kind)));
        let copy = copy.filter(|copy| self.bytes + copy.size() <= room);
        let tracked = Tracked { version, copy, earlier_writes };
        self.bytes += tracked.size();
        self.objects.insert(key, tracked);
        changes
    }

    fn take(&mut self, key: &Key) -> Option<Tracked> {
        self.objects.remove(key).inspect(|old| self.bytes -= old.size())
    }

    fn change(&self, key: &Key, version: &Version, verb: ChangeVerb, now: i64) -> Change {
        Change {
            id: 0,
            kind: self.kind.clone(),
            key: key.clone(),
            namespace: version.namespace.clone(),
            name: version.name.clone(),
            verb,
            time: now,
            noticed: now,
            is_late: self.mentioned.is_some(),
            fields: None,
            changes_template: false,
            managers: Vec::new(),
            versions: None,
            follows_dropped: false,
        }
    }

    fn creation(&self, Arrival { key, version, created, copy, .. }: &Arrival, now: i64) -> Change {
        Change {
            time: created.unwrap_or(now),
            changes_template: true,
            managers: distinct(version.writes.iter().map(|write| write.manager.to_string())),
            versions: copy.clone().map(|copy| [None, Some(copy)]),
            ..self.change(key, version, ChangeVerb::Created, now)
        }
    }

    fn deletion(&self, key: &Key, old: &Tracked, now: i64) -> Change {
        let change = self.change(key, &old.version, ChangeVerb::Deleted, now);
        Change { versions: old.unpacked_copy().map(|copy| [Some(copy), None]), ..change }
    }

    /// `None` where nothing has changed but the order of keys.
    fn update(&self, tracked: &Tracked, arrival: &Arrival, now: i64) -> Option<Change> {
        let (old, new) = (&tracked.version, &arrival.version);
        if new.is_deleting && !old.is_deleting {
            return Some(self.change(&arrival.key, new, ChangeVerb::Deleting, now));
        }
        let old_copy = tracked.unpacked_copy();
        let before = old_copy.as_deref().and_then(|copy| serde_json::from_str::<Value>(copy).ok());
        let edits = before.as_ref().map(|before| Edit::between(before, &arrival.shown));
        let fields = edits.map(|edits| edits.iter().map(|edit| edit.path().clone()).collect::<Vec<_>>());
        let is_same = fields.as_ref().is_some_and(Vec::is_empty);
        if is_same && !arrival.hides_values {
            return None;
        }
        let mut managers = before.map(|before| arrival.owners_of_change(&before)).unwrap_or_default();
        // Nobody owns a field that was removed, and a hidden one cannot be compared.
        if managers.is_empty() {
            managers.extend(arrival.writes_since(old).map(|write| write.manager.to_string()));
        }
        let template = FieldPath::of("spec.template");
        let copies = old_copy.zip(arrival.copy.clone()).filter(|_| !is_same);
        Some(Change {
            time: arrival.writes_since(old).map(|write| write.time).max().unwrap_or(now),
            changes_template: fields.iter().flatten().any(|field| field.starts_with(&template)),
            fields: fields.as_deref().map(FieldPath::listed),
            managers: distinct(managers),
            versions: copies.map(|(before, after)| [Some(before), Some(after)]),
            ..self.change(&arrival.key, new, ChangeVerb::Updated, now)
        })
    }
}

fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut names = Vec::from_iter(names);
    names.sort();
    names.dedup();
    names
}
