//! A party's passwords: generating them, and writing them so that the chart takes them.

use std::sync::LazyLock;

use qd_manifest::{Edit, Json};
use sha2::{Digest, Sha256};

use super::party::{PartyDocument, V1_9};
use super::release::DEFAULT_CLASS;

/// The notebook's password itself. The chart ignores this key; it is there so that the user can look it up.
pub(crate) const NOTEBOOK_PASSWORD: &str = "client.notebookPassword";
/// What the chart passes to Jupyter, from 1.10.
pub(crate) const NOTEBOOK_HASH: &str = "client.notebook_hashed_password";

/// Letters and digits only, so that it needs no quoting in any of the charts' templates.
pub fn new_password() -> String {
    format!("p{}", uuid::Uuid::new_v4().simple())
}

/// The password that a fix offers for a key. It is random, but stays the same from one check of a spec to the next.
pub(crate) fn offered_password(party: &PartyDocument, key: &str) -> String {
    format!("p{}", &unguessable(&format!("{}/{}/{key}", party.namespace, party.name))[..32])
}

fn unguessable(subject: &str) -> String {
    static SEED: LazyLock<String> = LazyLock::new(new_password);
    sha256(&SEED, subject)
}

fn sha256(first: &str, second: &str) -> String {
    let digest = Sha256::new().chain_update(first).chain_update(second).finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Jupyter's `algorithm:salt:digest`. Unlike Argon2, this form needs no optional package in the notebook's image.
pub(crate) fn notebook_hash(password: &str) -> String {
    let salt = &unguessable(password)[..16];
    format!("sha256:{salt}:{}", sha256(password, salt))
}

/// Whether the hash is one that we made of this password.
pub(crate) fn is_hash_of(hash: &str, password: &str) -> bool {
    let parts = hash.strip_prefix("sha256:").and_then(|rest| rest.split_once(':'));
    parts.is_some_and(|(salt, digest)| digest == sha256(password, salt))
}

/// The edits that give a party this password.
pub(crate) fn set_password(party: &PartyDocument, key: &str, password: &str) -> Vec<Edit> {
    [vec![Edit::set(party.path(key), password)], edits_with_password(party, key, password)].concat()
}

/// What must be written along with a password. A block that is present loses the chart's defaults, so its first key
/// brings those that say where the data is.
pub(crate) fn edits_with_password(party: &PartyDocument, key: &str, password: &str) -> Vec<Edit> {
    let set = |key: &str, value: &str| Edit::set(party.path(key), value);
    if password.is_empty() {
        return Vec::from_iter((key == NOTEBOOK_PASSWORD).then(|| Edit::Remove { path: party.path(NOTEBOOK_HASH) }));
    }
    let block = key.split('.').next().unwrap_or(key);
    let is_new = !party.has_block(block);
    let mut edits = Vec::new();
    if key == NOTEBOOK_PASSWORD && !is_hash_of(party.spec().text(NOTEBOOK_HASH), password) {
        edits.push(set(NOTEBOOK_HASH, &notebook_hash(password)));
    }
    if block == "fateboard" && !party.field("fateboard.username").is_stated() {
        edits.push(set("fateboard.username", "admin"));
    }
    if is_new && matches!(block, "mysql" | "client") {
        edits.push(set(&format!("{block}.subPath"), block));
    }
    if is_new && party.cluster.persistence {
        match block {
            "client" => edits.push(set("client.storageClass", DEFAULT_CLASS)),
            "mysql" if party.version < Some(V1_9) => edits.push(set("mysql.storageClass", "mysql")),
            _ => {}
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_jupyters() {
        // From `notebook.auth.passwd("open sesame", "sha256")`.
        assert!(is_hash_of(
            "sha256:4a31954fabc3:3ad14beba1a7ea1639e67e1b987ee18217cf194c1645f87ca6be9e95ee02fa5c",
            "open sesame"
        ));
        assert!(is_hash_of(&notebook_hash("é #"), "é #"));
        assert!(!is_hash_of(&notebook_hash("one"), "other"));
    }
}
