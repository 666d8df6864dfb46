//! Three-way merge of an object: what it was, what the user made of it, and what it has become meanwhile.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::FieldPath;

/// The fields by which list items are told apart, tried in this order. They are Kubernetes' merge keys, and
/// by the same conventions they serve custom kinds. A list that none of them fits is one value.
const MERGE_KEYS: &[&[&str]] = &[
    &["mountPath"],
    &["devicePath"],
    &["containerPort"],
    &["containerPort", "protocol"],
    &["port"],
    &["port", "protocol"],
    &["uid"],
    &["name"],
    &["ip"],
    &["topologyKey", "whenUnsatisfiable"],
    &["key", "effect"],
    &["cluster"],
    &["id"],
    &["type"],
];

/// Collections that belong to nobody as a whole, so that dropping one only drops the entries it had.
const SHARED: &[&str] = &["labels", "annotations", "finalizers"];

/// A field that both sides changed, each in its own way. `None` is an absent field.
#[derive(Clone, Debug, PartialEq)]
pub struct Clash<'a> {
    pub path: FieldPath,
    pub base: Option<&'a Value>,
    pub mine: Option<&'a Value>,
    pub theirs: Option<&'a Value>,
}

/// `keep_mine` settles each clash.
pub fn merge(base: &Value, mine: &Value, theirs: &Value, keep_mine: &mut dyn FnMut(Clash) -> bool) -> Value {
    let sides = Clash { path: FieldPath::root(), base: Some(base), mine: Some(mine), theirs: Some(theirs) };
    field(sides, false, keep_mine).unwrap_or_default()
}

fn field(sides: Clash, shared: bool, keep_mine: &mut dyn FnMut(Clash) -> bool) -> Option<Value> {
    let Clash { base, mine, theirs, .. } = sides;
    if mine == base || mine == theirs {
        return theirs.cloned();
    }
    if theirs == base {
        return mine.cloned();
    }
    let present = || [base, mine, theirs].into_iter().flatten();
    if shared || (mine.is_some() && theirs.is_some()) {
        if present().all(Value::is_object) {
            return Some(maps(&sides, keep_mine));
        }
        if present().all(Value::is_array) {
            let lists = [base, mine, theirs].map(|side| side.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
            if let Some(key) = if shared { Some(&[][..]) } else { merge_key(&lists) } {
                return Some(keyed_lists(&sides.path, lists, key, keep_mine));
            }
        }
    }
    if keep_mine(sides) { mine } else { theirs }.cloned()
}

fn maps(sides: &Clash, keep_mine: &mut dyn FnMut(Clash) -> bool) -> Value {
    let mut seen = HashSet::new();
    let keys = [sides.theirs, sides.mine].into_iter().flatten().filter_map(Value::as_object).flat_map(Map::keys);
    let merged = keys.filter(|key| seen.insert(*key)).filter_map(|key| {
        let [base, mine, theirs] = [sides.base, sides.mine, sides.theirs].map(|side| side?.get(key));
        let inner = Clash { path: sides.path.key(key), base, mine, theirs };
        Some((key.clone(), field(inner, SHARED.contains(&key.as_str()), keep_mine)?))
    });
    Value::Object(merged.collect())
}

fn keyed_lists(
    path: &FieldPath,
    lists: [&[Value]; 3],
    key: &[&str],
    keep_mine: &mut dyn FnMut(Clash) -> bool,
) -> Value {
    let ids = lists.map(|list| list.iter().map(|item| identity(item, key)).collect::<Vec<_>>());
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
        merged.extend(field(Clash { path, base, mine, theirs }, false, keep_mine));
    }
    Value::Array(merged)
}

fn merge_key(lists: &[&[Value]]) -> Option<&'static [&'static str]> {
    MERGE_KEYS.iter().copied().find(|key| {
        lists.iter().all(|list| {
            let mut seen = HashSet::new();
            list.iter().all(|item| item.get(key[0]).is_some() && seen.insert(identity(item, key)))
        })
    })
}

/// With no key, an item is its own identity.
fn identity(item: &Value, key: &[&str]) -> String {
    let part = |name: &&str| match (&item[*name], *name) {
        (Value::Null, "protocol") => "\"TCP\"".to_owned(),
        (value, _) => value.to_string(),
    };
    if key.is_empty() { item.to_string() } else { key.iter().map(part).collect::<Vec<_>>().join(",") }
}

/// `wanted` laid over `live`. Fields that it does not mention stay, a null removes one, and a list has the wanted
/// items only, each laid over its live counterpart.
pub fn overlay(live: &Value, wanted: &Value) -> Value {
    match wanted {
        Value::Object(fields) => {
            let mut merged = live.as_object().cloned().unwrap_or_default();
            for (key, value) in fields {
                match value {
                    Value::Null => merged.shift_remove(key),
                    _ => merged.insert(key.clone(), overlay(&live[key], value)),
                };
            }
            Value::Object(merged)
        }
        Value::Array(items) => {
            let current = live.as_array().map_or(&[][..], Vec::as_slice);
            let key = merge_key(&[current, items]);
            let counterpart =
                |item| key.and_then(|key| current.iter().find(|own| identity(own, key) == identity(item, key)));
            items.iter().map(|item| overlay(counterpart(item).unwrap_or(&Value::Null), item)).collect()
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

    fn merged(base: &Value, mine: &Value, theirs: &Value) -> (Value, Vec<String>) {
        let mut clashes = Vec::new();
        let value = merge(base, mine, theirs, &mut |clash| {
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
        assert_eq!(merged(&base, &mine, &theirs), (expected, vec![]));
    }

    #[test]
    fn ports_that_share_a_number_are_told_apart_by_protocol() {
        let ports = |tcp: i32, udp: i32| json!([{"port": 53, "targetPort": tcp}, {"port": 53, "protocol": "UDP", "targetPort": udp}]);
        assert_eq!(merged(&ports(1, 1), &ports(2, 1), &ports(1, 3)), (ports(2, 3), vec![]));
    }

    #[test]
    fn only_a_field_that_both_changed_differently_clashes() {
        let base = json!({"same": 1, "both": 1, "args": ["a"], "gone": {"x": 1}});
        let mine = json!({"same": 2, "both": 2, "args": ["a", "b"]});
        let theirs = json!({"same": 2, "both": 3, "args": ["c"], "gone": {"x": 2}, "new": true});
        assert_eq!(merged(&base, &mine, &theirs).1, ["both", "args", "gone"]);
        assert_eq!(merge(&base, &mine, &theirs, &mut |_| false), theirs);
    }

    #[test]
    fn dropping_the_last_label_keeps_one_added_meanwhile() {
        let base = json!({"labels": {"a": "1"}, "finalizers": ["x"]});
        let theirs = json!({"labels": {"a": "1", "b": "2"}, "finalizers": ["x", "y"]});
        assert_eq!(merged(&base, &json!({}), &theirs), (json!({"labels": {"b": "2"}, "finalizers": ["y"]}), vec![]));
    }

    #[test]
    fn an_overlay_keeps_defaults_and_drops_what_is_not_wanted() {
        let live = json!({"ip": "10.0.0.1", "old": 1, "ports": [{"port": 1, "protocol": "TCP"}, {"port": 2}]});
        let wanted = json!({"old": null, "ports": [{"port": 1, "name": "nfs"}]});
        let expected = json!({"ip": "10.0.0.1", "ports": [{"port": 1, "protocol": "TCP", "name": "nfs"}]});
        assert_eq!(overlay(&live, &wanted), expected);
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
            let (list, clashes) = merged(&b, &m, &t);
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
