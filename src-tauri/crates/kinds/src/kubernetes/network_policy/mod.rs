//! NetworkPolicies.

mod form;

use qd_model::kubernetes::{
    CRON_JOB, DAEMON_SET, DEPLOYMENT, Direction, NetworkPolicy, NetworkRule, POD, STATEFUL_SET,
};
use qd_model::{Cell, Column, Entry, Health, Report, Row, Seen, Snapshot, Stated};
use qd_spec::detail::{Card, Detail};
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::pod_table;
use crate::kubernetes::rules::{Field, network_policy};

const WORKLOADS: [&str; 4] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, CRON_JOB];
const MOST_WORKLOADS: usize = 50;

pub(super) struct NetworkPolicyKind;

impl Kind for NetworkPolicyKind {
    type Model = NetworkPolicy;
    type Api = KubernetesApi;

    const AREA: Area = Area::Network;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[POD, DEPLOYMENT, STATEFUL_SET, DAEMON_SET, CRON_JOB];

    fn columns() -> Vec<Column> {
        vec![Column::wide("Pods"), Column::text("Restricts")]
    }

    fn row(NetworkPolicy { spec, .. }: &NetworkPolicy) -> Row {
        if let Some(flaw) = &spec.flaw {
            let row = Row::new([Cell::Empty, Cell::status(Health::Warning, "Not valid")]);
            return row.with_problem(Some(format!("What this policy allows is not known: {flaw}.")));
        }
        let pods = spec.pod_selector.to_string();
        let restricted = Direction::BOTH.into_iter().filter(|direction| spec.rules(*direction).is_some());
        Row::new([
            Cell::text(pods.stated().unwrap_or("All in the namespace")),
            Cell::joined(restricted.map(|direction| format!("{direction:?}"))),
        ])
    }

    fn detail(NetworkPolicy { spec, .. }: &NetworkPolicy, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        if spec.flaw.is_some() {
            return;
        }
        if let Some(direction) = spec.ignored {
            let text = format!(
                "Its {} rules have no effect, since policyTypes does not list {direction:?}.",
                direction.field()
            );
            detail.notice(Health::Warning, text);
        }
        for (direction, title, towards) in
            [(Direction::Ingress, "Allows in", "From"), (Direction::Egress, "Allows out", "To")]
        {
            let card = |(number, rule): (usize, &NetworkRule)| {
                let facts = [(towards, Cell::text(rule.peers_in_words())), ("On", Cell::text(rule.ports_in_words()))];
                Card::new(format!("{direction:?} rule {number}"), Cell::Empty, facts)
            };
            match spec.rules(direction) {
                Some([]) => detail.facts(title, [(towards, Cell::text("Nowhere, unless another policy allows it"))]),
                rules => detail.cards(title, (1..).zip(rules.unwrap_or_default()).map(card)),
            };
        }

        let namespace = &*entry.meta.namespace;
        let is_selected = |it: &&Entry| {
            *it.meta.namespace == *namespace
                && it.workload().is_some_and(|it| spec.pod_selector.matches(&it.pod_labels))
        };
        let workloads = Seen::across(WORKLOADS.map(|kind| snapshot.seen_covering(kind, namespace)));
        let workloads = workloads.map(|it| &**it).filter(is_selected).collect::<Vec<_>>();
        let pods = snapshot.seen_covering(POD, namespace).matching(namespace, &spec.pod_selector);
        if workloads.clone().chain(pods.clone()).any(|_| true) == Ok(false) {
            detail.notice(Health::Neutral, "It selects no pod or workload here.");
        }
        let title = super::detail::capped_title("Selects", MOST_WORKLOADS, workloads.clone().count());
        let workloads = detail.seen(&title, workloads);
        let row =
            |it: &Entry| [Cell::link(&*it.meta.name, it.kind.clone(), it.key.clone()), Cell::text(it.kind.name())];
        detail.table(&title, ["Workload", "Kind"], workloads.into_iter().take(MOST_WORKLOADS).map(row));
        pod_table(detail, pods);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, network_policy::check);
    }
}
