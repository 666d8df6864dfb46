//! Which kinds a folder serves, having no server to ask.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_spec::kubernetes::CRD;
use qd_spec::registry::{self, Area, KindDef};
use qd_spec::schema::is_builtin;
use qd_spec::{Json, KindId, KindInfo};

use super::file::Place;

/// Kubernetes' own kinds, those that the folder holds or defines, and the rest of any system among them.
pub(super) fn served(present: &BTreeMap<KindId, Vec<Place>>) -> Arc<[KindInfo]> {
    let defined = present.get(CRD).into_iter().flatten().filter_map(|place| KindInfo::from_crd(&place.value()));
    let mut kinds: BTreeMap<_, _> = defined.map(|info| (info.id.clone(), info)).collect();
    for (kind, places) in present {
        let known = registry::known(kind).map(|definition| definition.info.clone());
        kinds.entry(kind.clone()).or_insert_with(|| known.unwrap_or_else(|| inferred(kind, places)));
    }
    let seen: Vec<_> =
        kinds.keys().filter_map(|kind| registry::known(kind)).filter(|it| !is_builtin(&it.info.id)).collect();
    for definition in registry::definitions().iter().filter(|definition| !definition.info.api_version.is_empty()) {
        if is_builtin(&definition.info.id) || seen.iter().any(|seen| same_system(seen, definition)) {
            kinds.entry(definition.info.id.clone()).or_insert_with(|| definition.info.clone());
        }
    }
    kinds.into_values().collect()
}

fn same_system(one: &KindDef, other: &KindDef) -> bool {
    let group = one.info.id.group();
    (one.area == other.area && one.area != Area::Other) || (!group.is_empty() && group == other.info.id.group())
}

/// A kind known only by its objects.
fn inferred(kind: &KindId, places: &[Place]) -> KindInfo {
    let api_version = places.first().map(|place| place.value().shown("apiVersion")).unwrap_or_default();
    let namespaced = places.iter().any(|place| !place.stored().namespace.is_empty());
    KindInfo::new(kind.clone(), &api_version, &plural(kind.name()), namespaced)
}

/// The guess that Kubernetes makes too.
fn plural(kind: &str) -> String {
    let name = kind.to_lowercase();
    match name.strip_suffix('y') {
        _ if name == "endpoints" => name,
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if name.ends_with('s') => format!("{name}es"),
        _ => format!("{name}s"),
    }
}
