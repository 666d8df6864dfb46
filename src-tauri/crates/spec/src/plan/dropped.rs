//! The fields that a server takes without a word and does not store, as it does those of a feature gate that is off.

use qd_manifest::FieldPath;
use qd_model::{Note, NoteLevel};
use serde_json::Value;

/// The server leaves out most fields that are empty, zero or false. For these, such a value is a setting.
const MEANINGFUL_ZEROS: &[&str] = &["backoffLimitPerIndex", "hostUsers", "maxFailedIndexes"];

/// Names the fields of `sent` that the dry run's `answer` lacks. `before` is the stored object, or null: the server
/// may clear what a change leaves as it was, such as the node ports of a Service that gets another type.
pub fn note_on_dropped(sent: &Value, before: &Value, answer: &Value) -> Option<Note> {
    let paths = dropped_fields(sent, before, answer);
    let (fields, it) = (FieldPath::listed(&paths), if paths.len() == 1 { "it" } else { "them" });
    let text = format!(
        "The server would drop {fields}, so the object would be stored without {it}. A feature gate may be off."
    );
    (!paths.is_empty()).then(|| Note::new(NoteLevel::Warning, text))
}

fn dropped_fields(sent: &Value, before: &Value, answer: &Value) -> Vec<FieldPath> {
    // A subresource answers with a kind of its own.
    let Some(fields) = sent.as_object().filter(|_| sent["kind"] == answer["kind"]) else { return Vec::new() };
    // The server keeps the status and the rest of the metadata itself, and moves `stringData` into `data`.
    let keys = fields.keys().filter(|key| !["metadata", "status", "stringData"].contains(&key.as_str()));
    let paths = keys.map(|key| FieldPath::root().key(key));
    let paths = paths.chain(["metadata.labels", "metadata.annotations"].map(FieldPath::of));
    let within = |path: FieldPath| {
        let [sent, before, answer] = [sent, before, answer].map(|side| path.get(side).unwrap_or(&Value::Null));
        missing(&path, sent, before, answer)
    };
    paths.flat_map(within).collect()
}

fn missing(at: &FieldPath, sent: &Value, before: &Value, answer: &Value) -> Vec<FieldPath> {
    match (sent, answer) {
        _ if sent == before || sent == answer => Vec::new(),
        (_, Value::Null) => {
            let is_named = |key: &&str| at.parent().is_some_and(|parent| parent.key(*key) == *at);
            let counts = says_something(sent) || !sent.is_null() && MEANINGFUL_ZEROS.iter().any(is_named);
            counts.then(|| at.clone()).into_iter().collect()
        }
        (Value::Object(fields), _) => {
            fields.iter().flat_map(|(key, value)| missing(&at.key(key), value, &before[key], &answer[key])).collect()
        }
        (Value::Array(items), Value::Array(_)) => {
            let maps = items.iter().enumerate().filter(|(_, item)| item.is_object());
            maps.flat_map(|(index, item)| missing_in_item(&at.index(index), index, item, before, answer)).collect()
        }
        _ => Vec::new(),
    }
}

/// Admission adds items anywhere in a list, so an item is compared with the one of its name that lacks the least.
fn missing_in_item(at: &FieldPath, index: usize, item: &Value, before: &Value, answer: &Value) -> Vec<FieldPath> {
    let old = namesakes(before, index, item).next().unwrap_or(&Value::Null);
    let mut least: Option<Vec<FieldPath>> = None;
    for stored in namesakes(answer, index, item) {
        let lacking = missing(at, item, old, stored);
        if lacking.is_empty() {
            return lacking;
        }
        if least.as_ref().is_none_or(|least| lacking.len() < least.len()) {
            least = Some(lacking);
        }
    }
    least.unwrap_or_else(|| missing(at, item, old, &Value::Null))
}

/// The items of a list with the same name as `item`, or with none if it has none. The one at `index` comes first.
fn namesakes<'a>(list: &'a Value, index: usize, item: &'a Value) -> impl Iterator<Item = &'a Value> {
    let name = item["name"].as_str().unwrap_or_default();
    let all = list.get(index).into_iter().chain(list.as_array().into_iter().flatten());
    all.filter(move |own| own["name"].as_str().unwrap_or_default() == name)
}

fn says_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(says_something),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn dropped(sent: Value, before: Value, answer: Value) -> Vec<String> {
        let [sent, before, answer] = [sent, before, answer].map(|spec| json!({"spec": spec}));
        dropped_fields(&sent, &before, &answer).iter().map(FieldPath::to_string).collect()
    }

    #[test]
    fn a_dropped_field_is_found_behind_an_injected_item() {
        let sent = json!({"hostUsers": false, "containers": [{"name": "app", "lifecycle": {"stopSignal": "SIGINT"}}]});
        let answer = json!({"containers": [{"name": "proxy"}, {"name": "app", "lifecycle": {}}]});
        assert_eq!(dropped(sent, Value::Null, answer), ["spec.hostUsers", "spec.containers[0].lifecycle.stopSignal"]);
    }

    #[test]
    fn what_the_server_omits_rewrites_or_clears_is_not_dropped() {
        let sent = json!({"hostNetwork": false, "args": [], "cpu": 0.5, "tolerations": [{"key": "a", "value": "b"}]});
        let answer = json!({"cpu": "500m", "tolerations": [{"key": "added"}, {"key": "a", "value": "b"}]});
        assert!(dropped(sent, Value::Null, answer).is_empty());
        let service = |kind: &str| json!({"type": kind, "ports": [{"port": 80, "nodePort": 30080}]});
        let answer = json!({"type": "ClusterIP", "ports": [{"port": 80}]});
        assert!(dropped(service("ClusterIP"), service("NodePort"), answer).is_empty());
    }
}
