//! A preview says what a run would decide now, but KubeAdmiral runs only on certain changes.

use qd_model::kubeadmiral::{Cluster, FederatedSummary, PolicySpec, RescheduleWhen, TypeConfig, Workload};

use crate::fleet::Fleet;
use crate::fleet::inventory::Subject;

/// A change that starts a run under some policies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trigger {
    Taints,
    Leaving,
    Joining,
    Labels,
    Policy,
}

impl Trigger {
    /// The kinds of change between two states of the members.
    pub fn between(before: &Fleet, after: &Fleet) -> Vec<Self> {
        let pairs = || before.members.iter().map(|old| (*old, after.member(&old.name)));
        let changed = |differs: fn(&Cluster, &Cluster) -> bool| {
            pairs().any(|(old, new)| new.is_some_and(|new| differs(old, new)))
        };
        let all = [
            (Self::Taints, changed(|old, new| old.taints != new.taints)),
            (Self::Leaving, pairs().any(|(_, new)| new.is_none())),
            (Self::Joining, after.members.iter().any(|new| before.member(&new.name).is_none())),
            (Self::Labels, changed(|old, new| old.labels != new.labels)),
        ];
        all.into_iter().filter_map(|(trigger, happened)| happened.then_some(trigger)).collect()
    }

    fn is_on(self, when: RescheduleWhen) -> bool {
        match self {
            Self::Taints | Self::Leaving => true,
            Self::Joining => when.cluster_joined,
            Self::Labels => when.cluster_labels_changed,
            Self::Policy => when.policy_content_changed,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Taints => "a change of taints",
            Self::Leaving => "a cluster leaving",
            Self::Joining => "a cluster joining",
            Self::Labels => "a change of cluster labels",
            Self::Policy => "an edit of the policy",
        }
    }
}

/// Whether these changes start a run under the policy, and why or why not.
pub(super) fn verdict(changes: &[Trigger], policy: &PolicySpec) -> (bool, String) {
    let wait = |why: String| (false, format!("Not until something else starts a run: {why}."));
    let Some(first) = changes.first() else {
        return wait("capacity, profiles and autoMigration settings never do".to_owned());
    };
    match policy.triggers() {
        _ if policy.is_sticky() => wait("the policy disables rescheduling".to_owned()),
        None => wait("the policy has no rescheduleWhen".to_owned()),
        Some(when) => match changes.iter().find(|change| change.is_on(when)) {
            Some(change) => (true, format!("At once, on {}.", change.words())),
            None => wait(format!("the policy does not reschedule on {}", first.words())),
        },
    }
}

pub(super) fn policy_changed(before: &PolicySpec, after: &PolicySpec) -> bool {
    let content = |policy: &PolicySpec| PolicySpec { auto_migration: None, ..policy.clone() };
    content(before) != content(after)
}

/// Whether the two differ in a way that always starts a run.
pub(super) fn workload_changed(before: &Workload, after: &Workload, config: &TypeConfig) -> bool {
    let inputs = |workload: &Workload| {
        (workload.replicas(&config.replica_path), workload.requests.as_ref().ok().map(|all| all.counted))
    };
    inputs(before) != inputs(after)
        || before.policy(config.namespaced) != after.policy(config.namespaced)
        || before.overrides != after.overrides
}

/// Why the record is not what a run would decide now.
pub(super) fn why_not_yet(subject: &Subject, record: &FederatedSummary, policy: Option<&PolicySpec>) -> String {
    if workload_changed(&record.source, subject.workload, subject.config) {
        return "The workload differs from the one last scheduled, in a way that starts a new run at once.".to_owned();
    }
    if record.pending {
        return "KubeAdmiral is still working on the last change.".to_owned();
    }
    let when = policy.filter(|policy| !policy.is_sticky()).and_then(PolicySpec::triggers);
    let all = [Trigger::Taints, Trigger::Leaving, Trigger::Policy, Trigger::Joining, Trigger::Labels];
    let off: Vec<_> =
        all.into_iter().filter(|trigger| !when.is_some_and(|when| trigger.is_on(when))).map(Trigger::words).collect();
    let own =
        if off.is_empty() { String::new() } else { format!(" Under this policy, neither does {}.", off.join(" or ")) };
    format!(
        "This differs from the record, which stays until something starts a run. Readiness, free resources, a profile's content and an eviction's end never do.{own}"
    )
}
