//! The Fleet section of a workload's form: its policy, its overrides of that policy, and migration.

use qd_manifest::{FieldPath, Json};
use qd_model::kubeadmiral::annotations::*;
use qd_model::kubeadmiral::{
    CLUSTER, CLUSTER_OVERRIDE_POLICY, CLUSTER_POLICY, OVERRIDE_POLICY, POLICY, PropagationPolicy, Workload,
};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::fields::{MODES, conditions, fresh_term, member, placements, terms, unlisted_member};
use crate::kubernetes::forms::tolerations;

/// The annotations whose JSON the section edits field by field.
pub(crate) const JSON_ANNOTATIONS: &[&str] = &[SELECTOR, TOLERATIONS, AFFINITY, PLACEMENTS, MIGRATION];

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

fn label(key: &str) -> String {
    FieldPath::of("metadata.labels").key(key).to_string()
}

fn annotation(key: &str) -> String {
    FieldPath::of("metadata.annotations").key(key).to_string()
}

/// Shown on a fleet's host, and for any workload that already has a KubeAdmiral label or annotation.
pub(crate) fn fleet_section() -> Field {
    let yes_or_no = [("true", "Yes"), ("false", "No")];
    let overrides = [
        choice(&annotation(MODE), "Mode", MODES).placeholder("As the policy"),
        number_as_string(&annotation(MAX_CLUSTERS), "Most clusters").placeholder("As the policy"),
        choice(&annotation(STICKY), "Sticky", yes_or_no).placeholder("As the policy"),
        placements(&annotation(PLACEMENTS), "Clusters and shares")
            .help("Replaces the policy's list, with all its shares."),
        affinity(),
        selector(&annotation(SELECTOR), "Cluster labels", CLUSTER).rare(),
        tolerations(&annotation(TOLERATIONS)).rare(),
        choice(&annotation(DRY_RUN), "Dry run", yes_or_no)
            .placeholder("No")
            .help("Schedules it, and sends it nowhere.")
            .rare(),
    ];
    let fields = [
        reference(&label(POLICY_LABEL), "Policy", POLICY)
            .placeholder("None")
            .help("With no policy, it goes to no cluster."),
        reference(&label(CLUSTER_POLICY_LABEL), "Cluster policy", CLUSTER_POLICY)
            .placeholder("None")
            .help("Applies where no policy is named."),
        reference(&label(OVERRIDE_LABEL), "Override policy", OVERRIDE_POLICY)
            .placeholder("None")
            .help("Changes what each cluster receives."),
        reference(&label(CLUSTER_OVERRIDE_LABEL), "Cluster override policy", CLUSTER_OVERRIDE_POLICY)
            .placeholder("None")
            .help("Applies as well, and first."),
        group("", "Overrides of the policy", overrides).when(names_a_policy),
        migration().when(names_a_policy),
    ];
    section("Fleet", fields).when(|scope| {
        let mut keys =
            ["labels", "annotations"].into_iter().flat_map(|part| scope.document.at("metadata").entries(part));
        scope.snapshot.serves(CLUSTER) || keys.any(|(key, _)| key.starts_with("kubeadmiral.io/"))
    })
}

fn names_a_policy(scope: &Scope) -> bool {
    let (labels, annotations) = (scope.document.at("metadata.labels"), scope.document.at("metadata.annotations"));
    [POLICY_LABEL, CLUSTER_POLICY_LABEL].iter().any(|key| labels.get(key).is_some())
        || JSON_ANNOTATIONS.iter().any(|key| annotations.get(key).is_some())
}

fn affinity() -> Field {
    let preference =
        [number("weight", "Weight").required().help("From 1 to 100."), conditions("preference.matchExpressions")];
    let fields = [
        list(PREFERRED, "Preferred clusters", preference)
            .noun("preference")
            .help("Raises a cluster's score, which matters where the number of clusters is limited.")
            .initial(json!({"weight": 50, "preference": fresh_term()})),
        terms(&format!("{REQUIRED}.clusterSelectorTerms"), "Required affinity").rare(),
        button("Keep the policy's required affinity", |scope| {
            let terms = policy_terms(scope).unwrap_or_default();
            vec![scope.set(&format!("{REQUIRED}.clusterSelectorTerms"), terms)]
        })
        .when(|scope| scope.here.has(PREFERRED) && !scope.here.has(REQUIRED) && policy_terms(scope).is_some()),
    ];
    group(&format!("{}.clusterAffinity", annotation(AFFINITY)), "", fields)
}

/// The required affinity of the workload's policy. The affinity annotation replaces it,
/// even if it only states a preference.
fn policy_terms(scope: &Scope) -> Option<Value> {
    let workload = Workload::read(scope.document);
    let (kind, name) = workload.policy(true)?;
    let entry = scope.snapshot.look_up(kind, if kind == POLICY { scope.namespace() } else { "" }, name).ok()??;
    let terms = &entry.summary::<PropagationPolicy>()?.as_ref().ok()?.cluster_affinity;
    serde_json::to_value(terms).ok().filter(|_| !terms.is_empty())
}

fn migration() -> Field {
    let until = text("validUntil", "Until").required().placeholder("2030-01-31T18:00:00Z");
    let fields = [
        rows(
            "replicasMigrations",
            "Limit replicas",
            [member("cluster"), number("limitedCapacity", "At most").required()],
        )
        .noun("limit")
        .reads(CLUSTER)
        .initial_from(|scope| json!({"cluster": unlisted_member(scope), "limitedCapacity": 1})),
        rows("workloadMigrations", "Evict", [member("cluster"), until])
            .noun("eviction")
            .initial_from(|scope| json!({"cluster": unlisted_member(scope), "validUntil": "2099-12-31T00:00:00Z"})),
    ];
    group(&annotation(MIGRATION), "Migration", fields)
        .help("Moves replicas out of a cluster. Remove an entry to let them return.")
}
