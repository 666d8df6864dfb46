//! PropagationPolicies and ClusterPropagationPolicies.

mod form;
mod rules;

use qd_model::kubeadmiral::{
    CLUSTER, ClusterPropagationPolicy, Mode, PROFILE, PolicySpec, PropagationPolicy, Strategy,
};
use qd_model::{Cell, Column, Entry, Health, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::schema::crd::schema;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::{Value, json};

use super::cells::{clusters, yes_or_no};
use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct PropagationPolicyKind;

impl Kind for PropagationPolicyKind {
    type Model = PropagationPolicy;
    type Api = KubernetesApi;
    const AREA: Area = Area::Fleet;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[CLUSTER, PROFILE];

    fn columns() -> Vec<Column> {
        vec![Column::text("Mode"), Column::wide("Clusters"), Column::number("At most"), Column::text("Profile")]
    }

    fn row(PropagationPolicy { spec, .. }: &PropagationPolicy) -> Row {
        let Some(policy) = spec.valid() else {
            let cells = [Cell::status(Health::Failing, "Unreadable"), Cell::Empty, Cell::Empty, Cell::Empty];
            return Row::new(cells).with_problem(spec.error.clone());
        };
        Row::new([
            Cell::text(mode(policy)),
            Cell::text(clusters(
                policy.placement.iter().map(|it| &it.cluster),
                &policy.cluster_selector,
                &policy.cluster_affinity,
            )),
            Cell::number(policy.max_clusters),
            Cell::named(PROFILE, "", &policy.scheduling_profile),
        ])
    }

    fn detail(model: &PropagationPolicy, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        let Some(policy) = model.spec.valid() else { return };
        let shares = policy.placement.iter().map(|placement| {
            let own = placement.preferences;
            let [weight, min, max, priority] =
                [own.weight, own.min_replicas, own.max_replicas, own.priority].map(Cell::number);
            [Cell::named(CLUSTER, "", &placement.cluster), weight, min, max, priority]
        });
        let tolerated = policy.tolerations.iter().map(|toleration| {
            let key = if toleration.key.is_empty() { "any taint" } else { &toleration.key };
            let parts = [key, &toleration.value, &toleration.effect];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
        });
        detail
            .facts(
                "Rescheduling",
                [
                    ("Starts on", Cell::joined(triggers(policy))),
                    ("Avoids disruption", yes_or_no(policy.avoids_disruption())),
                    ("Auto migration", yes_or_no(policy.auto_migration.is_some())),
                ],
            )
            .table("Shares", ["Cluster", "Weight", "Min", "Max", "Priority"], shares)
            .chips("Tolerates", tolerated);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form(true))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank("PropagationPolicy", namespace))
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", fields()))
    }
}

pub(super) struct ClusterPropagationPolicyKind;

impl Kind for ClusterPropagationPolicyKind {
    type Model = ClusterPropagationPolicy;
    type Api = KubernetesApi;
    const AREA: Area = Area::Fleet;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = PropagationPolicyKind::READS;

    fn columns() -> Vec<Column> {
        PropagationPolicyKind::columns()
    }

    fn row(ClusterPropagationPolicy(model): &ClusterPropagationPolicy) -> Row {
        PropagationPolicyKind::row(model)
    }

    fn detail(
        ClusterPropagationPolicy(model): &ClusterPropagationPolicy,
        entry: &Entry,
        snapshot: &Snapshot,
        detail: &mut Detail,
    ) {
        PropagationPolicyKind::detail(model, entry, snapshot, detail);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form(false))
    }

    fn blank(_: &str) -> Option<String> {
        Some(form::blank("ClusterPropagationPolicy", ""))
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", fields()))
    }
}

fn fields() -> Value {
    json!({"spec": schema::<PolicySpec>(), "status": crd::any_object()})
}

fn mode(policy: &PolicySpec) -> &'static str {
    match (policy.scheduling_mode, policy.replicas_strategy) {
        (Mode::Duplicate, _) => "Duplicate",
        (Mode::Divide, Strategy::Spread) => "Divide, spread",
        (Mode::Divide, Strategy::Binpack) => "Divide, binpack",
    }
}

fn triggers(policy: &PolicySpec) -> Vec<&'static str> {
    match policy.triggers() {
        _ if policy.is_sticky() => vec!["Nothing, once placed"],
        None => vec!["Workload changes only"],
        Some(when) => [
            (true, "Workload changes, taints, a cluster leaving"),
            (when.policy_content_changed, "policy edits"),
            (when.cluster_joined, "a cluster joining"),
            (when.cluster_labels_changed, "cluster labels"),
            (when.cluster_api_resources_changed, "cluster APIs"),
        ]
        .into_iter()
        .filter_map(|(on, what)| on.then_some(what))
        .collect(),
    }
}
