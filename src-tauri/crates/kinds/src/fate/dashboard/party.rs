//! A party, be it a cluster.yaml in a file, a cluster that KubeFATE installed or a FateCluster.

use std::sync::Arc;

use qd_manifest::Json;
use qd_model::fate::{CLUSTER, KUBEFATE, masked};
use qd_model::{Action, Cell, Column, Entry, Health, Row, Snapshot};
use qd_spec::detail::Detail;
use serde_json::Value;

use super::modules::{self, PAGES, WORKLOADS, module_health};
use super::status;
use crate::fate::Chart;
use crate::fate::cluster::{ClusterSpec, Dialect};
use crate::fate::route::Destination;
use crate::legacy::KindDef;

const MODULES_COLUMN: usize = 1;

/// The summary of a cluster.yaml or a FateCluster. It holds no password.
#[derive(Clone, Debug)]
pub struct Party {
    pub spec: ClusterSpec,
    /// What KubeFATE or the operator says of it; null for a file.
    pub status: Value,
}

impl Party {
    pub fn new(document: &Value) -> Self {
        let mut document = masked(document);
        let status = document.as_object_mut().and_then(|keys| keys.shift_remove("status")).unwrap_or_default();
        Self { spec: ClusterSpec::read(&document), status }
    }
}

pub(super) fn attach(kind: &mut KindDef) {
    kind.columns = vec![
        Column::text("Status"),
        Column::text("Modules"),
        Column::number("Party"),
        Column::text("Engine"),
        Column::number("Version"),
        Column::text("Chart").optional(),
    ];
    if kind.info.id == CLUSTER {
        kind.actions = |_| &[Action::PartyLogs];
    }
    kind.row = row;
    kind.summary = Some(|document| Box::new(Party::new(document)));
    kind.joined_rows = Some((WORKLOADS, joined));
    kind.detail = detail;
}

fn row(document: &Value) -> Row {
    let party = ClusterSpec::read(document);
    let word = document.text("status.status");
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
            (None, _) => Cell::text(party.slot("chartName").text()),
        },
        Cell::text(party.slot("chartVersion").text()),
        Cell::text(party.slot("chartName").text()),
    ];
    Row::new(cells).with_problem(problem)
}

fn joined(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let join = |entry: &Arc<Entry>| {
        let (namespace, name) = (&entry.meta.namespace, &entry.meta.name);
        let modules = modules::of(snapshot, namespace, name);
        let unready: Vec<&str> = modules.iter().filter(|it| !it.is_ready()).map(|it| &*it.entry.meta.name).collect();
        let mut cells = entry.row.cells.clone();
        cells[MODULES_COLUMN] = module_health(snapshot, namespace, name);
        let problem = (!unready.is_empty()).then(|| format!("Not ready: {}.", unready.join(", ")).into());
        Row::new(cells).with_problem(entry.row.problem.clone().or(problem))
    };
    entries.iter().map(join).collect()
}

fn detail(document: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let Some(Party { spec: party, status }) = entry.legacy_summary() else { return };
    if party.dialect == Dialect::Resource {
        operated(document, snapshot, detail);
    }
    let page = |module| {
        let scheme = if party.spec()["ingress"][module].list("tls").is_empty() { "http" } else { "https" };
        let stated = party.host(module).filter(|host| !host.starts_with('*'));
        let served = modules::served_page(snapshot, &party.namespace, module);
        served.or(stated.map(|host| format!("{scheme}://{host}"))).map_or(Cell::Empty, |url| Cell::Url(url.into()))
    };
    detail.summary(PAGES.map(|(module, label)| (label, page(module))));
    detail.summary([
        ("Address", Cell::text(&*party.notes.address)),
        ("Data", Cell::text(if party.spec().flag("persistence") { "On volumes" } else { "Lost with its pods" })),
        ("Revision", Cell::number(status.int("revision"))),
        ("Cluster id", Cell::text(status.text("uuid"))),
    ]);

    let running = modules::of(snapshot, &party.namespace, &party.name);
    let reported = |name: &str| {
        let states = ["deployments", "statefulSets"].map(|kind| status["workloads"][kind].get(name));
        Cell::text(states.into_iter().flatten().next().map(|state| state.shown("")).unwrap_or_default())
    };
    if running.is_empty() {
        detail.chips("Modules", party.modules.iter().cloned());
        let states = status.entries("workloads.deployments").chain(status.entries("workloads.statefulSets"));
        detail.table(
            "As KubeFATE sees them",
            ["Workload", "State"],
            states.map(|(name, _)| [Cell::text(name), reported(name)]),
        );
    } else if status.has("uuid") {
        // These workloads are the paired connection's, so a link would lead nowhere.
        let rows =
            running.iter().map(|it| [Cell::text(&*it.entry.meta.name), it.readiness(), reported(&it.entry.meta.name)]);
        detail.table("Modules", ["Workload", "Pods", "KubeFATE says"], rows);
    } else {
        detail.table("Modules", ["Workload", "Pods"], running.iter().map(|module| [module.link(), module.readiness()]));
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
    let ports = party.node_ports().map(|slot| {
        let key = slot.path.to_string();
        (key.trim_start_matches("spec.clusterSpec.").to_owned(), Cell::text(slot.text()))
    });
    detail.facts("Node ports", ports);
}

fn operated(cluster: &Value, snapshot: &Snapshot, detail: &mut Detail) {
    let (namespace, name) = (cluster.text("spec.kubefate.namespace"), cluster.text("spec.kubefate.name"));
    let is_missing = snapshot.is_complete(KUBEFATE) && snapshot.find(KUBEFATE, namespace, name).is_none();
    let notice = match cluster.text("status.status") {
        _ if is_missing => {
            "Its Kubefate does not exist, so nothing is deployed. Deleting this FateCluster now can wipe \
                            its whole namespace."
        }
        "Pending" => "It waits for its Kubefate to be Running, which never happens on Kubernetes 1.22 or later.",
        "Creating" => "A failed install stays Creating and is not tried again. Only KubeFATE's job tells the cause.",
        _ => "",
    };
    detail.notice(Health::Warning, notice).summary([("Kubefate", Cell::named(KUBEFATE, namespace, name))]);
    if cluster.stated("spec.clusterData").is_some() {
        detail.notice(Health::Neutral, "It has `clusterData`, which the operator stores and never reads.");
    }
}
