//! What the API server refuses in a Secret.

use qd_manifest::Json;
use serde_json::Value;

use crate::kubernetes::rules::config::{decoded, entries};
use crate::kubernetes::rules::{FORMAT, Field, REQUIRED};

pub(super) fn check(secret: &Field) {
    entries(secret, "stringData", "data");
    let entry = |key| [secret.get("stringData").key(key), secret.get("data").key(key)];
    let has = |key: &str| ["stringData", "data"].iter().any(|map| secret.at(map).get(key).is_some());
    let kind = secret.text("type");
    let missing =
        |key| drop(secret.get("data").key(key).report(REQUIRED, format!("A `{kind}` Secret needs the key `{key}`.")));
    match kind.strip_prefix("kubernetes.io/").unwrap_or_default() {
        "tls" => ["tls.crt", "tls.key"].into_iter().filter(|key| !has(key)).for_each(missing),
        "basic-auth" if !has("username") && !has("password") => missing("username"),
        "ssh-auth" if entry("ssh-privatekey").iter().all(|field| field.str().is_empty()) => missing("ssh-privatekey"),
        "service-account-token" => {
            let account = secret.get("metadata.annotations").key("kubernetes.io/service-account.name");
            if account.str().is_empty() {
                account.report(REQUIRED, "This annotation must name the token's service account.");
            }
        }
        registry @ ("dockercfg" | "dockerconfigjson") => {
            let key = if registry == "dockercfg" { ".dockercfg" } else { ".dockerconfigjson" };
            let (field, content) = match entry(key) {
                _ if !has(key) => return missing(key),
                [plain, _] if plain.is_string() => (plain.clone(), plain.str().as_bytes().to_vec()),
                [_, encoded] => (encoded.clone(), decoded(encoded.str())),
            };
            if !serde_json::from_slice::<Value>(&content).is_ok_and(|json| json.is_object() || json.is_null()) {
                field.report(FORMAT, format!("`{key}` must hold a JSON object."));
            }
        }
        _ => {}
    }
}
