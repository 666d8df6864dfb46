//! The values that several objects of a new service repeat. Each copy follows for as long as it equals the original.

use qd_manifest::{Edit, FieldPath, Json};
use qd_spec::form::Scope;
use serde_json::Value;

use super::objects::LABEL;

/// The part that must be in the draft for the value to be ours, and the last keys of the paths that hold it.
type Place = (&'static str, &'static [&'static str]);

pub(super) const NAME: &[Place] = &[
    ("deployment", &["metadata", "name"]),
    ("deployment", &[LABEL]),
    ("deployment", &["scaleTargetRef", "name"]),
    ("service", &["backend", "service", "name"]),
    ("service", &["backendRefs", "name"]),
    ("config", &["configMapRef", "name"]),
    ("secret", &["secretRef", "name"]),
];
pub(super) const NAMESPACES: &[Place] = &[("deployment", &["metadata", "namespace"])];
pub(super) const POD_PORT: &[Place] = &[("policy", &["ingress", "ports", "port"])];
pub(super) const SERVICE_PORT: &[Place] = &[("service", &["port", "number"]), ("service", &["backendRefs", "port"])];

/// Sets to `new` each of the places that holds `old`, other than the field's own.
pub(super) fn follow(scope: &Scope, places: &[Place], old: &Value, new: &Value) -> Vec<Edit> {
    let mut holders = Vec::new();
    if old != new {
        find(scope.document, old, FieldPath::root(), &[], &mut holders);
    }
    let is_ours = |keys: &[&str]| places.iter().any(|(part, last)| scope.document.has(part) && keys.ends_with(last));
    holders.retain(|(path, keys)| path != scope.path && is_ours(keys));
    holders.into_iter().map(|(path, _)| Edit::set(path, new.clone())).collect()
}

/// Gathers each path that holds `wanted`, with the keys along it.
fn find<'a>(
    value: &'a Value,
    wanted: &Value,
    path: FieldPath,
    keys: &[&'a str],
    found: &mut Vec<(FieldPath, Vec<&'a str>)>,
) {
    for (key, inner) in value.entries("") {
        find(inner, wanted, path.key(key), &[keys, &[key]].concat(), found);
    }
    for (index, item) in value.list("").iter().enumerate() {
        find(item, wanted, path.index(index), keys, found);
    }
    if value == wanted {
        found.push((path, keys.to_vec()));
    }
}

/// The last part of an image's repository, as a name that a Service may have.
pub(super) fn name_for(image: &str) -> String {
    let repository = image.split('@').next().unwrap_or_default().rsplit('/').next().unwrap_or_default();
    let letters = repository.split(':').next().unwrap_or_default().chars();
    let letters = letters.map(|it| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { '-' });
    let name: String = letters.skip_while(|it| !it.is_ascii_alphabetic()).take(63).collect();
    name.trim_end_matches('-').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_images_own() {
        let images = ["nginx:1.27", "example.com:5000/shop/Web_API@sha256:0a", "example.com/", "2048-game.:é", ""];
        assert_eq!(images.map(name_for), ["nginx", "web-api", "", "game", ""]);
    }
}
