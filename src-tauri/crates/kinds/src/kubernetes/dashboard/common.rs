//! The parts of the detail pane that many kinds share.

use serde_json::Value;

use super::EventSummary;
use crate::detail::{Card, Detail};
use crate::kubernetes::{EVENT, POD};
use crate::snapshot::Owner;
use crate::{Cell, Entry, Health, Json, Key, KindId, Snapshot, registry};

/// The kinds that [`common_sections`] reads.
pub const COMMON_READS: &[&str] = &[EVENT];
/// A pane is for a glance; the tables hold the rest.
const MOST_ROWS: usize = 50;

pub fn condition<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.list("status.conditions").iter().find(|condition| condition.text("type") == name)
}

/// A manifest that no server has seen has no status to judge.
pub(super) fn saved_only(object: &Value) -> Option<Cell> {
    let unseen = !object.has("metadata.uid") && object.entries("status").next().is_none();
    unseen.then(|| Cell::status(Health::Neutral, "Saved"))
}

/// `key=value` for each entry of a map.
pub(super) fn pairs(map: &Value) -> impl Iterator<Item = String> {
    map.entries("").map(|(key, value)| format!("{key}={}", value.shown("")))
}

/// The field `name` of each item of a list.
pub(super) fn each(list: &[Value], name: &str) -> Cell {
    Cell::joined(list.iter().map(|item| item.shown(name)))
}

pub fn owner_cell(owner: &Owner, namespace: &str) -> Cell {
    let namespace = if registry::definition(&owner.kind).info.namespaced { namespace } else { "" };
    Cell::link(format!("{} {}", owner.kind.name(), owner.name), owner.kind.clone(), Key::named(namespace, &owner.name))
}

fn status_cell(entry: &Entry) -> Cell {
    entry.row.status().map_or(Cell::Empty, |word| Cell::status(entry.row.health, word))
}

/// The pods that `wanted` picks, the ones in trouble first.
pub fn pod_table(detail: &mut Detail, snapshot: &Snapshot, wanted: impl Fn(&Entry) -> bool) {
    let mut pods: Vec<_> = snapshot.entries(POD).iter().filter(|pod| wanted(pod)).collect();
    pods.sort_by_key(|pod| pod.row.health);
    let title =
        if pods.len() > MOST_ROWS { format!("Pods ({MOST_ROWS} of {})", pods.len()) } else { "Pods".to_owned() };
    let row = |pod: &Entry| {
        [Cell::link(&*pod.meta.name, POD, pod.key.clone()), status_cell(pod), Cell::time(pod.meta.created)]
    };
    detail.table(&title, ["Name", "Status", "Age"], pods.into_iter().take(MOST_ROWS).map(|pod| row(pod)));
}

/// What follows every kind's own sections.
pub fn common_sections(kind: &KindId, object: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    detail.table("Owns", ["Name", "Kind", "Status"], owned(kind, entry, snapshot));
    detail.table(
        "Conditions",
        ["Type", "Status", "Why", "Since"],
        object.list("status.conditions").iter().map(condition_row),
    );
    detail.cards("Events", events(kind, entry, snapshot));
    detail.chips("Labels", entry.meta.labels.iter().map(|(key, value)| format!("{key}={value}")));
    let annotations =
        object.entries("metadata.annotations").filter(|(key, _)| !key.ends_with("/last-applied-configuration"));
    detail.chips("Annotations", annotations.map(|(key, value)| format!("{key}={}", value.shown(""))));
}

fn owned(kind: &KindId, owner: &Entry, snapshot: &Snapshot) -> Vec<[Cell; 3]> {
    let is_owner = |entry: &Entry| {
        let named = entry.meta.owner.as_ref().is_some_and(|own| own.kind == *kind && own.name == owner.meta.name);
        named && (owner.meta.namespace.is_empty() || entry.meta.namespace == owner.meta.namespace)
    };
    let mut kinds: Vec<_> = snapshot.kinds().filter(|kind| **kind != POD).collect();
    kinds.sort();
    let all = kinds.into_iter().flat_map(|kind| snapshot.entries(kind).iter().map(move |entry| (kind, entry)));
    all.filter(|(_, entry)| is_owner(entry))
        .take(MOST_ROWS)
        .map(|(kind, entry)| {
            [
                Cell::link(&*entry.meta.name, kind.clone(), entry.key.clone()),
                Cell::text(kind.name()),
                status_cell(entry),
            ]
        })
        .collect()
}

fn condition_row(condition: &Value) -> [Cell; 4] {
    let (name, status) = (condition.text("type"), condition.text("status"));
    let bad_when_true =
        ["Pressure", "Unavailable", "Failed", "Failure", "FailureTarget", "Offline", "DisruptionTarget"];
    let health = match (status, bad_when_true.iter().any(|ending| name.ends_with(ending))) {
        ("True", false) | ("False", true) => Health::Healthy,
        ("True" | "False" | "Unknown", _) => Health::Warning,
        _ => Health::Neutral,
    };
    let why =
        if health == Health::Healthy { "" } else { condition.stated("message").unwrap_or(condition.text("reason")) };
    let since = condition.time("lastTransitionTime").or(condition.time("time"));
    [Cell::text(name), Cell::status(health, status), Cell::text(why), Cell::time(since)]
}

fn events(kind: &KindId, entry: &Entry, snapshot: &Snapshot) -> Vec<Card> {
    let mut events: Vec<_> = snapshot.summaries::<EventSummary>(EVENT).map(|(_, event)| event).collect();
    events.retain(|event| event.concerns(kind, entry));
    events.sort_by_key(|event| std::cmp::Reverse(event.last_seen));
    let card = |event: &EventSummary| {
        let count = Cell::number(Some(event.count).filter(|count| *count > 1));
        let facts =
            [("Message", Cell::text(&*event.message)), ("Last seen", Cell::time(event.last_seen)), ("Times", count)];
        Card::new(&*event.reason, event.status(), facts)
    };
    events.into_iter().take(MOST_ROWS).map(card).collect()
}
