//! The quotas that have no room left.

use qd_model::kubernetes::ResourceQuota;
use qd_model::{Entry, Incomplete, Quantity, Snapshot};

use super::wording::usage;

/// A quota with at least one limit that is used up.
pub struct FullQuota<'a> {
    pub entry: &'a Entry,
    /// A sentence: "It is full: requests.cpu, 4 of 4 used."
    pub problem: String,
}

/// Goes by what each quota's status says. A limit of zero is a ban, and counts only if it is exceeded.
pub fn full_quotas(snapshot: &Snapshot) -> Result<Vec<FullQuota<'_>>, Incomplete> {
    let full = snapshot.summaries::<ResourceQuota>()?.filter_map(|(entry, quota)| {
        let limits = quota.hard.iter().filter(|(limit, _)| !limit.ends_with("resourcequotas"));
        let used_up = limits.filter_map(|(limit, hard)| {
            let used = quota.used.get(limit).filter(|used| *used >= hard && *used > Quantity::ZERO)?;
            Some(usage(limit, used, hard))
        });
        let used_up = used_up.collect::<Vec<_>>().join("; ");
        (!used_up.is_empty()).then(|| FullQuota { entry, problem: format!("It is full: {used_up}.") })
    });
    Ok(full.collect())
}
