//! Every object of a folder by kind and key, as of one reading.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use qd_spec::kubernetes::CRD;
use qd_spec::{Key, KindId, KindInfo, registry, schema};
use serde_json::Value;

use super::disk::Files;
use super::file::Place;
use super::kinds;
use crate::{Error, Remark, Result};

pub(super) type Places = BTreeMap<Key, Place>;

pub(super) struct Index {
    pub files: Files,
    pub kinds: Arc<[KindInfo]>,
    pub remarks: Vec<Remark>,
    objects: HashMap<KindId, Arc<Places>>,
}

impl Default for Index {
    fn default() -> Self {
        Self::of(Files::new())
    }
}

impl Index {
    pub fn of(files: Files) -> Self {
        let mut remarks = Vec::new();
        let mut present: BTreeMap<KindId, Vec<Place>> = BTreeMap::new();
        for (path, (_, file)) in &files {
            remarks.extend(file.note.clone().map(|message| Remark { subject: path.display().to_string(), message }));
            for (position, stored) in file.objects.iter().enumerate() {
                present.entry(stored.kind.clone()).or_default().push(Place { file: file.clone(), position });
            }
        }
        let kinds = kinds::served(&present);
        let objects = kinds.iter().filter_map(|kind| {
            let places = present.remove(&kind.id)?;
            Some((kind.id.clone(), Arc::new(keyed(kind, places, &mut remarks))))
        });
        let objects = objects.collect();
        Self { files, kinds, remarks, objects }
    }

    /// Whether these are the very files that it was made from.
    pub fn holds(&self, files: &Files) -> bool {
        let same = |((old_stamp, old), (stamp, file)): (&(_, Arc<_>), &(_, Arc<_>))| {
            old_stamp == stamp && Arc::ptr_eq(old, file)
        };
        self.files.len() == files.len() && self.files.values().zip(files.values()).all(same)
    }

    pub fn places(&self, kind: &str) -> Arc<Places> {
        self.objects.get(kind).cloned().unwrap_or_default()
    }

    pub fn find(&self, kind: &KindId, key: &Key) -> Result<Place> {
        let missing = || Error::not_found(format!("The folder holds no {} {key}.", kind.name()));
        self.places(kind).get(key).cloned().ok_or_else(missing)
    }

    /// The key that an object of this name has, or would have as the first of its name.
    pub fn key(&self, kind: &KindId, namespace: &str, name: &str) -> Key {
        let served = self.kinds.iter().find(|served| served.id == *kind).or(registry::known(kind).map(|it| &it.info));
        key(served.map_or(!namespace.is_empty(), |served| served.namespaced), namespace, name)
    }

    pub fn schema(&self, kind: &KindId) -> Option<Value> {
        let defines = |crd: &Value| KindInfo::from_crd(crd).is_some_and(|info| info.id == *kind);
        schema::from_crd(&self.places(CRD).values().map(Place::value).find(defines)?, None)
    }
}

fn key(namespaced: bool, namespace: &str, name: &str) -> Key {
    match (namespaced, namespace) {
        (false, _) => Key::named("", name),
        (true, "") => Key::named("default", name),
        (true, stated) => Key::named(stated, name),
    }
}

/// Names repeat in a checkout, as in overlays. The first keeps the plain key, and the rest are told apart by file.
fn keyed(kind: &KindInfo, places: Vec<Place>, remarks: &mut Vec<Remark>) -> Places {
    let mut keyed = Places::new();
    for place in places {
        let stored = place.stored();
        let mut key = key(kind.namespaced, &stored.namespace, &stored.name);
        if let Some(first) = keyed.get(&key) {
            let (here, first) = (place.file.path.display(), first.file.path.display());
            remarks.push(Remark {
                subject: here.to_string(),
                message: format!("The {} {key} is already in {first}. Both are listed.", kind.id.name()),
            });
            key = format!("{key} in {here}").into();
            if keyed.contains_key(&key) {
                key = format!("{key}, document {}", stored.document + 1).into();
            }
        }
        keyed.insert(key, place);
    }
    keyed
}
