//! Override policies that fail, and annotations that take the place of a propagation policy's values.

use qd_model::Health;
use qd_model::kubeadmiral::annotations::{AFFINITY, MAX_CLUSTERS, MODE, PLACEMENTS, SELECTOR, STICKY, TOLERATIONS};
use qd_model::kubeadmiral::{OverrideFault, PolicySpec, Workload};

use super::list::Warnings;
use crate::fleet::Decision;

pub(crate) const OVERRIDE_FAILED: &str = "override-failed";
pub(crate) const OVERRIDES_POLICY: &str = "annotation-overrides-policy";

pub(super) fn check(workload: &Workload, decision: &Decision, found: &mut Warnings) {
    for failure in decision.overridden.iter().flat_map(|delivery| &delivery.failures) {
        match failure.fault {
            OverrideFault::Unknown => found.add(Health::Neutral, "not-readable", failure.to_string()),
            _ => found.add(Health::Failing, OVERRIDE_FAILED, failure.to_string()),
        }
    }
    if let (Some(subject), Some((unit, _))) = (&decision.subject, &decision.run) {
        let name = workload.policy(subject.config.namespaced).map_or("", |(_, name)| name);
        for (annotation, what) in replaced(workload, unit.policy) {
            found.warn(OVERRIDES_POLICY, format!("The annotation {annotation} overrides policy {name}: {what}."));
        }
    }
}

/// Each valid annotation that differs from the policy, and what it does.
fn replaced(workload: &Workload, policy: &PolicySpec) -> Vec<(&'static str, String)> {
    let own = &workload.overrides;
    let mode = own.mode.filter(|mode| *mode != policy.scheduling_mode);
    let sticky = own.sticky.filter(|sticky| *sticky != policy.is_sticky());
    let most = own.max_clusters.filter(|most| Some(*most) != policy.max_clusters);
    let selector = own.selector.as_ref().is_some_and(|selector| *selector != policy.cluster_selector);
    let tolerations = own.tolerations.as_ref().is_some_and(|all| *all != policy.tolerations);
    let affinity =
        own.affinity.as_ref().is_some_and(|it| it.required.as_deref().unwrap_or_default() != policy.cluster_affinity);
    let names = own.names.as_ref().is_some_and(|names| !names.iter().eq(policy.placement.iter().map(|it| &it.cluster)));
    let shares = own.placements.as_ref().is_some_and(|all| *all != policy.placement);
    let unused = |differs: bool, what: &str| differs.then(|| format!("the policy's {what} do not count"));
    let all = [
        (MODE, mode.map(|mode| format!("the mode is {mode:?}, not {:?}", policy.scheduling_mode))),
        (STICKY, sticky.map(|sticky| format!("the workload is {}sticky", if sticky { "" } else { "not " }))),
        (MAX_CLUSTERS, most.map(|most| format!("the most clusters to use is {most}"))),
        (SELECTOR, unused(selector, "cluster labels")),
        (TOLERATIONS, unused(tolerations, "tolerations")),
        (AFFINITY, unused(affinity, "affinity terms")),
        (PLACEMENTS, unused(names || shares, "clusters and shares")),
    ];
    all.into_iter().filter_map(|(annotation, what)| Some((annotation, what?))).collect()
}
