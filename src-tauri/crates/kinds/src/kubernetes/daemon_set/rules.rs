//! What the API server refuses in a DaemonSet.

use qd_manifest::Json;

use crate::kubernetes::rules::workloads::{long_running, share};
use crate::kubernetes::rules::{CONFLICT, Field};

pub(super) fn check(workload: &Field) {
    let spec = workload.get("spec");
    long_running(&spec, &[]);
    spec.not_negative(&["revisionHistoryLimit"]);
    if spec.text("updateStrategy.type") != "OnDelete" {
        let rolling = spec.get("updateStrategy.rollingUpdate");
        let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
        if (share(&unavailable, true).unwrap_or(1) == 0) == (share(&surge, true).unwrap_or(0) == 0) {
            let message = "Exactly one of `maxUnavailable` (1 by default) and `maxSurge` (0 by default) must be 0.";
            unavailable.report(CONFLICT, message);
        }
    }
}
