//! The entries of ConfigMaps and Secrets.

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_manifest::Json;

use super::syntax::Syntax;
use super::{Field, RANGE};

const MAX_BYTES: usize = 1024 * 1024;

pub(crate) fn decoded(text: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).unwrap_or_default()
}

pub(crate) fn entries<'a>(object: &Field<'a>, plain_map: &'a str, encoded_map: &'a str) {
    let (plain, encoded) = (object.pairs(plain_map), object.pairs(encoded_map));
    plain.iter().chain(&encoded).for_each(|(key, field)| field.has_key_that_is(key, Syntax::DataKey));
    let kept = encoded.iter().filter(|(key, _)| object.at(plain_map).get(key).is_none());
    let sizes =
        plain.iter().map(|(_, field)| field.str().len()).chain(kept.map(|(_, field)| decoded(field.str()).len()));
    if sizes.sum::<usize>() > MAX_BYTES {
        object.get("data").report(RANGE, "The values can hold at most 1 MiB in all.");
    }
}
