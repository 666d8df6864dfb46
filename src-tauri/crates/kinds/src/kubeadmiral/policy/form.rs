//! The form of a propagation policy.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubeadmiral::{API_VERSION, CLUSTER, PROFILE};
use qd_spec::form::*;
use serde_json::json;

use crate::kubernetes::forms::{self, identity, labels_and_annotations, tolerations};
use crate::kubernetes::propagation::fields::{MODES, placements, terms};

pub(super) fn form(namespaced: bool) -> Form {
    let strategies = [
        ("Spread", "Spread", "Shares replicas by weight"),
        ("Binpack", "Binpack", "Fills clusters in order of priority"),
    ];
    let basics = [
        choice("schedulingMode", "Mode", MODES).required(),
        choice("replicasStrategy", "Strategy", strategies).placeholder("Spread").when_is("schedulingMode", &["Divide"]),
        reference("schedulingProfile", "Scheduling profile", PROFILE).placeholder("Default plugins").rare(),
        toggle("disableFollowerScheduling", "Leave followers behind")
            .help("ConfigMaps, Secrets and the like no longer follow the workloads that use them.")
            .rare(),
    ];
    let clusters = [
        placements("placement", "Clusters and shares"),
        selector("clusterSelector", "Cluster labels", CLUSTER),
        number("maxClusters", "Most clusters").placeholder("All"),
        terms("clusterAffinity", "Affinity"),
        tolerations("tolerations"),
    ];
    Form::new([
        section("Basics", [identity(namespaced), group("spec", "", basics)]),
        section("Clusters", [group("spec", "", clusters)]),
        section("Rescheduling", [rescheduling(), auto_migration()]),
        labels_and_annotations(),
    ])
}

fn rescheduling() -> Field {
    let switch = |path, label| toggle(path, label).then(keep_triggers);
    let when = |key: &'static str, label, default: bool| {
        let triggers = |scope: &Scope| scope.document.at("spec.reschedulePolicy").clone();
        // With a reschedulePolicy and no rescheduleWhen, none of these is on, whatever its default.
        toggle(&format!("rescheduleWhen.{key}"), label).keep_empty().shown(move |scope| {
            let policy = triggers(scope);
            let defaulted = default && (policy.is_null() || policy.has("rescheduleWhen"));
            policy.at("rescheduleWhen")[key].as_bool().unwrap_or(defaulted).to_string()
        })
    };
    let fields = [
        switch("disableRescheduling", "Sticky").help("Once placed, a workload stays put. Even scaling is ignored."),
        switch("replicaRescheduling.avoidDisruption", "Avoid disruption")
            .placeholder("true")
            .help("No running replica moves just to meet new weights, minimums or maximums."),
        when("policyContentChanged", "Reschedule when this policy changes", true),
        when("clusterJoined", "Reschedule when a cluster joins", false),
        when("clusterLabelsChanged", "Reschedule when cluster labels change", false),
        when("clusterAPIResourcesChanged", "Reschedule when cluster APIs change", false),
    ];
    group("spec.reschedulePolicy", "", fields)
}

/// The API server fills in `rescheduleWhen` only while the whole `reschedulePolicy` is absent.
fn keep_triggers(text: &str, scope: &Scope) -> Vec<Edit> {
    let path = FieldPath::of("spec.reschedulePolicy.rescheduleWhen");
    Vec::from_iter(
        (scope.here.is_null() && !text.is_empty()).then(|| Edit::set(path, json!({"policyContentChanged": true}))),
    )
}

fn auto_migration() -> Field {
    let fields = [
        text("when.podUnschedulableFor", "After being unschedulable for").placeholder("1m"),
        toggle("keepUnschedulableReplicas", "Keep them waiting too")
            .help("They are always kept unless Avoid disruption is on."),
    ];
    optional("spec.autoMigration", "Auto migration", fields)
        .help("Moves replicas that a cluster cannot schedule to other clusters.")
}

pub(super) fn blank(kind: &str, namespace: &str) -> String {
    forms::blank(API_VERSION, kind, namespace, "spec:\n  schedulingMode: Divide\n")
}
