//! Certificates on the overview. Only TLS Secrets are read with their values, through a lease of their own.

use std::collections::HashMap;
use std::sync::Arc;

use qd_kinds::kubernetes::certificates::{Expiring, expiring};
use qd_model::kubernetes::SECRET;
use qd_model::{Entry, Snapshot};
use qd_policy::impact::Problem;

/// The snapshot with each TLS Secret as `certificates` has it. Secrets are whole only if both lists are.
#[expect(clippy::disallowed_methods, reason = "the result keeps the gap of either list")]
pub(crate) fn with_certificates(snapshot: &Snapshot, certificates: &Snapshot) -> Snapshot {
    let read = certificates.seen_as_asked(SECRET);
    let merged = match read.gap().filter(|_| snapshot.list(SECRET).is_ok()) {
        Some(gap) => snapshot.marked(SECRET, gap.availability),
        None => snapshot.clone(),
    };
    let read: HashMap<_, _> = read.so_far().iter().map(|secret| (&secret.key, secret)).collect();
    if read.is_empty() {
        return merged;
    }
    let fuller = |secret: &Arc<Entry>| Arc::clone(read.get(&secret.key).unwrap_or(&secret));
    merged.with_list(&SECRET.into(), snapshot.seen(SECRET).so_far().iter().map(fuller).collect())
}

pub(super) fn problems(snapshot: &Snapshot) -> impl Iterator<Item = Problem<'_>> {
    let found = expiring(snapshot, jiff::Timestamp::now().as_second()).into_iter();
    found.map(|Expiring { entry, health, status, message }| Problem { entry, health, status, message })
}
