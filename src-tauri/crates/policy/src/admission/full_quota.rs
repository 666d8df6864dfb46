//! Whether a quota has room left.

use qd_model::Quantity;
use qd_model::kubernetes::QuotaSummary;

use super::wording::usage;

/// A sentence about the limits that are used up, if the quota's status shows any. A limit of zero is a ban, and counts
/// only if it is exceeded.
pub fn full_quota(quota: &QuotaSummary) -> Option<String> {
    let limits = quota.hard.iter().filter(|(limit, _)| !limit.ends_with("resourcequotas"));
    let used_up = limits.filter_map(|(limit, hard)| {
        let used = quota.used.get(limit).filter(|used| *used >= hard && *used > Quantity::ZERO)?;
        Some(usage(limit, used, hard))
    });
    let used_up = used_up.collect::<Vec<_>>().join("; ");
    (!used_up.is_empty()).then(|| format!("It has no room left: {used_up}."))
}
