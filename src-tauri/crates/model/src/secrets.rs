//! Keeping secret values out of differences, messages and plain storage.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use qd_manifest::{Edit, FieldPath, Json};
use regex::Regex;
use serde_json::Value;

use crate::{KindId, catalog};

/// The annotation in which kubectl keeps a copy of what it applied.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub(crate) const HIDDEN: &str = "(hidden)";
pub(crate) const CHANGED: &str = "(hidden, changed)";

/// Shorter values would blank out ordinary words of a message, so they are looked for only in quotes.
const SHORTEST_REDACTED: usize = 4;

/// A shorter value could be in an annotation by chance.
const SHORTEST_COPIED: usize = 8;

/// The kind's secret fields, and the annotations in which kubectl and its like keep a copy of them.
pub fn secret_fields(kind: &str, object: &Value) -> Vec<FieldPath> {
    let declared = |document: &Value| declared_fields(kind, document);
    let mut fields = declared(object);

    let mut values = secret_texts(&fields, object);
    values.retain(|value| value.len() >= SHORTEST_COPIED);
    let has_secrets = catalog::is_secret(kind) || !fields.is_empty();
    for (key, annotation) in object.entries("metadata.annotations") {
        let text = annotation.text("");
        // A copy may hold a secret that the object itself no longer has.
        let copies_a_secret =
            || text.starts_with('{') && serde_json::from_str(text).is_ok_and(|copy| !declared(&copy).is_empty());
        let is_copy = has_secrets && (key == LAST_APPLIED || key.ends_with("/applied"));
        let path = FieldPath::of("metadata.annotations").key(key);
        if (is_copy || values.iter().any(|value| text.contains(value)) || copies_a_secret()) && !fields.contains(&path)
        {
            fields.push(path);
        }
    }
    fields
}

fn declared_fields(kind: &str, document: &Value) -> Vec<FieldPath> {
    let known = catalog::known(kind);
    let mut fields = (known.secret_fields)(document);
    fields.retain(|field| field.get(document).is_some());
    if let Some(field) = known.template
        && let Some(inner) = KindId::stated_by(document.at(field))
    {
        fields.extend(secret_fields(&inner, document.at(field)).iter().map(|path| FieldPath::of(field).join(path)));
    }
    fields
}

/// The values of these fields in each spelling that they may be repeated in.
fn secret_texts(fields: &[FieldPath], object: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    let mut values: Vec<_> = fields.iter().filter_map(|field| field.get(object)).collect();
    while let Some(value) = values.pop() {
        values.extend(value.list("").iter().chain(value.entries("").map(|(_, inner)| inner)));
        let text = value.shown("");
        texts.extend(STANDARD.decode(&text).ok().and_then(|bytes| String::from_utf8(bytes).ok()));
        texts.extend([STANDARD.encode(&text), value.to_string().trim_matches('"').to_owned(), text]);
    }
    texts
}

/// The object with a placeholder for each secret, which says so where it differs from the one in `earlier`.
pub fn masked(kind: &str, object: &Value, earlier: Option<&Value>) -> Value {
    let mut shown = object.clone();
    for field in secret_fields(kind, object) {
        let changed = earlier.and_then(|earlier| field.get(earlier)).is_some_and(|old| Some(old) != field.get(object));
        if Edit::set(field, if changed { CHANGED } else { HIDDEN }).apply_to(&mut shown).is_err() {
            return HIDDEN.into();
        }
    }
    shown
}

/// Servers quote the values that they refuse. This takes an object's secrets out of such a message.
pub fn redacted(message: &str, kind: &str, object: &Value) -> String {
    redactor(kind, object)(message)
}

/// As [`redacted`], for many messages.
pub fn redactor(kind: &str, object: &Value) -> impl Fn(&str) -> String + use<> {
    let mut secrets = secret_texts(&secret_fields(kind, object), object);
    let quoted = |secret: &String| ["`", "\""].map(|quote| format!("{quote}{secret}{quote}"));
    let short: Vec<_> =
        secrets.extract_if(.., |secret| secret.len() < SHORTEST_REDACTED).filter(|it| !it.is_empty()).collect();
    secrets.extend(short.iter().flat_map(quoted));
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    move |message: &str| secrets.iter().fold(message.to_owned(), |message, secret| message.replace(secret, HIDDEN))
}

/// Whether a text must be sealed. It also looks for words such as "password", which may be in any field of a draft.
pub fn may_hold_secret(text: &str) -> bool {
    static MERE_REFERENCES: LazyLock<Regex> = LazyLock::new(|| {
        let words =
            r#"(?i)secret(key)?ref|secretname|imagepullsecrets|serviceaccounttoken|/run/secrets/|path"?: ?"?token"#;
        Regex::new(words).expect("the pattern is valid")
    });
    static TELLING: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(?i)pass(w|phrase)|[_.-]pass\b|pwd|secret|token|credential|bearer|(api|access|private).?key|stringdata|://[^/\s]*:[^/\s]*@";
        Regex::new(words).expect("the pattern is valid")
    });
    let declares_one =
        |value: &Value| catalog::identify(value).is_some_and(|kind| !secret_fields(&kind, value).is_empty());
    TELLING.is_match(&MERE_REFERENCES.replace_all(text, ""))
        || qd_manifest::read(text).is_ok_and(|documents| documents.iter().any(|document| declares_one(&document.value)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kubernetes::SECRET;

    fn secret(user: &str, word: &str) -> Value {
        json!({"metadata": {"annotations": {LAST_APPLIED: word}}, "data": {"user": user, "word": word}})
    }

    #[test]
    fn a_mask_shows_which_secret_changed_and_no_value() {
        let shown = masked(SECRET, &secret("YWRh", "bmV3"), Some(&secret("YWRh", "b2xk")));
        assert_eq!(shown, secret("(hidden)", "(hidden, changed)"));
    }

    #[test]
    fn every_copy_of_a_secret_field_is_masked() {
        let spec = json!({"tlsConfig": {"keyData": "cHJpdmF0ZS1rZXk="}});
        let copy = json!({"spec": spec}).to_string();
        let annotations =
            json!({LAST_APPLIED: copy, "kapp.k14s.io/original": copy, "note": "key: private-key", "team": "a"});
        let webhook = |spec: &Value| json!({"metadata": {"annotations": annotations}, "spec": spec});
        let shown =
            |spec| masked("SchedulerPluginWebhookConfiguration.core.kubeadmiral.io", &webhook(spec), None).to_string();
        assert!(
            !shown(&spec).contains("cHJp")
                && !shown(&spec).contains("private")
                && shown(&spec).contains(r#""team":"a""#)
        );
        assert!(!shown(&Value::Null).contains("cHJp"));
    }

    #[test]
    fn a_message_loses_secrets_in_either_encoding() {
        let message = redacted("Invalid value aHVudGVyMg== (hunter2)", SECRET, &secret("x", "aHVudGVyMg=="));
        assert_eq!(message, "Invalid value (hidden) ((hidden))");
    }

    #[test]
    fn text_may_hold_a_secret_by_its_words_but_not_by_a_reference() {
        for text in ["kind: Secret\ndata: {a: [", "env:\n- name: DB_PASSWORD", "url: postgres://ada:x@db/main"] {
            assert!(may_hold_secret(text), "{text}");
        }
        for text in ["kind: Pod\nimage: nginx:1", "valueFrom: {secretKeyRef: {name: db}}", "url: http://db:5432/a@b"] {
            assert!(!may_hold_secret(text), "{text}");
        }
    }
}
