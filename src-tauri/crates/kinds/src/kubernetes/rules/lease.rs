//! Leases.

use super::Field;

pub(crate) fn check(lease: &Field) {
    let spec = lease.get("spec");
    spec.positive(&["leaseDurationSeconds"]);
    spec.not_negative(&["leaseTransitions"]);
    for key in ["strategy", "preferredHolder"] {
        spec.gated(key, "CoordinatedLeaderElection");
    }
}
