//! The revisions that workloads still keep, as lines of a timeline.

use std::collections::{BTreeSet, HashMap};

use qd_model::kubernetes::{CONTROLLER_REVISION, ControllerRevision, REPLICA_SET};
use qd_model::{Entry, Incomplete, KindId, Owner, Snapshot};

use super::item::{Items, TimelineDifference, TimelineItem, TimelineSource, sentences};
use super::scope::Scope;
use crate::recorder::Recording;

pub(super) const RECORD_KINDS: [&str; 2] = [REPLICA_SET, CONTROLLER_REVISION];

/// How many seconds a controller may take to answer a write, for that write to count as the rollout's cause.
const REACTION: i64 = 2;

/// A ReplicaSet or a ControllerRevision.
struct Record<'a> {
    entry: &'a Entry,
    owner: &'a Owner,
    created: i64,
    number: i64,
}

impl<'a> Record<'a> {
    fn new(entry: &'a Entry) -> Option<Self> {
        let number = match entry.summary::<ControllerRevision>() {
            Some(revision) => revision.0,
            None => entry.workload()?.revision?.into(),
        };
        Some(Self { entry, owner: entry.meta.owner.as_deref()?, created: entry.meta.created?, number })
    }
}

/// The time and the manager of each known write to a pod template, by the workload's kind, namespace and name.
type TemplateWrites<'a> = HashMap<(&'a KindId, &'a str, &'a str), Vec<(i64, &'a str)>>;

fn template_writes(recording: &Recording) -> TemplateWrites<'_> {
    let mut all = TemplateWrites::new();
    for (kind, _, version, writes) in recording.earlier_writes() {
        for write in writes.iter().filter(|write| write.owns_template) {
            all.entry((kind, &version.namespace, &version.name)).or_default().push((write.time, &write.manager));
        }
    }
    for change in recording.changes().filter(|change| change.changes_template) {
        let writes = change.managers.iter().map(|manager| (change.time, &**manager));
        all.entry((&change.kind, &change.namespace, &change.name)).or_default().extend(writes);
    }
    all
}

pub(super) fn add(
    snapshot: &Snapshot,
    recording: &Recording,
    scope: &Scope,
    items: &mut Items,
    gaps: &mut Vec<Incomplete>,
) {
    let mut by_workload: HashMap<_, Vec<Record>> = HashMap::new();
    for kind in RECORD_KINDS.into_iter().filter(|kind| snapshot.has(kind)) {
        let entries = snapshot.seen_as_asked(kind).reporting(|gap| gaps.push(gap));
        for record in entries.iter().filter_map(|entry| Record::new(entry)) {
            let (Owner { kind, name, uid }, namespace) = (record.owner, &*record.entry.meta.namespace);
            if scope.includes(kind, namespace, name) {
                by_workload.entry(((kind, namespace, &**name), uid)).or_default().push(record);
            }
        }
    }
    let writes = template_writes(recording);
    for ((workload, _), mut records) in by_workload {
        records.sort_by_key(|record| (record.created, record.number));
        let writes = writes.get(&workload).map_or(&[][..], Vec::as_slice);
        for (position, record) in records.iter().enumerate() {
            items.add(record.created, position as u32, || item(&records, position, writes));
        }
    }
}

/// `records` are those of one workload, oldest first.
fn item(records: &[Record], position: usize, writes: &[(i64, &str)]) -> TimelineItem {
    let (earlier, Record { entry, owner, created, number }) = (&records[..position], &records[position]);
    // A rollback gives an old record a new number, and leaves its time as it was.
    let is_reused = records[position + 1..].iter().any(|later| later.number < *number);
    let title = match is_reused {
        true => format!("First rollout of what is now revision {number}"),
        false => format!("Rollout of revision {number}"),
    };
    let before = earlier.iter().find(|it| it.number == number - 1).or(earlier.last());
    let images = entry.workload().and(entry.row.cells.last()).map(|images| format!("Runs {}.", images.as_text()));
    let compared = before.map(|before| format!("Compared with revision {}.", before.number));
    let causes = writes.iter().filter(|(time, _)| (created - REACTION..=*created).contains(time));
    let last_cause = causes.clone().map(|(time, _)| time).max();
    let managers: BTreeSet<_> = causes.filter(|(time, _)| Some(time) == last_cause).map(|(_, name)| *name).collect();
    let id = format!("rollout {} {}", entry.kind, entry.key);
    TimelineItem {
        detail: sentences(images.iter().chain(&compared).map(String::as_str)),
        // Of several in one second, it cannot be told which came last.
        by: Vec::from_iter(managers.first().filter(|_| managers.len() == 1).map(|name| (*name).to_owned())),
        difference: Some(TimelineDifference::Rollout {
            kind: entry.kind.clone(),
            before: before.map(|before| before.entry.key.clone()),
            after: entry.key.clone(),
        }),
        ..TimelineItem::new(TimelineSource::Rollout, id, title, &owner.kind, &entry.meta.namespace, &owner.name)
    }
}

#[cfg(test)]
mod tests {
    use qd_kinds::registry;
    use qd_model::kubernetes::REVISION_ANNOTATION;
    use qd_model::{Object, timestamp};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_revision_that_was_rolled_back_to_keeps_its_first_time_and_says_so() {
        let set = |(name, created, number): (&str, i64, &str)| {
            let metadata = json!({
                "name": name,
                "creationTimestamp": timestamp(created),
                "annotations": {REVISION_ANNOTATION: number},
                "ownerReferences": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": "1"}],
            });
            let template = json!({"spec": {"containers": [{"image": name}]}});
            Object::named(REPLICA_SET.into(), json!({"metadata": metadata, "spec": {"template": template}}))
        };
        let snapshot = registry::snapshot(&[("a", 10, "3"), ("b", 20, "2"), ("c", 30, "4")].map(set));
        let mut items = Items::new(9, "");
        add(&snapshot, &Recording::default(), &Scope::Namespaces(Vec::new()), &mut items, &mut Vec::new());
        let lines: Vec<_> = items.finish().0.iter().map(|item| format!("{}: {}", item.title, item.detail)).collect();
        let expected = [
            "Rollout of revision 4: Runs c. Compared with revision 3.",
            "Rollout of revision 2: Runs b. Compared with revision 3.",
            "First rollout of what is now revision 3: Runs a.",
        ];
        assert_eq!(lines, expected);
    }
}
