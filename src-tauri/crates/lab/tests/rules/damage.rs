//! Random edits of the kind that people make, guided by the schema.

use qd_manifest::{Edit, FieldPath, Json, Segment};
use qd_spec::schema::{Schema, Type};
use rand::Rng;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use serde_json::{Value, json};

const WORDS: &str = "a|a|web|app|data|track|A|a_b|a.b|a b|a |-a|a-|a--b|1|80|1a|0%|25%|110%|/|/a|a/b|a//b|../a|..a|a/../b|\
    *.a|a.|_a.b|example.com/a|Example.com/a|a/b/c|a=b|é|None|none|10.0.0.9|010.0.0.9|127.0.0.1|::2|10.0.0.0/8|1.2.3|\
    v1|cpu|memory|gpu|hugepages-1Gi|requests.a/b|limits.memory|status.podIP|metadata.labels|metadata.labels['a']|\
    metadata.labels['-']|net.a|CAP_SYS_ADMIN|@daily|@every 1h|* * * *|*/5 0-23/2 ? JAN,2 0|60 * * * *|* * * * 7|*/0 * * * *|\
    UTC|utc|Local|Mars/Base|0-4|1,1|5|kubernetes.io/basic-auth|kubernetes.io/dockerconfigjson|aGk=|\
    *|*/*|a/*|*/a|.a|.spec.a|object|array|string|integer|map|set|atomic|Cluster|Namespace|Exists|BestEffort|Pod|pods|storage|\
    User|ServiceAccount|system-a|a.b.c|a.k8s.io|https://a|http://a|https://a?b|(a|a(?=b)|10.1.0.0/16|::/0|FQDN|Retain|";
const NUMBERS: [i64; 16] = [-1, 0, 0, 1, 1, 2, 5, 31, 80, 101, 512, 600, 30_080, 65_536, 200_000, 1 << 31];
const AMOUNTS: [&str; 14] =
    ["0", "1", "3", "-1", "1m", "500m", "1e3", "2Mi", "3Mi", "1Gi", "2Gi", "1GB", " 1", "0.0001"];

/// Set by the server, or judged by admission against what else the cluster holds.
const LEFT_ALONE: [&str; 16] = [
    "apiVersion",
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "namespace",
    "overhead",
    "preemptionPolicy",
    "priority",
    "resourceVersion",
    "selfLink",
    "status",
    "uid",
    "configSource",
    "externalID",
];

/// Makes `wanted` edits to the object, and returns them.
pub fn apply(object: &mut Value, schema: Schema, wanted: usize, random: &mut StdRng) -> Vec<Edit> {
    let attempts = (0..100).filter_map(|_| edit(object, schema, random).filter(|edit| edit.apply_to(object).is_ok()));
    attempts.take(wanted).collect()
}

/// Where the edits have left their damage.
pub fn paths_of(edits: &[Edit]) -> Vec<FieldPath> {
    let path = |edit: &Edit| match edit {
        Edit::Rename { path, key } => Some(path.parent()?.key(key)),
        _ => Some(edit.path().clone()),
    };
    edits.iter().filter_map(path).collect()
}

fn edit(object: &Value, schema: Schema, random: &mut StdRng) -> Option<Edit> {
    let path = paths(object, FieldPath::root()).choose(random)?.clone();
    let (old, field) = (path.get(object)?, schema.at(&path)?);
    let in_map = schema.at(&path.parent()?)?.values().is_some();
    let edit = match (random.random_range(0..20), old) {
        (0..3, _) => Edit::Remove { path },
        (3, _) => Edit::set(path, json!([null, true, 1, 1.5, "1", [], {}]).list("").choose(random)?.clone()),
        (4..7, _) if in_map => Edit::Rename { path, key: word(random) },
        (4..7, _) if matches!(path.segments().last(), Some(Segment::Index(_))) => Edit::insert(path, old.clone()),
        (_, Value::Object(_)) if field.values().is_none() => {
            let (name, child) = field.fields().choose(random)?;
            Edit::set(path.key(name), value(child, 0, random))
        }
        _ => Edit::set(path, value(field, 0, random)),
    };
    let is_left_alone = |segment: &Segment| matches!(segment, Segment::Key(key) if LEFT_ALONE.contains(&key.as_str()));
    Some(edit).filter(|edit| !edit.path().segments().iter().any(is_left_alone) && *edit.path() != FieldPath::of("kind"))
}

/// A map or a list stands several times, as there is more to be done to it.
fn paths(value: &Value, at: FieldPath) -> Vec<FieldPath> {
    let fields = value.entries("").flat_map(|(key, child)| paths(child, at.key(key)));
    let items = value.list("").iter().enumerate().flat_map(|(index, child)| paths(child, at.index(index)));
    fields.chain(items).chain(vec![at.clone(); if value.is_object() { 3 } else { 1 }]).collect()
}

fn word(random: &mut StdRng) -> String {
    match random.random_range(0..20) {
        0 => "a".repeat(*[16, 53, 63, 64, 254].choose(random).unwrap()),
        _ => WORDS.split('|').choose(random).unwrap().to_owned(),
    }
}

fn value(schema: Schema, depth: usize, random: &mut StdRng) -> Value {
    let choice = schema.choices().choose(random).map(|choice| choice.to_string());
    // Deep in a new value, most fields are valid, so that one error does not hide another.
    let sound = depth > 0 && random.random_bool(0.8);
    match schema.kind() {
        Type::Text if choice.is_some() && random.random_bool(0.85) => choice.into(),
        Type::Text if choice.is_some() && random.random() => "".into(),
        // A schema nests schemas without end.
        Type::Object if depth > 4 => json!({}),
        Type::Text if sound => "a".into(),
        Type::Integer | Type::IntOrString | Type::Quantity if sound => 1.into(),
        Type::IntOrString if random.random() => word(random).into(),
        Type::Integer | Type::IntOrString | Type::Number => (*NUMBERS.choose(random).unwrap()).into(),
        Type::Text | Type::Any => word(random).into(),
        Type::Quantity => (*AMOUNTS.choose(random).unwrap()).into(),
        Type::Boolean => random.random::<bool>().into(),
        Type::List => (0..[0, 1, 1, 1, 2][random.random_range(0..5)])
            .map(|_| value(schema.item().unwrap(), depth, random))
            .collect(),
        Type::Object => match schema.values() {
            Some(each) => json!({ word(random): value(each, depth + 1, random) }),
            None => {
                let share = (1.5 / schema.fields().count().max(3) as f64) / (depth + 1) as f64;
                let mut fields = serde_json::Map::new();
                for (name, field) in schema.fields().filter(|(name, _)| !LEFT_ALONE.contains(name)) {
                    if random.random_bool(if schema.requires(name) { 0.9 } else { share }) {
                        fields.insert(name.to_owned(), value(field, depth + 1, random));
                    }
                }
                fields.into()
            }
        },
    }
}
