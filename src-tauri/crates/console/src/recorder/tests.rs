//! What follows from a watch's objects, and the limits of the log.

use qd_model::kubernetes::{CONFIG_MAP, SECRET};
use qd_model::{LAST_APPLIED, Object, RawObject, timestamp};
use rand::SeedableRng;
use rand::distr::{Alphanumeric, SampleString};
use rand::rngs::StdRng;
use serde_json::{Value, json};

use super::log::{Change, ChangeVerb, Log, MOST_BYTES, MOST_CHANGES, MOST_PER_OBJECT};
use super::tracker::Tracker;
use super::version::{Arrival, LARGEST_COPY};

const NOW: i64 = 1000;

fn managed(manager: &str, time: i64, fields: Value) -> Value {
    json!({"manager": manager, "operation": "Update", "time": timestamp(time), "fieldsV1": fields})
}

fn object(name: &str, data: Value, managers: &[Value]) -> Value {
    json!({"metadata": {"namespace": "shop", "name": name, "uid": "1", "managedFields": managers}, "data": data})
}

/// Text that does not compress.
fn noise(seed: u64, size: usize) -> String {
    Alphanumeric.sample_string(&mut StdRng::seed_from_u64(seed), size)
}

fn put(tracker: &mut Tracker, value: Value) -> Vec<Change> {
    let arrival = Arrival::new(&RawObject::from(&Object::named(tracker.kind.clone(), value)), true);
    tracker.put(arrival, 1 << 20, NOW)
}

fn listed(kind: &str, objects: impl IntoIterator<Item = Value>) -> Tracker {
    let mut tracker = Tracker::new(kind.into());
    tracker.begin_list();
    for value in objects {
        assert!(put(&mut tracker, value).is_empty());
    }
    assert!(tracker.end_list(None, NOW).is_empty());
    tracker
}

fn only(changes: Vec<Change>) -> Change {
    let [change] = changes.try_into().unwrap();
    change
}

#[test]
fn a_change_has_its_fields_its_manager_and_the_servers_time() {
    let helm = managed("helm", 10, json!({"f:data": {"f:a": {}}}));
    let mut tracker = listed(CONFIG_MAP, [object("web", json!({"a": "1", "b": "1"}), std::slice::from_ref(&helm))]);
    let edit = managed("kubectl-edit", 20, json!({"f:data": {"f:b": {}}}));
    let change = only(put(&mut tracker, object("web", json!({"a": "1", "b": "2"}), &[helm.clone(), edit])));
    assert_eq!(
        (change.fields.unwrap(), change.managers, change.time),
        ("data.b".into(), vec!["kubectl-edit".into()], 20)
    );

    // A removal leaves no trace of who made it, and the remaining owner is not blamed.
    let removal = only(put(&mut tracker, object("web", json!({"a": "1"}), &[helm])));
    assert_eq!((removal.managers.len(), removal.time), (0, NOW));
}

#[test]
fn the_owner_of_an_ignored_annotation_is_not_blamed_for_the_next() {
    let annotated = |annotations: Value, managers: &[Value]| {
        let mut value = object("web", json!({}), managers);
        value["metadata"]["annotations"] = annotations;
        value
    };
    let apply = managed("kubectl", 10, json!({"f:metadata": {"f:annotations": {".": {}}}}));
    let other = managed("other", 20, json!({"f:metadata": {"f:annotations": {"f:team": {}}}}));
    let mut tracker = listed(CONFIG_MAP, [annotated(json!({LAST_APPLIED: "{}"}), std::slice::from_ref(&apply))]);
    let change = only(put(&mut tracker, annotated(json!({LAST_APPLIED: "{}", "team": "a"}), &[apply, other])));
    assert_eq!(change.managers, ["other"]);
}

#[test]
fn a_status_a_version_and_the_order_of_keys_are_no_change() {
    let mut tracker = listed(CONFIG_MAP, [object("web", json!({"a": "1", "b": "2"}), &[])]);
    let mut same = object("web", json!({"b": "2", "a": "1"}), &[]);
    same["status"] = json!({"ready": 1});
    same["metadata"]["resourceVersion"] = "9".into();
    assert!(put(&mut tracker, same).is_empty());
}

#[test]
fn a_changed_secret_is_noticed_and_no_value_is_kept() {
    let secret = |value: &str| {
        let mut secret = object("db", json!({"word": value}), &[]);
        secret["metadata"]["annotations"] = json!({"note": "hunter-annotated", LAST_APPLIED: value});
        secret
    };
    let mut tracker = listed(SECRET, [secret("hunter-old")]);
    let change = only(put(&mut tracker, secret("hunter-new")));
    assert_eq!(change.fields.as_deref(), Some(""));
    let deletion = tracker.remove(&change.key, NOW).unwrap();
    let kept = format!("{change:?} {deletion:?}");
    assert!(kept.contains("word") && !kept.contains("hunter"), "{kept}");
}

#[test]
fn a_second_list_shows_what_happened_meanwhile_but_not_in_a_namespace_that_is_now_closed() {
    let named = |name| object(name, json!({}), &[]);
    let mut closed = named("closed");
    closed["metadata"]["namespace"] = "bank".into();
    let mut tracker = listed(CONFIG_MAP, [named("same"), named("gone"), named("replaced"), closed]);
    let mut replaced = named("replaced");
    replaced["metadata"]["uid"] = "2".into();

    tracker.begin_list();
    let mut changes: Vec<_> = [named("same"), replaced].into_iter().flat_map(|it| put(&mut tracker, it)).collect();
    changes.extend(tracker.end_list(Some(vec!["shop".into()]), NOW));
    let seen: Vec<_> = changes.iter().map(|change| (&*change.name, change.verb, change.is_late)).collect();
    use ChangeVerb::{Created, Deleted};
    assert_eq!(seen, [("replaced", Deleted, true), ("replaced", Created, true), ("gone", Deleted, true)]);
    assert!(tracker.has_listed_again);
}

#[test]
fn without_room_for_a_copy_a_change_is_still_noticed() {
    let large = |name: &str, seed: u64, size: usize| object(name, json!({"a": noise(seed, size)}), &[]);
    let fillers = (0..10).map(|number| large(&number.to_string(), 1, 200 << 10));
    let mut tracker = listed(CONFIG_MAP, fillers.chain([large("huge", 1, LARGEST_COPY)]));
    assert!(tracker.bytes <= 1 << 20);
    for changed in [large("9", 2, 200 << 10), large("huge", 2, LARGEST_COPY)] {
        let change = only(put(&mut tracker, changed));
        assert!(change.fields.is_none() && change.versions.is_none());
    }
    assert!(only(put(&mut tracker, large("0", 2, 200 << 10))).versions.is_some());
}

#[test]
fn what_objects_have_in_common_takes_no_room_and_comes_back_whole() {
    let common = noise(1, 4 << 10);
    let alike = |number: u32, own: &str| object(&number.to_string(), json!({"common": common, "own": own}), &[]);
    let mut tracker = listed(CONFIG_MAP, (0..500).map(|number| alike(number, "before")));
    assert!(tracker.bytes < 100 << 10);
    tracker.remove(&"shop/0".into(), NOW).unwrap();
    let [before, _] = only(put(&mut tracker, alike(499, "after"))).versions.unwrap();
    assert_eq!(serde_json::from_str::<Value>(&before.unwrap()).unwrap()["data"], alike(499, "before")["data"]);
}

#[test]
fn the_log_keeps_to_its_limits_and_says_what_it_dropped() {
    let creation = |name: String, size: usize| {
        only(put(&mut listed(CONFIG_MAP, []), object(&name, json!({"a": "x".repeat(size)}), &[])))
    };
    let mut log = Log::default();
    log.push(creation("quiet".into(), 1));
    (0..MOST_PER_OBJECT * 2).for_each(|_| log.push(creation("noisy".into(), 1)));
    assert_eq!((log.changes.len(), log.dropped_until), (MOST_PER_OBJECT + 1, None));
    assert!(!log.changes[0].follows_dropped && log.changes[1].follows_dropped);

    let small = creation("small".into(), 1);
    (0..MOST_CHANGES).for_each(|number| log.push(Change { key: number.to_string().into(), ..small.clone() }));
    assert_eq!((log.changes.len(), log.dropped_until), (MOST_CHANGES, Some(NOW)));

    (0..50).for_each(|number| log.push(creation(format!("large-{number}"), 200 << 10)));
    assert!(log.bytes <= MOST_BYTES && log.changes.len() == 40);
}
