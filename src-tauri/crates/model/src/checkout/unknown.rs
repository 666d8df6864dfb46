//! Values that a checkout does not give: SOPS ciphertext, and variables that a tool fills in.

use std::collections::HashSet;

use qd_manifest::Json;
use serde_json::Value;

/// Why a SOPS file is not edited, as a clause that follows its name.
pub const ENCRYPTED_CAUSE: &str =
    "is encrypted with SOPS, whose checksum also covers the readable fields. Edit it with the sops program";

/// Whether SOPS has encrypted the document, or some of its values.
pub fn is_encrypted(document: &Value) -> bool {
    document.has("sops.mac") || document.has("sops.lastmodified")
}

/// Whether any document of a text is encrypted.
pub fn holds_encrypted(text: &str) -> bool {
    text.contains("sops") && qd_manifest::read(text).is_ok_and(|all| all.iter().any(|own| is_encrypted(&own.value)))
}

/// Whether the text is a value that SOPS has encrypted.
pub fn is_ciphertext(text: &str) -> bool {
    text.starts_with("ENC[") && text.ends_with(']')
}

/// Whether the text holds `${NAME}`, as Flux and envsubst fill in, or `$(NAME)` for one of Kustomize's `vars`.
pub(super) fn has_variable(text: &str, vars: &HashSet<String>) -> bool {
    let is_escaped = |at: usize| text[..at].ends_with('$');
    let is_name = |rest: &str| rest.starts_with(|first: char| first.is_ascii_alphabetic() || "_#".contains(first));
    let closed = &text[..text.rfind('}').unwrap_or(0)];
    closed.match_indices("${").any(|(at, _)| !is_escaped(at) && is_name(&text[at + 2..]))
        || text.split("$(").skip(1).any(|rest| rest.split_once(')').is_some_and(|(name, _)| vars.contains(name)))
}
