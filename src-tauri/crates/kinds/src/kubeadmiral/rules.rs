//! Mistakes in KubeAdmiral's objects that the API server accepts, or explains badly.

use std::collections::HashSet;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubeadmiral::annotations::{self, Overrides};
use qd_model::kubeadmiral::{
    CLUSTER, EFFECTS, Expression, Mode, PROFILE, Pipeline, PolicySpec, ProfileSpec, SYSTEM_NAMESPACE, Strategy, WEBHOOK,
};
use qd_model::kubernetes::SECRET;
use qd_model::{Object, Report, from_value_strict};
use qd_spec::RuleContext;
use serde_json::{Value, json};

qd_model::rules! {
    BAD_TERM: Error "fleet.bad-term" "A cluster affinity term is invalid, so it rejects every cluster that reaches it.";
    BAD_MAX_CLUSTERS: Error "fleet.max-clusters" "maxClusters is negative, which fails every scheduling run.";
    BAD_PLUGIN: Error "fleet.bad-plugin" "A profile enables a plugin that is unknown at that stage, or runs one twice.";
    BAD_EFFECT: Error "fleet.taint-effect" "A cluster's taint has an effect that the scheduler does not know.";
    NO_ENDPOINT: Error "fleet.endpoint" "A member cluster has no API endpoint, or no Secret.";
    MISSING: Warning "fleet.missing" "A profile, cluster or Secret is named and does not exist.";
    REPEATED_CLUSTER: Warning "fleet.repeated-cluster" "A cluster is listed twice in a policy's placement.";
    PARTIAL_WEIGHTS: Warning "fleet.partial-weights" "Some clusters have a weight, so those without one weigh 0.";
    MIN_ABOVE_MAX: Warning "fleet.min-above-max" "A cluster's minimum is above its maximum.";
    NO_EFFECT: Warning "fleet.no-effect" "A setting does nothing in this mode, strategy or profile.";
    TRIGGERS_OFF: Warning "fleet.triggers-off" "A reschedulePolicy without rescheduleWhen ignores taints and policy edits.";
    IGNORED_ANNOTATION: Warning "fleet.ignored-annotation" "A scheduling annotation is invalid, so KubeAdmiral ignores it.";
    SCHEDULING_OFF: Warning "fleet.no-scheduling" "The no-scheduling annotation stops scheduling even when it says false.";
}

pub(super) fn policy(object: &Value, context: &RuleContext, report: &mut Report) {
    // A field of the wrong type is the schema's to report.
    let Ok(policy) = from_value_strict::<PolicySpec>(object.at("spec")) else { return };
    let spec = FieldPath::of("spec");
    affinity(&policy, report);
    shares(&policy, context, report);
    if policy.max_clusters.is_some_and(|count| count < 0) {
        report.add(BAD_MAX_CLUSTERS, spec.field("maxClusters"), "The most clusters to use cannot be negative.");
    }
    let profile = &policy.scheduling_profile;
    if !profile.is_empty() && is_missing(context, PROFILE, "", profile) {
        let message = format!("There is no scheduling profile named {profile}, so nothing will be scheduled.");
        report.add(MISSING, spec.field("schedulingProfile"), message);
    }
    if policy.triggers().is_none() && !policy.is_sticky() {
        let path = spec.field("reschedulePolicy");
        let message = "Without rescheduleWhen, KubeAdmiral stops reacting to taints, departing clusters and edits of this policy.";
        let restore = Edit::set(path.field("rescheduleWhen"), json!({"policyContentChanged": true}));
        report.add(TRIGGERS_OFF, path, message).with_fix("Keep reacting to them", [restore]);
    }
}

fn affinity(policy: &PolicySpec, report: &mut Report) {
    for (index, term) in policy.cluster_affinity.iter().enumerate() {
        let at = FieldPath::of("spec.clusterAffinity").index(index);
        let labels = term.match_expressions.iter().map(Expression::on_labels).enumerate();
        let fields = term.match_fields.iter().map(Expression::on_fields).enumerate();
        let all = labels.map(|found| ("matchExpressions", found)).chain(fields.map(|found| ("matchFields", found)));
        for (list, (position, checked)) in all {
            if let Err(why) = checked {
                let message = format!("{why}. The scheduler rejects every cluster that reaches this term.");
                report.add(BAD_TERM, at.field(list).index(position), message);
            }
        }
    }
}

fn shares(policy: &PolicySpec, context: &RuleContext, report: &mut Report) {
    let divides = policy.scheduling_mode == Mode::Divide;
    let spreads = divides && policy.replicas_strategy == Strategy::Spread;
    let weighted = policy.placement.iter().any(|placement| placement.preferences.weight.is_some());
    let mut seen = HashSet::new();
    for (index, placement) in policy.placement.iter().enumerate() {
        let (at, name, own) = (FieldPath::of("spec.placement").index(index), &placement.cluster, placement.preferences);
        let weight = at.field("preferences.weight");
        if !seen.insert(name) {
            report.add(REPEATED_CLUSTER, at.field("cluster"), format!("{name} is listed twice; the later values win."));
        } else if !name.is_empty() && is_missing(context, CLUSTER, "", name) {
            report.add(MISSING, at.field("cluster"), format!("The fleet has no member named {name}."));
        }
        if spreads && weighted && own.weight.is_none() {
            let message = format!("Other clusters have a weight, so {name} weighs 0 and gets only its minimum.");
            report.add(PARTIAL_WEIGHTS, weight.clone(), message).with_fix("Give it weight 1", [Edit::set(weight, 1)]);
        } else if !spreads && own.weight.is_some() {
            report.add(NO_EFFECT, weight, "Weights count only when replicas are divided and spread.");
        }
        if let (Some(min), Some(max)) = (own.min_replicas, own.max_replicas)
            && min > max
        {
            let message = format!("The minimum of {min} is above the maximum of {max}, and either may win.");
            report.add(MIN_ABOVE_MAX, at.field("preferences.minReplicas"), message);
        }
    }
}

pub(super) fn cluster(object: &Value, context: &RuleContext, report: &mut Report) {
    for (field, message) in [
        ("spec.apiEndpoint", "Give the address of the member's API server, such as https://10.0.0.1:6443."),
        ("spec.secretRef.name", "Name the Secret that holds the member's credentials."),
    ] {
        if object.at(field) == "" {
            report.add(NO_ENDPOINT, FieldPath::of(field), message);
        }
    }
    // A member that has joined evidently had its Secret, which a saved copy of the fleet may lack.
    let secret = object.stated("spec.secretRef.name").filter(|_| !object.has("status"));
    if let Some(name) = secret.filter(|name| is_missing(context, SECRET, SYSTEM_NAMESPACE, name)) {
        let message = format!("There is no Secret {name} in {SYSTEM_NAMESPACE}, so the cluster cannot join.");
        report.add(MISSING, FieldPath::of("spec.secretRef.name"), message);
    }
    for (index, taint) in object.list("spec.taints").iter().enumerate() {
        if taint.stated("effect").is_some_and(|effect| !EFFECTS.contains(&effect)) {
            let path = FieldPath::of("spec.taints").index(index).field("effect");
            report.add(BAD_EFFECT, path, "The effect must be NoSchedule, PreferNoSchedule or NoExecute.");
        }
    }
}

pub(super) fn profile(object: &Value, context: &RuleContext, report: &mut Report) {
    let Ok(profile) = from_value_strict::<ProfileSpec>(object.at("spec")) else { return };
    let enabled = |stage: &str, index| FieldPath::of("spec.plugins").field(stage).field("enabled").index(index);
    if let Err(bad) = Pipeline::new(&profile, false, &|name| !is_missing(context, WEBHOOK, "", name)) {
        report.add(BAD_PLUGIN, enabled(bad.stage, bad.index).field("name"), format!("{}.", bad.message));
    }
    for (index, _) in profile.plugins.score.enabled.iter().enumerate().filter(|(_, plugin)| plugin.wait != 0) {
        report.add(NO_EFFECT, enabled("score", index).field("wait"), "The scheduler ignores a plugin's weight.");
    }
}

/// The fleet's annotations, which an object of any kind may carry.
pub fn federated(object: &Object, report: &mut Report) {
    let object = &object.value;
    let notes = FieldPath::of("metadata.annotations");
    let overrides = Overrides::read(object.at("metadata.annotations"));
    for (key, wanted) in &overrides.ignored {
        report.add(
            IGNORED_ANNOTATION,
            notes.key(*key),
            format!("KubeAdmiral ignores this value. It must be {wanted}."),
        );
    }
    if overrides.no_scheduling.as_deref() == Some("false") {
        let path = notes.key(annotations::NO_SCHEDULING);
        report
            .add(SCHEDULING_OFF, path.clone(), "Any value here stops scheduling, even \"false\".")
            .with_fix("Remove the annotation", [Edit::Remove { path }]);
    }
}

fn is_missing(context: &RuleContext, kind: &str, namespace: &str, name: &str) -> bool {
    context.connected && context.snapshot.is_complete(kind) && context.snapshot.find(kind, namespace, name).is_none()
}
