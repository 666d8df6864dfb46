//! Keeps a release's passwords out of the objects that repeat them, such as a ConfigMap or a container's environment.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use qd_manifest::Json;
use serde_json::{Map, Value};

use crate::may_hold_secret;
use crate::secrets::{CHANGED, HIDDEN};

/// A shorter text could be in an object by chance.
const SHORTEST: usize = 6;

/// The values that are secret by their names, on the two sides of a difference.
#[derive(Clone, Default)]
pub struct Mask {
    /// Longest first, each with what stands in for it.
    texts: Vec<(String, &'static str)>,
}

impl Mask {
    pub fn new(before: Option<&Map<String, Value>>, after: Option<&Map<String, Value>>) -> Self {
        let [old, new] = [before, after].map(|values| {
            let mut texts = BTreeSet::new();
            values.into_iter().for_each(|values| gather_fields(values, false, &mut texts));
            texts
        });
        let placeholder = |text: &String| if before.is_some() && !old.contains(text) { CHANGED } else { HIDDEN };
        let mut texts: Vec<_> = old.union(&new).map(|text| (text.clone(), placeholder(text))).collect();
        texts.sort_by_key(|(text, _)| Reverse(text.len()));
        Self { texts }
    }

    pub fn apply(&self, text: &str) -> String {
        self.texts.iter().fold(text.to_owned(), |text, (secret, placeholder)| text.replace(secret, placeholder))
    }
}

fn gather_fields(fields: &Map<String, Value>, is_secret: bool, texts: &mut BTreeSet<String>) {
    // An environment variable has its name beside its value.
    let is_named_secret = fields.get("name").is_some_and(|name| may_hold_secret(name.text("")));
    for (key, value) in fields {
        let word = key.to_lowercase();
        if !(word.starts_with("existing") || word.ends_with("name")) {
            gather(value, is_secret || may_hold_secret(key) || (is_named_secret && key == "value"), texts);
        }
    }
}

fn gather(value: &Value, is_secret: bool, texts: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => gather_fields(fields, is_secret, texts),
        Value::Array(items) => items.iter().for_each(|item| gather(item, is_secret, texts)),
        _ => {
            let text = value.shown("");
            let is_address_with_password = || text.contains("://") && text.contains('@') && may_hold_secret(&text);
            if text.len() >= SHORTEST && (is_secret || is_address_with_password()) {
                texts.insert(STANDARD.encode(&text));
                // YAML indents each line of a text, and has two ways to quote one.
                for line in text.lines().map(str::trim).filter(|line| line.len() >= SHORTEST) {
                    let escaped = line.replace('\\', r"\\").replace('"', "\\\"");
                    texts.extend([line.to_owned(), line.replace('\'', "''"), escaped]);
                }
            }
        }
    }
}
