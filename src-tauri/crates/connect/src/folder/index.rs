//! Every object of a folder by kind and key, as of one reading.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use qd_model::checkout::{Checkout, Package, Role, SETTINGS_FILE, Settings, Wanted};
use qd_model::fate::UnreadableSpec;
use qd_model::kubernetes::{CRD, Crd};
use qd_model::{Key, KindId, KindInfo, catalog, from_json};
use serde_json::Value;

use super::disk::{Files, is_listed, settings_in};
use super::file::{File, Place};
use super::{key, kinds};
use crate::{ConnectionNote, Error, ErrorCode, Result};

pub(super) type Places = BTreeMap<Key, Place>;

pub(super) struct Index {
    pub files: Files,
    pub kinds: Arc<[KindInfo]>,
    pub notes: Vec<ConnectionNote>,
    pub packages: Arc<[Package]>,
    pub unreadable_specs: Vec<UnreadableSpec>,
    pub checkout: Checkout,
    pub settings: Arc<Settings>,
    /// The kinds of which some object is a patch, or is encrypted.
    pub special_kinds: HashSet<KindId>,
    objects: HashMap<KindId, Arc<Places>>,
    /// The definitions that the settings point to, in files that are not listed.
    definitions: Vec<Place>,
}

impl Default for Index {
    fn default() -> Self {
        Self::of(Files::new())
    }
}

impl Index {
    pub fn of(files: Files) -> Self {
        let settings = settings_in(&files);
        let is_listed =
            |path: &Path| !settings.crd_folders().any(|folder| path.starts_with(folder)) || is_listed(path, &settings);
        let paths: Vec<_> = files.keys().map(|path| &**path).filter(|path| is_listed(path)).collect();
        let checkout = Checkout::survey(&paths, |path, wanted| {
            let (_, file) = files.get(path)?;
            (wanted == Wanted::AnySize || !file.is_packed()).then(|| file.text())
        });
        let (mut notes, mut definitions, mut special_kinds) = (Vec::new(), Vec::new(), HashSet::new());
        let mut present: BTreeMap<KindId, Vec<Place>> = BTreeMap::new();
        for (path, (_, file)) in &files {
            let is_listed = is_listed(path);
            let remark = if is_listed { file.remark(&checkout) } else { file.note.clone() };
            notes.extend(remark.map(|message| ConnectionNote { subject: path.display().to_string(), message }));
            for (position, stored) in file.objects.iter().enumerate() {
                let place = Place { file: file.clone(), position, role: checkout.role(path, stored.role) };
                if !is_listed {
                    definitions.extend((stored.kind == CRD).then_some(place));
                } else if matches!(place.role, Role::Manifest | Role::Patch) {
                    special_kinds.extend((place.role == Role::Patch || file.is_encrypted).then(|| stored.kind.clone()));
                    present.entry(stored.kind.clone()).or_default().push(place);
                }
            }
        }
        notes.extend(settings_notes(&settings, &files));
        let kinds = kinds::served(&present, &definitions);
        let objects = kinds.iter().filter_map(|kind| {
            let places = present.remove(&kind.id)?;
            Some((kind.id.clone(), Arc::new(keyed(kind, places, &checkout, &mut notes))))
        });
        let (objects, packages) = (objects.collect(), checkout.packages().into());
        let listed = files.values().map(|(_, file)| file).filter(|file| is_listed(&file.path));
        let unreadable_specs = listed.filter_map(|file| file.unreadable_spec(&checkout)).collect();
        Self {
            files,
            kinds,
            notes,
            packages,
            unreadable_specs,
            checkout,
            settings,
            special_kinds,
            objects,
            definitions,
        }
    }

    /// True if no file has changed since the index was built.
    pub fn is_built_from(&self, files: &Files) -> bool {
        let same = |((old_stamp, old), (stamp, file)): (&(_, Arc<_>), &(_, Arc<_>))| {
            old_stamp == stamp && Arc::ptr_eq(old, file)
        };
        self.files.len() == files.len() && self.files.values().zip(files.values()).all(same)
    }

    pub fn places(&self, kind: &str) -> Arc<Places> {
        self.objects.get(kind).cloned().unwrap_or_default()
    }

    pub fn place(&self, kind: &str, key: &Key) -> Option<&Place> {
        self.objects.get(kind)?.get(key)
    }

    /// Finds an object and its full key. A key may give just a namespace and name, as links do. If several objects have
    /// that name, the one that equals `like` is chosen, or else the one that is no patch.
    pub fn find(&self, kind: &KindId, key: &Key, like: Option<&Value>) -> Result<(Key, Place)> {
        let mut found = match self.places(kind).get(key) {
            Some(place) => return readable((key.clone(), place.clone())),
            None => self.namesakes(kind, key),
        };
        let files: Vec<_> = found.iter().map(|(_, place)| place.file.path.display().to_string()).collect();
        match key::split(key).1 {
            Some(mark) => found.retain(|(_, place)| place.content_mark() == mark),
            None if found.len() > 1 => {
                let is_like = |place: &Place| like.is_some_and(|like| place.value() == *like);
                let has_like = found.iter().any(|(_, place)| is_like(place));
                found.retain(|(_, place)| if has_like { is_like(place) } else { place.role != Role::Patch });
            }
            None => {}
        }
        let (kind, name) = (kind.name(), key::split(key).0);
        let message = match (<[_; 1]>::try_from(found), files.len()) {
            (Ok([only]), _) => return readable(only),
            (_, 0) => return Err(self.not_found_error(kind, key)),
            (_, 1) => {
                format!("The {kind} {name} had a namesake in its file, and one of them has changed. Open it again.")
            }
            _ => format!("More than one {kind} is called {name}: in {}. Choose one of them.", files.join(", ")),
        };
        Err(Error::new(ErrorCode::Conflict, message))
    }

    /// The objects with the key's name: those in its file if the key names one, and otherwise those in all files.
    pub fn namesakes(&self, kind: &KindId, key: &Key) -> Vec<(Key, Place)> {
        let (places, stem) = (self.places(kind), key::split(key).0);
        let from = places.range::<str, _>((Bound::Included(stem), Bound::Unbounded));
        let prefix = key::prefix(stem);
        let near = from.take_while(|(own, _)| own.starts_with(stem));
        let found = near.filter(|(own, _)| key::split(own).0 == stem || own.starts_with(&prefix));
        let found: Vec<_> = found.map(|(own, place)| (own.clone(), place.clone())).collect();
        // Stored keys of a kind with no definition may date from when it was taken for cluster-wide.
        match key::in_default_namespace(key) {
            Some(key) if found.is_empty() && catalog::find(kind).is_none() => self.namesakes(kind, &key),
            _ => found,
        }
    }

    /// The error for an object that was not found. It is `NotFound` only if no unreadable file may hold the object.
    pub fn not_found_error(&self, kind: &str, key: &Key) -> Error {
        let name = key.split_once('/').map_or(&**key, |(_, name)| name);
        let mut unreadable = self.files.values().map(|(_, file)| file).filter(|file| file.is_broken(&self.checkout));
        match unreadable.find(|file| key::is_within(key, &file.path) || file.mentions(kind, name)) {
            Some(file) => unreadable_file(file),
            None => Error::not_found(format!("The folder holds no {kind} {key}.")),
        }
    }

    /// The error of an unreadable file that held objects of this kind, which are therefore stale.
    pub fn stale_error(&self, kind: &str) -> Option<Error> {
        let mut unreadable = self.files.values().map(|(_, file)| file).filter(|file| file.is_broken(&self.checkout));
        unreadable.find(|file| file.objects.iter().any(|object| object.kind == kind)).map(|file| unreadable_file(file))
    }

    /// The key of an object by its namespace and name alone.
    pub fn name(&self, kind: &KindId, namespace: &str, name: &str) -> Key {
        let served = self.kinds.iter().find(|served| served.id == *kind).map(|served| served.namespaced);
        let namespaced = served.or(catalog::find(kind).map(|known| known.namespaced));
        named(namespaced.unwrap_or(!namespace.is_empty()), namespace, name)
    }

    pub fn schema(&self, kind: &KindId) -> Option<Value> {
        let defines = |crd: &Crd| crd.kind_info().is_some_and(|info| info.id == *kind);
        let own = self.places(CRD);
        let whole = own.values().filter(|place| place.role == Role::Manifest).chain(&self.definitions);
        whole.map(|place| from_json(&place.json())).find(defines)?.schema(None)
    }
}

/// What the user should know about the sources of definitions that the settings name.
fn settings_notes(settings: &Settings, files: &Files) -> Vec<ConnectionNote> {
    let empty = settings.crd_folders().filter(|folder| !files.keys().any(|path| path.starts_with(folder)));
    let empty =
        empty.map(|folder| format!("It names {} under `crds`, and there is no manifest there.", folder.display()));
    let contexts = settings
        .crd_contexts()
        .map(|name| format!("The schemas of the context {name} are used only while you have it open."));
    empty.chain(contexts).map(|message| ConnectionNote { subject: SETTINGS_FILE.to_owned(), message }).collect()
}

fn readable(found: (Key, Place)) -> Result<(Key, Place)> {
    if found.1.file.error.is_some() { Err(unreadable_file(&found.1.file)) } else { Ok(found) }
}

pub(super) fn unreadable_file(file: &File) -> Error {
    let error = file.error.as_deref().unwrap_or_default();
    Error::invalid(format!("{} cannot be read: {error}.", file.path.display()))
}

fn named(namespaced: bool, namespace: &str, name: &str) -> Key {
    match (namespaced, namespace) {
        (false, _) => Key::named("", name),
        (true, "") => Key::named("default", name),
        (true, stated) => Key::named(stated, name),
    }
}

fn keyed(kind: &KindInfo, places: Vec<Place>, checkout: &Checkout, notes: &mut Vec<ConnectionNote>) -> Places {
    let (mut first_files, mut by_file) = (HashMap::new(), BTreeMap::<Key, Vec<Place>>::new());
    for place in places {
        let name = named(kind.namespaced, &place.stored().namespace, &place.stored().name);
        if place.role == Role::Manifest && !place.stored().is_name_generated {
            let (own, first) = (&place.file.path, first_files.get(&name).map(|first: &Arc<File>| &first.path));
            // Overlays and clusters each have their own object of a name.
            let is_apart = |first: &Path| {
                (checkout.is_packaged(first) || checkout.is_packaged(own))
                    && first != own
                    && !checkout.lists_together(first, own)
            };
            match first.filter(|first| !is_apart(first)) {
                Some(first) => notes.push(ConnectionNote {
                    subject: own.display().to_string(),
                    message: format!(
                        "The {} {name} is already in {}. Both are listed.",
                        kind.id.name(),
                        first.display()
                    ),
                }),
                None => drop(first_files.insert(name.clone(), place.file.clone())),
            }
        }
        by_file.entry(key::in_file(&name, &place.file.path)).or_default().push(place);
    }
    let mut keyed = Places::new();
    for (stem, mut namesakes) in by_file {
        if namesakes.len() == 1 {
            keyed.insert(stem, namesakes.remove(0));
            continue;
        }
        let mut by_content = BTreeMap::<String, Vec<Place>>::new();
        namesakes.into_iter().for_each(|place| by_content.entry(place.content_mark()).or_default().push(place));
        for (mark, copies) in by_content {
            let count = copies.len();
            for (number, place) in (1..).zip(copies) {
                let mark = if count == 1 { mark.clone() } else { format!("{mark} ({number} of {count})") };
                keyed.insert(key::with_content(&stem, &mark), place);
            }
        }
    }
    keyed
}
