//! What one object shows of retired APIs and fields, and who wrote it so.

use std::collections::{BTreeMap, HashSet};

use qd_manifest::{FieldPath, Json, Segment};
use qd_model::kubernetes::ObjectMeta;
use qd_model::kubernetes::lifecycle::{self, Retirement};
use qd_model::kubernetes::managers::ManagedFields;
use qd_model::kubernetes::version::Minor;
use qd_model::wording::listed;
use qd_model::{Cell, LAST_APPLIED, Object, is_dump};
use serde_json::Value;

/// How many objects are listed for each retirement. All are counted.
const MOST_LISTED: usize = 200;

/// These managers are upgraded with the cluster.
const CONTROL_PLANE: &[&str] =
    &["api-priority-and-fairness-config-", "k3s", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

/// Where something retired is used.
pub(super) struct Use {
    pub object: Cell,
    /// Who wrote it. Empty where that is not recorded.
    pub manager: String,
    pub time: Option<i64>,
    /// The field, or the record, that shows it.
    pub evidence: String,
}

/// All that a check has found, and each thing that it could not read, as a sentence.
#[derive(Default)]
pub(super) struct Found {
    /// The first few uses of each, and how many there are.
    pub uses: BTreeMap<Retirement, (Vec<Use>, usize)>,
    pub gaps: Vec<String>,
    /// How many objects and documents were looked at.
    pub checked: usize,
    /// How many of those have no record of any write.
    pub unrecorded: usize,
}

impl Found {
    pub fn add(&mut self, retirement: Retirement, used: Use) {
        let (first, count) = self.uses.entry(retirement).or_default();
        *count += 1;
        if first.len() < MOST_LISTED {
            first.push(used);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (retirement, (more, added)) in other.uses {
            let (first, count) = self.uses.entry(retirement).or_default();
            *count += added;
            first.extend(more.into_iter().take(MOST_LISTED - first.len()));
        }
        self.gaps.extend(other.gaps);
        self.checked += other.checked;
        self.unrecorded += other.unrecorded;
    }

    /// Looks at an object as a server stores it. Its own `apiVersion` is only the one that it was read in.
    /// `is_covered` says that its fields are reported in the template that it was made from.
    pub fn in_stored(&mut self, object: &Object, is_covered: bool, target: Minor) {
        self.checked += 1;
        let (entries, link) = (ManagedFields::of(&object.value), link_to(object));
        let retired =
            |version: &str| lifecycle::of_api(version, object.kind.name(), target).filter(|it| it.concerns(target));
        let mut writers: Vec<(&str, &str)> = Vec::new();
        for entry in entries.iter().filter(|entry| !CONTROL_PLANE.iter().any(|own| entry.manager.starts_with(own))) {
            // A manager has one entry for the object, and another for its status.
            let writer = (&*entry.manager, &*entry.api_version);
            if let Some(retirement) = retired(&entry.api_version).filter(|_| !writers.contains(&writer)) {
                writers.push(writer);
                let (manager, evidence) = (entry.manager.clone(), "Managed fields".to_owned());
                self.add(retirement, Use { object: link.clone(), manager, time: entry.time.0, evidence });
            }
        }
        let applied = last_applied_version(&object.value);
        self.unrecorded += usize::from(entries.is_empty() && applied.is_none());
        let is_new = |version: &String| !writers.contains(&("kubectl-client-side-apply", version.as_str()));
        if let Some(retirement) = applied.filter(is_new).and_then(|version| retired(&version)) {
            let (manager, evidence) = ("kubectl apply".to_owned(), "Last-applied annotation".to_owned());
            self.add(retirement, Use { object: link.clone(), manager, time: None, evidence });
        }
        if is_covered {
            return;
        }
        for (path, retirement) in fields_in(object, target) {
            let owners: Vec<_> = entries.iter().filter(|entry| owns(entry, &path)).collect();
            let manager = listed(owners.iter().map(|entry| &entry.manager));
            let time = owners.iter().filter_map(|entry| entry.time.0).max();
            self.add(retirement, Use { object: link.clone(), manager, time, evidence: path.to_string() });
        }
    }

    /// Looks at a manifest. `place` makes a row for it, from the path of what was found.
    pub fn in_manifest(&mut self, object: &Object, target: Minor, place: impl Fn(&FieldPath) -> Use) {
        self.checked += 1;
        let api = lifecycle::of_api(object.value.text("apiVersion"), object.kind.name(), target);
        let api = api.filter(|it| it.concerns(target)).map(|it| (FieldPath::of("apiVersion"), it));
        for (path, retirement) in api.into_iter().chain(fields_in(object, target)) {
            self.add(retirement, place(&path));
        }
    }

    /// Looks at a folder's document, which is a manifest or else a copy of a stored object.
    /// `uids` are those of all the folder's documents.
    pub fn in_file(&mut self, object: &Object, file: &str, uids: &HashSet<String>, target: Minor) {
        let place = |path: &FieldPath| Use {
            object: link_to(object),
            manager: String::new(),
            time: None,
            evidence: format!("{file}: {path}"),
        };
        if !is_dump(&object.value) {
            return self.in_manifest(object, target, place);
        }
        let has_owner_here = ObjectMeta::of(&object.value).controller().is_some_and(|it| uids.contains(&*it.uid));
        self.in_stored(object, has_owner_here && has_checked_controller(&object.value), target);
        // A copy may be applied again. One of a kind that stays, such as Endpoints, is mostly the control plane's own.
        let api = lifecycle::of_api(object.value.text("apiVersion"), object.kind.name(), target);
        if let Some(retirement) = api.filter(|it| it.concerns(target) && it.removed.is_some()) {
            self.add(retirement, place(&FieldPath::of("apiVersion")));
        }
    }
}

/// Whether the object is made from the template of a workload, in which its fields are reported.
pub(super) fn has_checked_controller(object: &Value) -> bool {
    let controller = ObjectMeta::of(object).controller().and_then(|reference| reference.owner());
    controller.is_some_and(|owner| qd_model::catalog::pod_template_path(&owner.kind).is_some_and(|it| !it.is_empty()))
}

/// `Deployment shop/web`.
pub(super) fn title(object: &Object) -> String {
    let ObjectMeta { namespace, name, .. } = ObjectMeta::of(&object.value);
    format!("{} {}", object.kind.name(), qd_model::Key::named(&namespace, &name))
}

fn link_to(object: &Object) -> Cell {
    Cell::link(title(object), object.kind.clone(), object.key.clone())
}

fn fields_in(object: &Object, target: Minor) -> impl Iterator<Item = (FieldPath, Retirement)> + use<> {
    lifecycle::fields_in(&object.kind, &object.value).into_iter().filter(move |(_, it)| it.concerns(target))
}

fn last_applied_version(object: &Value) -> Option<String> {
    let applied: Value = serde_json::from_str(object.at("metadata.annotations")[LAST_APPLIED].as_str()?).ok()?;
    applied.stated("apiVersion").map(str::to_owned)
}

/// Whether a manager owns a field, going by the keys before the first list. A node selector is owned only as a whole.
fn owns(entry: &ManagedFields, path: &FieldPath) -> bool {
    let keys =
        path.segments().iter().map_while(|it| if let Segment::Key(key) = it { Some(key.as_str()) } else { None });
    let keys: Vec<_> = keys.collect();
    let whole = keys.split_inclusive(|key| *key == "nodeSelector").next().unwrap_or_default();
    entry.fields().reaches(whole)
}
