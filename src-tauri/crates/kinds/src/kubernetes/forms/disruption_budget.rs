//! The form of a PodDisruptionBudget, and the text that a new one starts as.

use qd_spec::form::*;

use super::selected_pods::selected_pods;
use super::{identity, labels_and_annotations, metadata};

pub(crate) fn form() -> Form {
    let policies = [
        ("IfHealthyBudget", "Only within the budget", "A broken pod can hold up a drain"),
        ("AlwaysAllow", "Always", "A broken pod never holds up a drain"),
    ];
    let unready = choice("spec.unhealthyPodEvictionPolicy", "Evict pods that are not ready", policies)
        .placeholder("Only within the budget");
    Form::new([
        section("Basics", [identity(true), selected_pods("spec.selector")]),
        section("Budget", [limit("spec"), unready])
            .help("Limits evictions, as in a drain. A delete or a crash ignores it."),
        labels_and_annotations(),
    ])
}

/// Of the spec at `path`: a budget has one limit or the other.
pub(super) fn limit(path: &str) -> Field {
    let share = |key, label| {
        let pods = int_or_string("", "Number of pods").required().half().help("A count, or a share such as 25%.");
        variant(key, label, [pods]).initial(1)
    };
    one_of(path, "Limit", [share("maxUnavailable", "Maximum unavailable"), share("minAvailable", "Minimum available")])
}

pub(crate) fn blank(namespace: &str) -> String {
    metadata::blank("policy/v1", "PodDisruptionBudget", namespace, "spec:\n  selector: {}\n  maxUnavailable: 1\n")
}
