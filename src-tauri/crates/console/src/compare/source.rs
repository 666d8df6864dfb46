//! Questions about the documents that are compared.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use qd_connect::{Manifest, Manifests};
use qd_manifest::Json;
use qd_model::checkout::is_encrypted;
use regex::Regex;
use serde_json::Value;

/// Changes whenever what the files state does.
pub(super) fn fingerprint(Manifests { documents, gaps, .. }: &Manifests) -> u64 {
    let mut hasher = DefaultHasher::new();
    documents.iter().for_each(|own| (&own.key, &own.body.text, &own.obstacle).hash(&mut hasher));
    gaps.hash(&mut hasher);
    hasher.finish()
}

/// Every folder that has a document in it or below it.
pub(super) fn subfolders(manifests: &Manifests) -> Vec<String> {
    let folders: BTreeSet<_> = manifests.documents.iter().flat_map(|own| own.file.ancestors().skip(1)).collect();
    folders.into_iter().map(|folder| folder.display().to_string()).filter(|name| !name.is_empty()).collect()
}

/// Why the document cannot even be tried on a cluster.
pub(super) fn obstacle(document: &Manifest) -> Option<String> {
    (document.obstacle.clone())
        .or_else(|| is_encrypted(&document.body.value).then(|| "It is encrypted with SOPS.".to_owned()))
        .or_else(|| {
            variable_in_name(document).map(|variable| format!("Its name depends on `{variable}`, which is not known."))
        })
}

/// A substitution in the document's name or namespace.
pub(super) fn variable_in_name(document: &Manifest) -> Option<String> {
    ["metadata.name", "metadata.namespace"]
        .iter()
        .find_map(|field| substitution(document.body.value.at(field), &Value::Null))
}

/// A `${VARIABLE}` that the document has and the live object lacks. One that both have is plain text, as in a script.
pub(super) fn substitution(document: &Value, live: &Value) -> Option<String> {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{[A-Za-z_]\w*").expect("the pattern is valid"));
    let (document, live) = (document.to_string(), qd_model::editable(live).to_string());
    let unknown = VARIABLE.find_iter(&document).find(|variable| !live.contains(variable.as_str()))?;
    Some(format!("{}}}", unknown.as_str()))
}
