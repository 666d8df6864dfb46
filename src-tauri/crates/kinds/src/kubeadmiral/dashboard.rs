//! Rows and detail panes of KubeAdmiral's kinds.

use qd_manifest::Json;
use qd_model::kubeadmiral::{
    CLUSTER, Cluster, Expression, Federated, Mode, OBJECT, PROFILE, Placement, PolicySpec, Resource, SYSTEM_NAMESPACE,
    Strategy, Term, TypeConfig, show_placement,
};
use qd_model::kubernetes::SECRET;
use qd_model::{Cell, Column, Entry, Health, Key, Row, Snapshot, from_value_strict, show_bytes, show_cpu};
use qd_spec::detail::Detail;
use serde_json::Value;

/// Rows have no type config at hand, and every stock one keeps its replicas here.
const REPLICAS: &str = "spec.replicas";

pub(super) fn cluster_columns() -> Vec<Column> {
    vec![
        Column::text("Status"),
        Column::number("Joined"),
        Column::number("Nodes"),
        Column::text("CPU"),
        Column::text("Memory"),
        Column::text("GPU").optional(),
        Column::wide("Taints"),
        Column::wide("Endpoint").optional(),
    ]
}

pub(super) fn cluster_row(object: &Value) -> Row {
    let cluster = Cluster::read(object);
    let (health, word) = cluster.health();
    Row::new([
        Cell::status(health, word),
        yes_or_no(cluster.joined),
        Cell::number(cluster.nodes),
        usage(&cluster, Resource::Cpu),
        usage(&cluster, Resource::Memory),
        usage(&cluster, Resource::Gpu),
        Cell::joined(cluster.taints.iter().map(ToString::to_string)),
        Cell::text(object.text("spec.apiEndpoint")),
    ])
    .with_problem(cluster_problem(&cluster).filter(|_| health == Health::Failing))
}

fn cluster_problem(cluster: &Cluster) -> Option<String> {
    let trouble = cluster.trouble.as_ref();
    let said =
        trouble.map(|condition| if condition.message.is_empty() { &condition.reason } else { &condition.message });
    cluster.unreadable.as_ref().or(said).cloned()
}

fn usage(cluster: &Cluster, resource: Resource) -> Cell {
    let supply = cluster.supply(resource);
    let Some(total) = supply.allocatable else { return Cell::Empty };
    let used = total.saturating_sub(supply.available.unwrap_or(0)).max(0);
    let show = |amount: i64| match resource {
        Resource::Cpu => show_cpu(amount),
        Resource::Memory => show_bytes(amount),
        _ => amount.to_string(),
    };
    Cell::bar(used, total, format!("{} / {}", show(used), show(total)))
}

pub(super) fn cluster_detail(object: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let Some(cluster) = entry.legacy_summary::<Cluster>() else { return };
    let hosted = snapshot.legacy_summaries::<Federated>(OBJECT).filter_map(|(entry, federated)| {
        let count = federated.current(REPLICAS).remove(&cluster.name)?;
        let count = count.map_or(Cell::text("Whole copy"), Cell::Number);
        Some([source_link(federated, entry), Cell::text(&*entry.meta.namespace), count])
    });
    let katalyst = Resource::KATALYST.map(|resource| (resource.name(), usage(cluster, resource)));
    detail
        .notice(Health::Working, cluster_problem(cluster).filter(|_| entry.row.problem.is_none()).unwrap_or_default())
        .summary([("Credentials", Cell::named(SECRET, SYSTEM_NAMESPACE, object.text("spec.secretRef.name")))])
        .facts("Katalyst resources in use", katalyst)
        .table("Placed here", ["Workload", "Namespace", "Replicas"], hosted);
}

pub(super) fn policy_columns() -> Vec<Column> {
    vec![Column::text("Mode"), Column::wide("Clusters"), Column::number("At most"), Column::text("Profile")]
}

pub(super) fn policy_row(object: &Value) -> Row {
    match from_value_strict::<PolicySpec>(object.at("spec")) {
        Ok(policy) => Row::new([
            Cell::text(mode(&policy)),
            Cell::text(reach(&policy)),
            Cell::number(policy.max_clusters),
            Cell::named(PROFILE, "", &policy.scheduling_profile),
        ]),
        Err(why) => Row::new([Cell::status(Health::Failing, "Unreadable"), Cell::Empty, Cell::Empty, Cell::Empty])
            .with_problem(Some(why)),
    }
}

fn mode(policy: &PolicySpec) -> &'static str {
    match (policy.scheduling_mode, policy.replicas_strategy) {
        (Mode::Duplicate, _) => "Duplicate",
        (Mode::Divide, Strategy::Spread) => "Divide, spread",
        (Mode::Divide, Strategy::Binpack) => "Divide, binpack",
    }
}

fn reach(policy: &PolicySpec) -> String {
    let names = policy.placement.iter().map(|placement| placement.cluster.clone());
    let labels = policy.cluster_selector.iter().map(|(key, value)| format!("{key}={value}"));
    let terms: Vec<_> = policy.cluster_affinity.iter().map(term).collect();
    let parts: Vec<_> = names.chain(labels).chain((!terms.is_empty()).then(|| terms.join(" or "))).collect();
    if parts.is_empty() { "All".to_owned() } else { parts.join(", ") }
}

fn term(term: &Term) -> String {
    let labels = term.match_expressions.iter().map(Expression::on_labels);
    let all = labels.chain(term.match_fields.iter().map(Expression::on_fields));
    all.map(|part| part.map_or("(invalid)".to_owned(), |part| part.to_string())).collect::<Vec<_>>().join(" and ")
}

pub(super) fn policy_detail(object: &Value, _: &Entry, _: &Snapshot, detail: &mut Detail) {
    let Ok(policy) = from_value_strict::<PolicySpec>(object.at("spec")) else { return };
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
                ("Starts on", Cell::joined(triggers(&policy))),
                ("Avoids disruption", yes_or_no(policy.avoids_disruption())),
                ("Auto migration", yes_or_no(policy.auto_migration.is_some())),
            ],
        )
        .table("Shares", ["Cluster", "Weight", "Min", "Max", "Priority"], shares)
        .chips("Tolerates", tolerated);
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

pub(super) fn object_columns() -> Vec<Column> {
    vec![Column::text("Status"), Column::text("Source"), Column::wide("Placement")]
}

pub(super) fn object_row(object: &Value) -> Row {
    let federated = Federated::read(object);
    let (health, word) = federated.propagation();
    let failing = federated.status.clusters.iter().filter(|member| member.health() == Health::Failing);
    let faults: Vec<_> = failing.map(|member| format!("{} in {}", member.status, member.cluster)).collect();
    let placed = Cell::text(show_placement(&everywhere(&federated)));
    Row::new([Cell::status(health, word), Cell::text(federated.source.kind.name()), placed])
        .with_problem((!faults.is_empty()).then(|| faults.join(", ")))
}

fn everywhere(federated: &Federated) -> Placement {
    let followed = federated.placed_by_others().map(|cluster| (cluster.to_owned(), None));
    followed.chain(federated.current(REPLICAS)).collect()
}

pub(super) fn object_detail(_: &Value, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
    let Some(federated) = entry.legacy_summary::<Federated>() else { return };
    let members = everywhere(federated).into_iter().map(|(name, count)| {
        let sync = federated.status.clusters.iter().find(|member| member.cluster == name);
        let status = sync.map_or(Cell::Empty, |member| Cell::status(member.health(), &*member.status));
        [Cell::named(CLUSTER, "", &name), Cell::number(count), status]
    });
    detail
        .facts("", [(federated.source.kind.name(), source_link(federated, entry))])
        .notice(Health::Warning, federated.deferred.as_ref().map_or(String::new(), |why| format!("Put off: {why}")))
        .table("Recorded placement", ["Cluster", "Replicas", "Propagation"], members);
}

fn source_link(federated: &Federated, entry: &Entry) -> Cell {
    let source = &federated.source;
    Cell::link(&source.name, source.kind.clone(), Key::named(&entry.meta.namespace, &source.name))
}

pub(super) fn override_columns() -> Vec<Column> {
    vec![Column::number("Rules"), Column::wide("Changes")]
}

pub(super) fn override_row(object: &Value) -> Row {
    let rules = object.list("spec.overrideRules");
    let mut changes: Vec<_> = rules.iter().flat_map(|rule| rule.entries("overriders")).map(|(name, _)| name).collect();
    changes.sort_unstable();
    changes.dedup();
    Row::new([Cell::Number(rules.len() as i64), Cell::joined(changes)])
}

pub(super) fn profile_columns() -> Vec<Column> {
    vec![Column::wide("Enables"), Column::wide("Disables")]
}

pub(super) fn profile_row(object: &Value) -> Row {
    Row::new(["enabled", "disabled"].map(|list| {
        Cell::joined(
            object.entries("spec.plugins").flat_map(|(_, set)| set.list(list)).map(|plugin| plugin.text("name")),
        )
    }))
}

pub(super) fn type_columns() -> Vec<Column> {
    vec![Column::wide("Type"), Column::text("Replicas at")]
}

pub(super) fn type_row(object: &Value) -> Row {
    let config = TypeConfig::read(object);
    Row::new([Cell::text(config.type_id), Cell::text(config.replica_path)])
}

fn yes_or_no(flag: bool) -> Cell {
    Cell::text(if flag { "Yes" } else { "No" })
}
