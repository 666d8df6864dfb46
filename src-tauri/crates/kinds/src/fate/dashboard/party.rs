//! The row and details of a party, be it a cluster.yaml in a file, a cluster that KubeFATE installed or a FateCluster.

use std::sync::Arc;

use qd_model::fate::{Cluster, WorkloadStates};
use qd_model::{Cell, Column, Entry, Health, Row, Snapshot};
use qd_spec::detail::Detail;

use super::modules::{self, ModuleHealth, PAGES};
use super::status;
use crate::fate::party::{Chart, Destination, Dialect, Party};

const MODULES_COLUMN: usize = 1;

pub fn columns() -> Vec<Column> {
    vec![
        Column::text("Status"),
        Column::text("Modules"),
        Column::number("Party"),
        Column::text("Engine"),
        Column::number("Version"),
        Column::text("Chart").optional(),
    ]
}

/// `word` is the status that KubeFATE or the operator gives it.
pub fn row(party: &Party, word: &str) -> Row {
    let problem = match word {
        "Rollback" => Some("An update failed and was rolled back, perhaps past the last good one."),
        "Unavailable" => Some("KubeFATE finds a Deployment of it unavailable."),
        "Failed" | "Faild" => Some("KubeFATE's job failed."),
        _ => None,
    };
    let cells = [
        match (word, party.dialect) {
            ("", Dialect::File) => Cell::status(Health::Neutral, "Spec only"),
            ("", Dialect::Resource) => Cell::status(Health::Neutral, "No status"),
            _ => status(word),
        },
        Cell::Empty,
        Cell::number(party.party_id.map(i64::from)),
        match (party.engine, party.chart) {
            (Some(engine), _) => Cell::text(engine.label()),
            (None, Chart::Party) => Cell::text("Not recognised"),
            (None, _) => Cell::text(&*party.cluster.chart_name),
        },
        Cell::text(&*party.cluster.chart_version),
        Cell::text(&*party.cluster.chart_name),
    ];
    Row::new(cells).with_problem(problem)
}

/// The rows with the health of each party's workloads.
pub fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let join = |entry: &Arc<Entry>| {
        let (namespace, name) = (&entry.meta.namespace, &entry.meta.name);
        #[expect(clippy::disallowed_methods, reason = "a module that is not ready is a problem whatever is missing")]
        let modules = modules::of(snapshot, namespace, name).so_far();
        let unready: Vec<&str> = modules.iter().filter(|it| !it.is_ready()).map(|it| &*it.entry.meta.name).collect();
        let mut cells = entry.row.cells.clone();
        let health = Party::of(entry).map(|party| ModuleHealth::of(snapshot, &party, entry.row.health));
        let ModuleHealth { cell, missing } = health.unwrap_or_default();
        cells[MODULES_COLUMN] = cell;
        let lists = [("Missing", missing.join(", ")), ("Not ready", unready.join(", "))];
        let sentences =
            lists.iter().filter(|(_, names)| !names.is_empty()).map(|(what, names)| format!("{what}: {names}."));
        let problem = sentences.reduce(|first, second| format!("{first} {second}")).map(Into::into);
        Row::new(cells).with_problem(entry.row.problem.clone().or(problem))
    };
    entries.iter().map(join).collect()
}

pub fn sections(party: &Party, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let Cluster { ingress, peering, status, .. } = &party.cluster;
    let page = |module: &str| {
        let scheme = if ingress.get(module).is_none_or(|ingress| ingress.tls.is_empty()) { "http" } else { "https" };
        let stated = party.host(module).filter(|host| !host.starts_with('*'));
        let served = modules::served_page(snapshot, &party.namespace, module);
        match served.or(stated.map(|host| format!("{scheme}://{host}"))) {
            // The charts' default hosts are placeholders, which lead nowhere unless someone has mapped them.
            Some(url) if url.trim_end_matches('/').ends_with(".example.com") => Cell::text(url),
            url => url.map_or(Cell::Empty, |url| Cell::Url(url.into())),
        }
    };
    detail.summary(PAGES.map(|(module, label)| (label, page(module))));
    detail.summary([
        ("Address", Cell::text(&*peering.address)),
        ("Data", Cell::text(if party.cluster.persistence { "On volumes" } else { "Lost with its pods" })),
        ("Revision", Cell::number(status.revision)),
        ("Cluster id", Cell::text(&*status.uuid)),
    ]);

    let running = detail.seen("Modules", modules::of(snapshot, &party.namespace, &party.name));
    let WorkloadStates { deployments, stateful_sets, .. } = &status.workloads;
    let reported = |name: &str| Cell::text(deployments.get(name).or(stateful_sets.get(name)).unwrap_or_default());
    let missing = ModuleHealth::of(snapshot, party, entry.row.health).missing;
    let absent = missing.iter().map(|name| [Cell::text(&**name), modules::missing()]);
    if running.is_empty() {
        detail.chips("Modules", party.cluster.modules.iter().cloned());
        let states = deployments.iter().chain(stateful_sets.iter());
        detail.table(
            "As KubeFATE sees them",
            ["Workload", "State"],
            states.map(|(name, _)| [Cell::text(name), reported(name)]),
        );
    } else if !status.uuid.is_empty() {
        // These workloads are the paired connection's, so a link would lead nowhere.
        let rows =
            running.iter().map(|it| [Cell::text(&*it.entry.meta.name), it.readiness(), reported(&it.entry.meta.name)]);
        detail.table(
            "Modules",
            ["Workload", "Pods", "KubeFATE says"],
            rows.chain(absent.map(|[name, pods]| [name, pods, Cell::Empty])),
        );
    } else {
        detail.table(
            "Modules",
            ["Workload", "Pods"],
            running.iter().map(|module| [module.link(), module.readiness()]).chain(absent),
        );
    }

    let mut routes: Vec<_> = (party.routes.iter())
        .map(|route| {
            let to = match &route.destination {
                Destination::Party(id) => format!("Party {}", id.text()),
                Destination::Exchange => "Exchange".to_owned(),
            };
            [Cell::text(to), Cell::text(route.block), Cell::text(route.endpoint())]
        })
        .collect();
    routes.dedup();
    detail.table("Routes", ["To", "Through", "Address"], routes);
    let ports = party.node_ports().map(|field| {
        let key = field.path.to_string();
        (key.trim_start_matches("spec.clusterSpec.").to_owned(), Cell::text(field.text()))
    });
    detail.facts("Node ports", ports);
}
