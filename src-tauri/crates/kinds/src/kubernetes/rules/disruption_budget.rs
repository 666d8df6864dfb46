//! PodDisruptionBudgets.

use super::selectors::label_selector;
use super::{Field, workloads};

pub(crate) fn check(budget: &Field) {
    let spec = budget.get("spec");
    for (_, share) in spec.at_most_one_of(&["minAvailable", "maxUnavailable"]) {
        workloads::share(&share, true);
    }
    label_selector(&spec, "selector");
}
