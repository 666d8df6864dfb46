//! Which kinds a folder serves, having no server to ask.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_manifest::Json;
use qd_model::checkout::Role;
use qd_model::kubernetes::{CRD, Crd};
use qd_model::{KindId, KindInfo, ResourceType, catalog, from_json};

use super::file::Place;

/// Kubernetes' own kinds, those that the folder holds or defines, and the rest of any system among them.
/// `definitions` are from elsewhere, and count only for the kinds that are present.
pub(super) fn served(present: &BTreeMap<KindId, Vec<Place>>, definitions: &[Place]) -> Arc<[KindInfo]> {
    let defined = |place: &Place| from_json::<Crd>(&place.json()).kind_info().filter(|_| place.role == Role::Manifest);
    let borrowed = definitions.iter().filter_map(defined).filter(|info| present.contains_key(&info.id));
    let own = present.get(CRD).into_iter().flatten().filter_map(defined);
    let mut kinds: BTreeMap<_, _> = borrowed.chain(own).map(|info| (info.id.clone(), info)).collect();
    for (kind, places) in present {
        let known = catalog::find(kind).map(ResourceType::info);
        kinds.entry(kind.clone()).or_insert_with(|| known.unwrap_or_else(|| inferred(kind, places)));
    }
    let implied: Vec<_> =
        kinds.keys().flat_map(|kind| catalog::installed_with(kind)).chain(catalog::installed_with(CRD)).collect();
    for known in implied.into_iter().filter(|known| !known.api_version.is_empty()) {
        kinds.entry(known.id.into()).or_insert_with(|| known.info());
    }
    kinds.into_values().collect()
}

/// A kind known only by its objects. Most kinds are namespaced and checkouts often leave the namespace to a tool, so
/// only the customary names, such as ClusterIssuer and GatewayClass, are taken for cluster-wide.
fn inferred(kind: &KindId, places: &[Place]) -> KindInfo {
    let api_version = places.first().map(|place| place.value().shown("apiVersion")).unwrap_or_default();
    let name = kind.name();
    let sounds_cluster_wide = name.starts_with("Cluster") && name != "Cluster" || name.ends_with("Class");
    let namespaced = !sounds_cluster_wide || places.iter().any(|place| !place.stored().namespace.is_empty());
    KindInfo::new(kind.clone(), &api_version, &plural(kind.name()), namespaced)
}

/// Guesses a kind's plural from its spelling, as Kubernetes does without discovery.
fn plural(kind: &str) -> String {
    let name = kind.to_lowercase();
    match name.strip_suffix('y') {
        _ if name == "endpoints" => name,
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if name.ends_with('s') => format!("{name}es"),
        _ => format!("{name}s"),
    }
}
