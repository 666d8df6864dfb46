//! Runs the policy checks on some changed objects, for Review and for drafts alike.

use std::collections::HashSet;

use qd_connect::Query;
use qd_model::{Finding, Note, Severity, Snapshot};
use qd_policy::{CHECKS, Check, Consequence, ObjectChange, Read, Transition};

/// The lists that the checks need for these changes.
pub(crate) fn queries(changes: &[ObjectChange]) -> Vec<Query> {
    queries_of(CHECKS, changes)
}

/// As [`queries`], for some of the checks.
pub(crate) fn queries_of(checks: &[Check], changes: &[ObjectChange]) -> Vec<Query> {
    let mut asked = HashSet::new();
    let reads = checks.iter().flat_map(|check| changes.iter().flat_map(check.reads));
    reads.filter(|read| asked.insert(read.clone())).map(query).collect()
}

/// The query that answers a read.
pub(crate) fn query(Read { kind, namespace }: Read) -> Query {
    Query::from(kind).in_namespace(&namespace.unwrap_or_default())
}

/// Whether a note begins with a rule's warning, and goes on to say what follows from it.
pub(crate) fn repeats(note: &Note, finding: &Finding) -> bool {
    finding.severity == Severity::Warning && note.text.starts_with(&finding.message)
}

/// What follows from the changes, the most serious first. `snapshot` answers their [`queries`].
pub(crate) fn consequences(snapshot: &Snapshot, changes: Vec<ObjectChange>, live: bool) -> Vec<Consequence> {
    let transition = Transition::new(snapshot, changes, live);
    let applies = |check: &&Check| transition.changes.iter().any(|change| !(check.reads)(change).is_empty());
    let mut found: Vec<_> = CHECKS.iter().filter(applies).flat_map(|check| (check.consequences)(&transition)).collect();
    found.sort_by_key(|consequence| consequence.note.level);
    found
}
