//! OverridePolicies and ClusterOverridePolicies.

mod form;
mod rules;

use std::collections::BTreeSet;

use qd_model::kubeadmiral::{
    CLUSTER, CLUSTER_OBJECT, ClusterFederatedObject, ClusterOverridePolicy, FederatedObject, OBJECT, OverridePolicy,
    OverridePolicySpec, OverrideRule, held_up,
};
use qd_model::kubeadmiral::{CLUSTER_OVERRIDE_POLICY, HELD_UP, OVERRIDE_POLICY};
use qd_model::{Cell, Column, Entry, Health, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::schema::crd::schema;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::{Value, json};

use super::cells::{self, source_link};
use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct OverridePolicyKind;

impl Kind for OverridePolicyKind {
    type Model = OverridePolicy;
    type Api = KubernetesApi;
    const AREA: Area = Area::Fleet;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[CLUSTER, OBJECT, CLUSTER_OBJECT, OVERRIDE_POLICY, CLUSTER_OVERRIDE_POLICY];

    fn columns() -> Vec<Column> {
        vec![Column::number("Rules"), Column::wide("Changes")]
    }

    fn row(OverridePolicy { spec, .. }: &OverridePolicy) -> Row {
        let rules = &spec.value.override_rules;
        let changes: BTreeSet<_> = rules.iter().flat_map(|rule| rule.overriders.stated()).collect();
        let mistake = rules.iter().zip(1..).find_map(|(rule, number): (_, usize)| {
            rule.mistakes().first().map(|(_, why)| format!("Rule {number} fails: {why}."))
        });
        let problem = spec.error.clone().or(mistake);
        let changes = if problem.is_some() { Cell::status(Health::Failing, "Invalid") } else { Cell::joined(changes) };
        Row::new([Cell::count(rules), changes]).with_problem(problem)
    }

    fn detail(model: &OverridePolicy, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let rule = |(rule, number): (&OverrideRule, i64)| {
            let own = &rule.target_clusters;
            let clusters = cells::clusters(own.clusters.iter(), &own.cluster_selector, &own.cluster_affinity);
            [Cell::Number(number), Cell::text(clusters), Cell::joined(rule.overriders.stated())]
        };
        detail.table(
            "Rules",
            ["Rule", "Clusters", "Changes"],
            model.spec.value.override_rules.iter().zip(1..).map(rule),
        );

        let records =
            snapshot.seen_summaries::<FederatedObject>().chain(snapshot.seen_summaries::<ClusterFederatedObject>());
        let users = records.filter_map(|(user, record)| {
            let namespace = &*user.meta.namespace;
            let is_in_reach = entry.meta.namespace.is_empty() || *entry.meta.namespace == *namespace;
            let mut named = record.source.override_policies(!namespace.is_empty());
            (is_in_reach && named.any(|(kind, name)| entry.kind == kind && *entry.meta.name == *name)).then(|| {
                let held = held_up(snapshot, record, namespace).map(|_| (Health::Failing, HELD_UP));
                let (health, word) = held.unwrap_or_else(|| record.propagation());
                [source_link(record, user), Cell::text(record.source.kind.name()), Cell::status(health, word)]
            })
        });
        detail.related("Used by", ["Name", "Kind", "Propagation"], users);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form(true))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank("OverridePolicy", namespace))
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", fields()))
    }
}

pub(super) struct ClusterOverridePolicyKind;

impl Kind for ClusterOverridePolicyKind {
    type Model = ClusterOverridePolicy;
    type Api = KubernetesApi;
    const AREA: Area = Area::Fleet;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = OverridePolicyKind::READS;

    fn columns() -> Vec<Column> {
        OverridePolicyKind::columns()
    }

    fn row(ClusterOverridePolicy(model): &ClusterOverridePolicy) -> Row {
        OverridePolicyKind::row(model)
    }

    fn detail(
        ClusterOverridePolicy(model): &ClusterOverridePolicy,
        entry: &Entry,
        snapshot: &Snapshot,
        detail: &mut Detail,
    ) {
        OverridePolicyKind::detail(model, entry, snapshot, detail);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form(false))
    }

    fn blank(_: &str) -> Option<String> {
        Some(form::blank("ClusterOverridePolicy", ""))
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", fields()))
    }
}

fn fields() -> Value {
    json!({"spec": schema::<OverridePolicySpec>(), "status": crd::any_object()})
}
