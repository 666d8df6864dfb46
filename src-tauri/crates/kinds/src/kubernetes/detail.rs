//! The parts of rows and detail panes that many kinds share.

use qd_model::kubernetes::{
    AnyObject, Condition, EVENT, Event, EventSummary, ObjectMeta, ObjectReference, POD, SERVICE,
};
use qd_model::{Cell, Count, Entry, Health, Key, Labels, Owner, Pairs, Seen, Snapshot, Stated, catalog, from_value};
use qd_spec::detail::{Card, Detail};
use serde_json::Value;

/// The most rows in one section. The tables have the rest.
pub(super) const MOST_ROWS: usize = 50;

/// The status of a manifest that no server has seen, or else `status`.
pub(crate) fn saved_or(is_saved_only: bool, health: Health, word: impl AsRef<str>) -> Cell {
    if is_saved_only { Cell::status(Health::Neutral, "Saved") } else { Cell::status(health, word) }
}

/// A link to the owner of an object in `namespace`.
pub fn owner_cell(owner: &Owner, namespace: &str) -> Cell {
    let namespace = if catalog::is_namespaced(&owner.kind) { namespace } else { "" };
    Cell::link(format!("{} {}", owner.kind.name(), owner.name), owner.kind.clone(), Key::named(namespace, &owner.name))
}

/// Each key with its value, as facts.
pub(super) fn settings(pairs: &Pairs) -> impl Iterator<Item = (&str, Cell)> {
    pairs.iter().map(|(key, value)| (key, Cell::text(&**value)))
}

pub(super) fn yes_or_no(holds: bool) -> Cell {
    Cell::text(if holds { "Yes" } else { "No" })
}

/// The kind and the name in a reference that may not be followed, since it does not give the kind's id.
pub(super) fn reference_text(reference: &ObjectReference) -> Cell {
    Cell::text(format!("{} {}", reference.kind, Key::named(&reference.namespace, &reference.name)).trim())
}

fn status_cell(entry: &Entry) -> Cell {
    entry.row.status().map_or(Cell::Empty, |word| Cell::status(entry.row.health, word))
}

/// Lists pods, the least healthy first.
pub(crate) fn pod_table(detail: &mut Detail, pods: Seen<Vec<&Entry>>) {
    let title = capped_title("Pods", MOST_ROWS, pods.clone().count());
    let pods = detail.seen(&title, pods.sorted_by_key(|pod| pod.row.health));
    let row = |pod: &Entry| {
        [Cell::link(&*pod.meta.name, POD, pod.key.clone()), status_cell(pod), Cell::time(pod.meta.created)]
    };
    detail.table(&title, ["Name", "Status", "Age"], pods.into_iter().take(MOST_ROWS).map(row));
}

/// The title of a table that shows only the first rows: "Pods", or "Pods (50 of 200)".
pub(super) fn capped_title(title: &str, most: usize, total: Count) -> String {
    let (Count::Exactly(seen) | Count::AtLeast(seen)) = total;
    if seen as usize > most { format!("{title} ({most} of {total})") } else { title.to_owned() }
}

/// The Services that send traffic to pods with these labels.
pub(super) fn service_table(detail: &mut Detail, snapshot: &Snapshot, namespace: &str, labels: &Labels) {
    let services = snapshot.seen_covering(SERVICE, namespace).selecting(POD, namespace, labels);
    let row = |entry: &Entry| {
        [
            Cell::link(&*entry.meta.name, SERVICE, entry.key.clone()),
            entry.row.cells[0].clone(),
            entry.row.cells[3].clone(),
        ]
    };
    detail.related("Services", ["Name", "Type", "Ports"], services.map(row));
}

/// What precedes the kind's own sections for an object that is being deleted: since when, and what holds it.
pub fn deletion_sections(document: &Value, entry: &Entry, detail: &mut Detail) {
    let Some(time) = ObjectMeta::of(document).deletion_timestamp else { return };
    let since = time.parse().ok().map(jiff::Timestamp::as_second);
    detail.facts("Being deleted", [("Since", Cell::time(since))]);
    super::finalizers::section(&entry.kind, document, detail);
}

/// What follows every kind's own sections. The snapshot should hold the object's events.
pub fn common_sections(document: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let AnyObject { metadata, status, .. } = from_value(document);

    detail.table("Owns", ["Name", "Kind", "Status"], owned(entry, snapshot));
    detail.table("Conditions", ["Type", "Status", "Why", "Since"], status.conditions.0.iter().map(condition_row));
    let events = detail.seen("Events", events(entry, snapshot));
    detail.cards("Events", events.take(MOST_ROWS));
    detail.chips("Labels", entry.meta.labels.iter().map(|(key, value)| format!("{key}={value}")));
    let annotations = metadata.annotations.iter().filter(|(key, _)| !key.ends_with("/last-applied-configuration"));
    detail.chips("Annotations", annotations.map(|(key, value)| format!("{key}={value}")));
}

/// Pods are left out, since they have a table of their own.
fn owned(owner: &Entry, snapshot: &Snapshot) -> Vec<[Cell; 3]> {
    let mut kinds: Vec<_> = snapshot.kinds().filter(|kind| **kind != POD).collect();
    kinds.sort();
    let row = |entry: &Entry| {
        [
            Cell::link(&*entry.meta.name, entry.kind.clone(), entry.key.clone()),
            Cell::text(entry.kind.name()),
            status_cell(entry),
        ]
    };
    let owned = kinds.into_iter().map(|kind| snapshot.seen(kind).owned_by(&owner.kind, &owner.meta.name));
    #[expect(
        clippy::disallowed_methods,
        reason = "only some kinds are read for the pane, so it never claims to list all"
    )]
    let owned = Seen::across(owned).so_far();
    owned
        .filter(|entry| owner.meta.namespace.is_empty() || entry.meta.namespace == owner.meta.namespace)
        .take(MOST_ROWS)
        .map(row)
        .collect()
}

fn condition_row(condition: &Condition) -> [Cell; 4] {
    let (name, status) = (&*condition.name, &*condition.status);
    let bad_when_true = [
        "Pressure",
        "Unavailable",
        "Failed",
        "Failure",
        "FailureTarget",
        "Offline",
        "DisruptionTarget",
        "Remaining",
        "ResizePending",
        "Dangling",
        "Denied",
        "ScalingLimited",
        "ResizeError",
        "VolumeError",
    ];
    let health = match (status, bad_when_true.iter().any(|ending| name.ends_with(ending))) {
        ("True", false) | ("False", true) => Health::Healthy,
        ("True" | "False" | "Unknown", _) => Health::Warning,
        _ => Health::Neutral,
    };
    let why = if health == Health::Healthy { "" } else { condition.message.stated().unwrap_or(&condition.reason) };
    let since = condition.last_transition_time.0.or(condition.time.0);
    [Cell::text(name), Cell::status(health, status), Cell::text(why), Cell::time(since)]
}

pub(super) fn event_level(event: &EventSummary) -> Cell {
    if event.warning { Cell::status(Health::Warning, "Warning") } else { Cell::status(Health::Neutral, "Normal") }
}

/// The latest first.
fn events(entry: &Entry, snapshot: &Snapshot) -> Seen<impl Iterator<Item = Card>> {
    let events = snapshot.seen_as_asked(EVENT).filter_map(|event| event.summary::<Event>());
    let events = events.filter(|event| event.concerns(&entry.kind, &entry.meta));
    let card = |event: &EventSummary| {
        let count = Cell::number(Some(event.count).filter(|count| *count > 1));
        let facts =
            [("Message", Cell::text(&*event.message)), ("Last seen", Cell::time(event.last_seen)), ("Times", count)];
        Card::new(&*event.reason, event_level(event), facts)
    };
    events.sorted_by_key(|event| std::cmp::Reverse(event.last_seen)).map(card)
}
