//! Certificates on the overview. Only TLS Secrets are read with their values, through a lease of their own.

use std::collections::HashMap;
use std::sync::Arc;

use qd_model::kubernetes::SECRET;
use qd_model::{Entries, Entry, Snapshot};

/// The snapshot with each TLS Secret as `certificates` has it. Secrets are whole only if both lists are. `kept` holds
/// the merged list for the next call, and must be emptied when a Secret changes.
#[expect(clippy::disallowed_methods, reason = "the result keeps the gap of either list")]
pub(crate) fn with_certificates(snapshot: &Snapshot, certificates: &Snapshot, kept: &mut Option<Entries>) -> Snapshot {
    let read = certificates.seen_as_asked(SECRET);
    let merged = match read.gap().filter(|_| snapshot.list(SECRET).is_ok()) {
        Some(gap) => snapshot.marked(SECRET, gap.availability),
        None => snapshot.clone(),
    };
    let secrets = kept.get_or_insert_with(|| {
        let read: HashMap<_, _> = read.so_far().iter().map(|secret| (&secret.key, secret)).collect();
        let fuller = |secret: &Arc<Entry>| Arc::clone(read.get(&secret.key).unwrap_or(&secret));
        snapshot.seen(SECRET).so_far().iter().map(fuller).collect()
    });
    merged.with_list(&SECRET.into(), secrets.clone())
}
