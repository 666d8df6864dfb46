//! What the API server refuses in a Deployment.

use qd_manifest::Json;

use crate::kubernetes::rules::workloads::{long_running, share};
use crate::kubernetes::rules::{CONFLICT, Field, RANGE};

pub(super) fn check(workload: &Field) {
    let spec = workload.get("spec");
    long_running(&spec, &[]);
    spec.not_negative(&["revisionHistoryLimit"]);
    let deadline = spec.int("progressDeadlineSeconds").unwrap_or(600);
    if deadline <= spec.int("minReadySeconds").unwrap_or(0).max(0) {
        let field = spec.given("progressDeadlineSeconds").unwrap_or_else(|| spec.get("minReadySeconds"));
        field
            .report(RANGE, format!("`progressDeadlineSeconds`, here {deadline}, must be more than `minReadySeconds`."));
    }
    if spec.text("strategy.type") == "Recreate" {
        return spec.forbid("strategy.rollingUpdate", "with the strategy `Recreate`");
    }
    let (unavailable, surge) =
        (spec.get("strategy.rollingUpdate.maxUnavailable"), spec.get("strategy.rollingUpdate.maxSurge"));
    if (share(&unavailable, true), share(&surge, false)) == (Some(0), Some(0)) {
        unavailable.report(CONFLICT, "With `maxUnavailable` and `maxSurge` both 0, no pod could ever be replaced.");
    }
}
