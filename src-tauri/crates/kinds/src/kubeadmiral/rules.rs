//! Mistakes in KubeAdmiral's objects that the API server accepts, or explains badly.

use qd_spec::RuleContext;

qd_model::rules! {
    BAD_TERM: Error "fleet.bad-term" "A cluster affinity term is invalid, so it rejects every cluster that reaches it.";
    BAD_MAX_CLUSTERS: Error "fleet.max-clusters" "maxClusters is negative, which fails every scheduling run.";
    BAD_PLUGIN: Error "fleet.bad-plugin" "A profile enables a plugin that is unknown at that stage, or runs one twice.";
    BAD_EFFECT: Error "fleet.taint-effect" "A cluster's taint has an effect that the scheduler does not know.";
    NO_ENDPOINT: Error "fleet.endpoint" "A member cluster has no API endpoint, or no Secret.";
    BAD_OVERRIDE: Error "fleet.bad-override" "An override rule is one that KubeAdmiral rejects for any workload.";
    OVERRIDE_FAILS: Error "fleet.override-fails" "An override fails for a workload, whose changes then reach no cluster.";
    OVERRIDE_INVALID: Error "fleet.override-invalid" "After overrides, a cluster would receive an invalid object.";
    OVERRIDE_MAY_FAIL: Warning "fleet.override-may-fail" "An override would fail or be invalid in a cluster that it does not reach yet.";
    MISSING: Warning "fleet.missing" "A profile, override policy, cluster or Secret is named and does not exist.";
    REPEATED_CLUSTER: Warning "fleet.repeated-cluster" "A cluster is listed twice in a policy's placement.";
    PARTIAL_WEIGHTS: Warning "fleet.partial-weights" "Some clusters have a weight, so those without one weigh 0.";
    MIN_ABOVE_MAX: Warning "fleet.min-above-max" "A cluster's minimum is above its maximum.";
    NO_EFFECT: Warning "fleet.no-effect" "A setting does nothing in this mode, strategy or profile.";
    TRIGGERS_OFF: Warning "fleet.triggers-off" "A reschedulePolicy without rescheduleWhen ignores taints and policy edits.";
}

/// Whether an object is known not to exist.
pub(super) fn is_missing(context: &RuleContext, kind: &str, namespace: &str, name: &str) -> bool {
    context.connected && context.snapshot.lacks(kind, namespace, name)
}
