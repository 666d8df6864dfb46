//! Three-way merge of an object: what it was, what the user made of it, and what it has become meanwhile.

use std::collections::HashSet;

use qd_manifest::{FieldPath, Segment};
use serde_json::{Map, Value};

use crate::schema::Schema;

/// A field that both sides changed, each in its own way. `None` is an absent field.
#[derive(Clone, Debug, PartialEq)]
pub struct Clash<'a> {
    pub path: FieldPath,
    pub base: Option<&'a Value>,
    pub mine: Option<&'a Value>,
    pub theirs: Option<&'a Value>,
}

/// `keep_mine` settles each clash. Only `schema` says how list items are matched: without it a list is one value.
pub fn merge(
    base: &Value,
    mine: &Value,
    theirs: &Value,
    schema: Option<Schema>,
    keep_mine: &mut dyn FnMut(Clash) -> bool,
) -> Value {
    let sides = Clash { path: FieldPath::root(), base: Some(base), mine: Some(mine), theirs: Some(theirs) };
    field(sides, schema, keep_mine).unwrap_or_default()
}

fn field(sides: Clash, schema: Option<Schema>, keep_mine: &mut dyn FnMut(Clash) -> bool) -> Option<Value> {
    let Clash { base, mine, theirs, .. } = sides;
    if mine == base || mine == theirs {
        return theirs.cloned();
    }
    if theirs == base {
        return mine.cloned();
    }
    let (present, shared) = (|| [base, mine, theirs].into_iter().flatten(), is_shared(&sides.path));
    if shared || (mine.is_some() && theirs.is_some()) {
        if present().all(Value::is_object) && !schema.is_some_and(|schema| is_indivisible(&sides, schema)) {
            return Some(maps(&sides, schema, keep_mine));
        }
        if present().all(Value::is_array) {
            let lists = [base, mine, theirs].map(|side| side.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
            if let [Some(base), Some(mine), Some(theirs)] = lists.map(|list| item_ids(list, schema, shared)) {
                let item = schema.and_then(Schema::item);
                return Some(keyed_lists(&sides.path, lists, [base, mine, theirs], item, keep_mine));
            }
        }
    }
    if keep_mine(sides) { mine } else { theirs }.cloned()
}

/// Labels, annotations and finalizers have many writers, so removing the whole map removes only the entries seen.
fn is_shared(path: &FieldPath) -> bool {
    let [.., Segment::Key(parent), Segment::Key(key)] = path.segments() else { return false };
    parent == "metadata" && ["labels", "annotations", "finalizers"].contains(&key.as_str())
}

/// Merging two different alternatives, such as two sources of a volume, would give a map that holds both.
fn is_indivisible(sides: &Clash, schema: Schema) -> bool {
    let [mine, theirs] = [sides.mine, sides.theirs]
        .map(|side| side.and_then(Value::as_object).into_iter().flat_map(Map::keys).collect::<HashSet<_>>());
    schema.is_atomic() || (schema.retains_keys() && mine != theirs)
}

fn maps(sides: &Clash, schema: Option<Schema>, keep_mine: &mut dyn FnMut(Clash) -> bool) -> Value {
    let mut seen = HashSet::new();
    let keys = [sides.theirs, sides.mine].into_iter().flatten().filter_map(Value::as_object).flat_map(Map::keys);
    let merged = keys.filter(|key| seen.insert(*key)).filter_map(|key| {
        let [base, mine, theirs] = [sides.base, sides.mine, sides.theirs].map(|side| side?.get(key));
        let inner = Clash { path: sides.path.key(key), base, mine, theirs };
        Some((key.clone(), field(inner, schema.and_then(|schema| schema.field(key)), keep_mine)?))
    });
    Value::Object(merged.collect())
}

fn keyed_lists(
    path: &FieldPath,
    lists: [&[Value]; 3],
    ids: [Vec<String>; 3],
    item: Option<Schema>,
    keep_mine: &mut dyn FnMut(Clash) -> bool,
) -> Value {
    let [base, mine, theirs] = &ids;
    let reordered = !mine.iter().filter(|id| base.contains(id)).eq(base.iter().filter(|id| mine.contains(id)));
    let (leading, following) = if reordered { (mine, theirs) } else { (theirs, mine) };

    // Order can matter, as for environment variables, so an item that one side added stays behind its predecessor.
    let mut order: Vec<&String> = leading.iter().collect();
    let mut next = 0;
    for id in following {
        match order.iter().position(|known| *known == id) {
            Some(position) => next = position + 1,
            None => {
                order.insert(next, id);
                next += 1;
            }
        }
    }

    let mut merged = Vec::new();
    for id in order {
        let position = |side: usize| ids[side].iter().position(|own| own == id);
        let [base, mine, theirs] = [0, 1, 2].map(|side| position(side).map(|position| &lists[side][position]));
        let path = path.index(position(1).or(position(2)).unwrap_or_default());
        merged.extend(field(Clash { path, base, mine, theirs }, item, keep_mine));
    }
    Value::Array(merged)
}

/// What tells each item from the others. `None` where the list has no keys, or repeats one.
fn item_ids(list: &[Value], schema: Option<Schema>, is_set: bool) -> Option<Vec<String>> {
    let ids: Vec<String> = if is_set || schema?.is_set() {
        list.iter().map(Value::to_string).collect()
    } else {
        let (keys, item_schema) = (Some(schema?.merge_keys()).filter(|keys| !keys.is_empty())?, schema?.item()?);
        let part = |item: &Value, key: &str| item.get(key).cloned().unwrap_or_else(|| item_schema.default_key(key));
        list.iter().map(|item| keys.iter().map(|key| part(item, key)).collect::<Value>().to_string()).collect()
    };
    (ids.iter().collect::<HashSet<_>>().len() == ids.len()).then_some(ids)
}

/// `wanted` laid over `live`. Fields that it does not mention stay, unless they are alternatives to those that it
/// changes. A null removes a field. A list has the wanted items only, each laid over the live one with its key.
pub fn overlay(live: &Value, wanted: &Value, schema: Option<Schema>) -> Value {
    match wanted {
        Value::Object(fields) => {
            let mut merged = live.as_object().cloned().unwrap_or_default();
            for (key, value) in fields {
                match value {
                    Value::Null => merged.shift_remove(key),
                    _ => merged.insert(key.clone(), overlay(&live[key], value, schema.and_then(|own| own.field(key)))),
                };
            }
            if schema.is_some_and(Schema::retains_keys) && live.as_object() != Some(&merged) {
                merged.retain(|key, _| fields.contains_key(key));
            }
            Value::Object(merged)
        }
        Value::Array(items) => {
            let current = live.as_array().map_or(&[][..], Vec::as_slice);
            let ids = item_ids(current, schema, false).zip(item_ids(items, schema, false));
            let counterpart = |position: usize| {
                let (current_ids, wanted_ids) = ids.as_ref()?;
                current_ids.iter().position(|id| *id == wanted_ids[position]).map(|found| &current[found])
            };
            let laid = |(position, item)| {
                overlay(counterpart(position).unwrap_or(&Value::Null), item, schema.and_then(Schema::item))
            };
            items.iter().enumerate().map(laid).collect()
        }
        _ => wanted.clone(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::schema;

    /// Merges as the field at `path` of a built-in kind.
    fn merged_at(kind: &str, path: &str, [base, mine, theirs]: [&Value; 3]) -> (Value, Vec<String>) {
        let root = schema::builtin("v1", kind).unwrap();
        merged(base, mine, theirs, Schema::new(&root).at(&path.parse().unwrap()))
    }

    fn merged(base: &Value, mine: &Value, theirs: &Value, schema: Option<Schema>) -> (Value, Vec<String>) {
        let mut clashes = Vec::new();
        let value = merge(base, mine, theirs, schema, &mut |clash| {
            clashes.push(clash.path.to_string());
            true
        });
        (value, clashes)
    }

    #[test]
    fn list_items_merge_by_their_key_and_keep_their_place() {
        let base = json!({"env": [{"name": "A", "value": "1"}, {"name": "B"}, {"name": "C"}]});
        let mine = json!({"env": [{"name": "A", "value": "2"}, {"name": "M"}, {"name": "B"}]});
        let theirs =
            json!({"env": [{"name": "T"}, {"name": "A", "value": "1"}, {"name": "B", "value": "x"}, {"name": "C"}]});
        let expected =
            json!({"env": [{"name": "T"}, {"name": "A", "value": "2"}, {"name": "M"}, {"name": "B", "value": "x"}]});
        assert_eq!(merged_at("Pod", "spec.containers[0]", [&base, &mine, &theirs]), (expected, vec![]));
    }

    #[test]
    fn a_custom_list_is_matched_by_its_own_key_and_without_a_schema_is_one_value() {
        let list = |port: i32, host: &str| json!([{"name": "web", "port": port, "host": host}]);
        let (base, mine, theirs) = (list(80, "a"), list(81, "a"), list(80, "b"));
        let keyed = json!({"x-kubernetes-list-map-keys": ["name"], "items": {"type": "object"}});
        assert_eq!(merged(&base, &mine, &theirs, Some(Schema::new(&keyed))), (list(81, "b"), vec![]));
        assert_eq!(merged(&base, &mine, &theirs, None), (mine, vec![String::new()]));
    }

    #[test]
    fn two_sources_of_one_volume_clash() {
        let volume = |source: &str| json!([{"name": "data", source: {}}]);
        let sides = [&volume("emptyDir"), &volume("secret"), &volume("configMap")];
        assert_eq!(merged_at("Pod", "spec.volumes", sides), (volume("secret"), vec!["[0]".to_owned()]));
    }

    #[test]
    fn an_overlay_drops_the_alternatives_to_what_it_changes() {
        let root = schema::builtin("apps/v1", "Deployment").unwrap();
        let spec = Schema::new(&root).field("spec");
        let with = |strategy: Value, source: &str| json!({"strategy": strategy, "template": {"spec": {"volumes": [{"name": "data", source: {}}]}}});
        let live = with(json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}}), "emptyDir");
        let wanted = with(json!({"type": "Recreate"}), "configMap");
        assert_eq!(overlay(&live, &wanted, spec), wanted);
        assert_eq!(overlay(&live, &with(json!({}), "emptyDir"), spec), live);
    }

    #[test]
    fn ports_that_share_a_number_are_told_apart_by_protocol() {
        let ports = |tcp: i32, udp: i32| json!([{"port": 53, "targetPort": tcp}, {"port": 53, "protocol": "UDP", "targetPort": udp}]);
        assert_eq!(
            merged_at("Service", "spec.ports", [&ports(1, 1), &ports(2, 1), &ports(1, 3)]),
            (ports(2, 3), vec![])
        );
    }

    #[test]
    fn only_a_field_that_both_changed_differently_clashes() {
        let base = json!({"same": 1, "both": 1, "args": ["a"], "gone": {"x": 1}});
        let mine = json!({"same": 2, "both": 2, "args": ["a", "b"]});
        let theirs = json!({"same": 2, "both": 3, "args": ["c"], "gone": {"x": 2}, "new": true});
        assert_eq!(merged(&base, &mine, &theirs, None).1, ["both", "args", "gone"]);
        assert_eq!(merge(&base, &mine, &theirs, None, &mut |_| false), theirs);
    }

    #[test]
    fn dropping_the_last_label_keeps_one_added_meanwhile() {
        let base = json!({"metadata": {"labels": {"a": "1"}, "finalizers": ["x"]}});
        let theirs = json!({"metadata": {"labels": {"a": "1", "b": "2"}, "finalizers": ["x", "y"]}});
        let expected = json!({"metadata": {"labels": {"b": "2"}, "finalizers": ["y"]}});
        assert_eq!(merged(&base, &json!({"metadata": {}}), &theirs, None), (expected, vec![]));
    }

    #[test]
    fn an_overlay_keeps_defaults_and_drops_what_is_not_wanted() {
        let live = json!({"ip": "10.0.0.1", "old": 1, "ports": [{"port": 1, "protocol": "TCP"}, {"port": 2}]});
        let wanted = json!({"old": null, "ports": [{"port": 1, "name": "nfs"}]});
        let expected = json!({"ip": "10.0.0.1", "ports": [{"port": 1, "protocol": "TCP", "name": "nfs"}]});
        let root = schema::builtin("v1", "Service").unwrap();
        assert_eq!(overlay(&live, &wanted, Schema::new(&root).field("spec")), expected);
    }

    fn items() -> impl Strategy<Value = std::collections::BTreeMap<u8, u8>> {
        prop::collection::btree_map(0..6_u8, 0..3_u8, 0..6)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_item_ends_as_whoever_changed_it_left_it(base in items(), mine in items(), theirs in items()) {
            let [b, m, t] = [&base, &mine, &theirs]
                .map(|side| side.iter().map(|(name, value)| json!({"name": name, "value": value})).collect::<Value>());
            let (list, clashes) = merged_at("Pod", "spec.containers[0].env", [&b, &m, &t]);
            let mut expected_clashes = 0;
            for name in 0..6 {
                let [base, mine, theirs] = [&base, &mine, &theirs].map(|side| side.get(&name));
                expected_clashes += usize::from(mine != base && theirs != base && mine != theirs);
                let found: Vec<_> = list.as_array().unwrap().iter().filter(|item| item["name"] == name).collect();
                let expected = if mine == base { theirs } else { mine }.map(|value| json!({"name": name, "value": value}));
                prop_assert_eq!(found, expected.iter().collect::<Vec<_>>());
            }
            prop_assert_eq!(clashes.len(), expected_clashes);
        }
    }
}
