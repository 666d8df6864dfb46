//! What needs attention, grouped by the workload that it belongs to.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use qd_model::kubeadmiral::{self, Federation};
use qd_model::kubernetes::{Event, POD};
use qd_model::{Entry, Health, Key, KindId, Link, Problem, Row, Snapshot, catalog};
use serde::Serialize;
use specta::Type;

const MAX_LISTED: usize = 3;
/// Owner references can form a loop.
const MAX_OWNER_DEPTH: usize = 8;

/// One object's problem.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ListedProblem {
    pub link: Link,
    pub name: String,
    pub health: Health,
    pub status: String,
    pub message: String,
}

/// A workload or another object that needs attention, with its symptoms.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ProblemGroup {
    pub link: Link,
    pub kind_name: String,
    pub name: String,
    pub namespace: String,
    pub health: Health,
    pub problems: Vec<ListedProblem>,
    /// How many symptoms were left out.
    pub more: u32,
}

type Found<'a> = (&'a KindId, &'a Entry);

/// Finds objects by kind, namespace and name, indexing a kind when it is first asked about.
struct NameIndex<'a> {
    snapshot: &'a Snapshot,
    /// A running cluster's pods are keyed by namespace and name, and need no index.
    live: bool,
    kinds: HashMap<&'a KindId, HashMap<(&'a str, &'a str), &'a Entry>>,
}

impl<'a> NameIndex<'a> {
    fn find(&mut self, kind: &'a KindId, namespace: &'a str, name: &'a str) -> Option<Found<'a>> {
        if self.live && *kind == POD {
            return Some((kind, self.snapshot.seen(POD).by_key(&Key::named(namespace, name)).ok()??));
        }
        let index = self.kinds.entry(kind).or_insert_with(|| {
            #[expect(
                clippy::disallowed_methods,
                reason = "an owner that is not here leaves its pods listed on their own"
            )]
            let entries = self.snapshot.seen(kind).so_far();
            entries.iter().map(|entry| ((&*entry.meta.namespace, &*entry.meta.name), &**entry)).collect()
        });
        index.get(&(namespace, name)).map(|entry| (kind, *entry))
    }

    fn top_owner(&mut self, start: Found<'a>) -> Found<'a> {
        let owner = |(_, entry): &Found<'a>| {
            let owner = entry.meta.owner.as_ref()?;
            self.find(&owner.kind, &entry.meta.namespace, &owner.name)
        };
        std::iter::successors(Some(start), owner).take(MAX_OWNER_DEPTH).last().unwrap_or(start)
    }
}

pub(super) fn groups<'a>(
    snapshot: &'a Snapshot,
    live: bool,
    unhealthy: &[(&'a KindId, &'a Entry, Cow<'a, Row>)],
    problems: &'a [Problem<'a>],
    in_scope: impl Fn(&Entry) -> bool,
) -> Vec<ProblemGroup> {
    let mut names = NameIndex { snapshot, live, kinds: HashMap::new() };
    let mut found: Vec<_> = unhealthy
        .iter()
        .map(|(kind, entry, row)| {
            let message = row.problem.as_deref().unwrap_or_default();
            ((*kind, *entry), row.health.min(Health::Warning), row.status().unwrap_or_default(), message)
        })
        .collect();
    let warnings = snapshot.seen_summaries::<Event>().map(|(_, event)| event).filter(|event| event.warning);
    #[expect(clippy::disallowed_methods, reason = "the overview names the lists that are incomplete")]
    let warnings = warnings.sorted_by_key(|event| std::cmp::Reverse(event.last_seen)).so_far();
    let federation = Federation::new(snapshot);
    for event in warnings {
        let Some((kind, entry)) = names.find(&event.subject.kind, &event.namespace, &event.subject.name) else {
            continue;
        };
        // Old warnings about a pod that has become healthy no longer matter.
        // A custom resource speaks through its Ready condition.
        let recovered = *kind == POD && entry.row.health >= Health::Healthy || catalog::find(kind).is_none();
        // KubeAdmiral's events outlive what they speak of, and the rows say what is wrong now.
        let in_fleet = kind.group() == kubeadmiral::GROUP || federation.is_federated(kind, &entry.meta);
        if in_scope(entry) && event.concerns(kind, &entry.meta) && !recovered && !in_fleet {
            found.push(((kind, entry), Health::Warning, &event.reason, &event.message));
        }
    }

    let link = |(kind, entry): Found| Link { kind: kind.clone(), key: entry.key.clone() };
    let mut seen = std::collections::HashSet::new();
    let mut groups = BTreeMap::new();
    // Prefer an object's status to its events, and list pods first, since they name the cause.
    found.retain(|((kind, entry), ..)| seen.insert((*kind, &entry.key)));
    found.sort_by_key(|((kind, _), health, ..)| (**kind != POD, *health));
    // A missing reference is the cause behind its pods' symptoms, so it comes before them.
    let causes = problems.iter().map(|it| ((&it.entry.kind, it.entry), it.health, &*it.status, &*it.message));
    for (subject, health, status, message) in causes.chain(found) {
        let (kind, owner) = names.top_owner(subject);
        let group = groups.entry((&owner.key, kind)).or_insert_with(|| ProblemGroup {
            link: link((kind, owner)),
            kind_name: kind.name().to_owned(),
            name: owner.meta.name.to_string(),
            namespace: owner.meta.namespace.to_string(),
            health,
            problems: Vec::new(),
            more: 0,
        });
        group.health = group.health.min(health);
        if group.problems.len() == MAX_LISTED {
            group.more += 1;
        } else {
            let name = subject.1.meta.name.to_string();
            group.problems.push(ListedProblem {
                link: link(subject),
                name,
                health,
                status: status.to_owned(),
                message: message.to_owned(),
            });
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| group.health);
    groups
}

#[cfg(test)]
mod tests {
    use qd_kinds::registry;
    use qd_model::Object;
    use serde_json::{Value, json};

    use super::*;
    use crate::overview::{Overview, Survey};

    fn object(kind: &str, name: &str, owner: Option<(&str, &str)>, status: Value) -> Value {
        let owners: Vec<_> =
            owner.iter().map(|(kind, name)| json!({"apiVersion": "apps/v1", "kind": kind, "name": name})).collect();
        let api_version = if kind == "Pod" { "v1" } else { "apps/v1" };
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "shop", "ownerReferences": owners}, "status": status})
    }

    fn warning(kind: &str, api_version: &str, name: &str) -> Value {
        let subject = json!({"apiVersion": api_version, "kind": kind, "name": name, "namespace": "shop"});
        json!({"apiVersion": "v1", "kind": "Event", "metadata": {"name": name}, "type": "Warning", "reason": "Odd", "involvedObject": subject})
    }

    #[test]
    fn symptoms_gather_under_their_workload_and_old_warnings_drop_out() {
        let documents = [
            object("Deployment", "web", None, json!({})),
            object("ReplicaSet", "web-1", Some(("Deployment", "web")), json!({})),
            object("Pod", "web-1-a", Some(("ReplicaSet", "web-1")), json!({"phase": "Failed"})),
            object("Pod", "well-again", None, json!({"phase": "Running"})),
            warning("Pod", "v1", "web-1-a"),
            warning("ReplicaSet", "apps/v1", "web-1"),
            warning("Pod", "v1", "well-again"),
            warning("Pod", "v1", "long-gone"),
        ];
        let snapshot = registry::snapshot(&documents.into_iter().filter_map(Object::from_document).collect::<Vec<_>>());
        let [group] = &Overview::new(&snapshot, &[], &Survey::default()).groups[..] else {
            panic!("one group is expected")
        };
        let problems: Vec<_> = group.problems.iter().map(|it| (&*it.name, &*it.status)).collect();
        assert_eq!((&*group.name, group.health), ("web", Health::Failing));
        assert_eq!(problems, [("web-1-a", "Failed"), ("web-1", "Odd")]);
        assert!(Overview::new(&snapshot, &["other".into()], &Survey::default()).groups.is_empty());
    }
}
