//! ConfigMaps and Secrets. No message here shows a value.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::syntax::Syntax;
use super::{DUPLICATE, FORMAT, Field, RANGE, REQUIRED};
use crate::Json;

const MAX_BYTES: usize = 1024 * 1024;

pub(super) fn config_map(map: &Field) {
    entries(map, "data", "binaryData");
    for (key, field) in map.pairs("binaryData").iter().filter(|(key, _)| map.at("data").get(key).is_some()) {
        field.report(DUPLICATE, format!("`{key}` is in `data` too."));
    }
}

pub(super) fn secret(secret: &Field) {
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

fn decoded(text: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).unwrap_or_default()
}

fn entries<'a>(object: &Field<'a>, plain_map: &'a str, encoded_map: &'a str) {
    let (plain, encoded) = (object.pairs(plain_map), object.pairs(encoded_map));
    plain.iter().chain(&encoded).for_each(|(key, field)| field.has_key_that_is(key, Syntax::DataKey));
    let kept = encoded.iter().filter(|(key, _)| object.at(plain_map).get(key).is_none());
    let sizes =
        plain.iter().map(|(_, field)| field.str().len()).chain(kept.map(|(_, field)| decoded(field.str()).len()));
    if sizes.sum::<usize>() > MAX_BYTES {
        object.get("data").report(RANGE, "The values can hold at most 1 MiB in all.");
    }
}
