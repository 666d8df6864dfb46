//! Runs the policy checks on some changed objects, for Review and for drafts alike.

use std::collections::HashSet;

use qd_connect::Query;
use qd_model::Snapshot;
use qd_policy::{CHECKS, Check, Consequence, ObjectChange, Read, Transition};

/// The lists that the checks need for these changes.
pub(crate) fn queries(changes: &[ObjectChange]) -> Vec<Query> {
    let mut asked = HashSet::new();
    let reads = CHECKS.iter().flat_map(|check| changes.iter().flat_map(check.reads));
    let query = |Read { kind, namespace }| Query::from(kind).in_namespace(&namespace.unwrap_or_default());
    reads.filter(|read| asked.insert(read.clone())).map(query).collect()
}

/// What follows from the changes, the most serious first. `snapshot` answers their [`queries`].
pub(crate) fn consequences(snapshot: &Snapshot, changes: Vec<ObjectChange>, live: bool) -> Vec<Consequence> {
    let transition = Transition::new(snapshot, changes, live);
    let applies = |check: &&Check| transition.changes.iter().any(|change| !(check.reads)(change).is_empty());
    let mut found: Vec<_> = CHECKS.iter().filter(applies).flat_map(|check| (check.consequences)(&transition)).collect();
    found.sort_by_key(|consequence| consequence.note.level);
    found
}
