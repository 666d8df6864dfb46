//! Endpoints and EndpointSlices.

use qd_model::kubernetes::{
    ENDPOINT_SLICE, EndpointAddress, EndpointPort, EndpointSlice, EndpointSubset, Endpoints, NODE, ObjectReference,
    POD, SERVICE, ServicePort, SliceEndpoint, SliceSummary,
};
use qd_model::{Cell, Column, Count, Entry, Health, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::{MOST_ROWS, capped_title, reference_text};
use crate::kubernetes::rules::{Field, endpoints};

/// The label by which a slice names its Service.
const SERVICE_LABEL: &str = "kubernetes.io/service-name";

pub(super) struct EndpointsKind;

impl Kind for EndpointsKind {
    type Model = Endpoints;
    type Api = KubernetesApi;

    const AREA: Area = Area::Network;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Endpoints")]
    }

    fn row(Endpoints { subsets, .. }: &Endpoints) -> Row {
        let count = |subset: &EndpointSubset| subset.addresses.len() * subset.ports.len().max(1);
        Row::new([first_few(subsets.iter().flat_map(sockets), subsets.iter().map(count).sum())])
    }

    fn detail(Endpoints { subsets, .. }: &Endpoints, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
        let row = |address: &EndpointAddress, is_ready| {
            let target = target(&address.target_ref, entry);
            [Cell::text(&*address.ip), readiness(is_ready), target, Cell::named(NODE, "", &address.node_name)]
        };
        for (number, subset) in (1..).zip(subsets.iter().take(MOST_ROWS)) {
            let of = if subsets.len() > 1 { format!(" of subset {number}") } else { String::new() };
            let not_ready = subset.not_ready_addresses.iter().map(|address| row(address, false));
            let rows = not_ready.chain(subset.addresses.iter().map(|address| row(address, true)));
            let total = Count::new(subset.addresses.len() + subset.not_ready_addresses.len(), None);
            let title = capped_title(&format!("Addresses{of}"), MOST_ROWS, total);
            detail.table(&title, ["Address", "Status", "Target", "Node"], rows.take(MOST_ROWS));
            port_table(&format!("Ports{of}"), &subset.ports, detail);
        }
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, endpoints::endpoints);
    }
}

/// Each address with each port, or alone where there is no port.
fn sockets(subset: &EndpointSubset) -> impl Iterator<Item = String> {
    let ports = subset.ports.iter().map(|port| port.port).chain(subset.ports.is_empty().then_some(None));
    ports.flat_map(move |port| subset.addresses.iter().map(move |address| socket(&address.ip, port)))
}

fn socket(ip: &str, port: Option<i64>) -> String {
    match port {
        None => ip.to_owned(),
        Some(port) if ip.contains(':') => format!("[{ip}]:{port}"),
        Some(port) => format!("{ip}:{port}"),
    }
}

fn readiness(is_ready: bool) -> Cell {
    if is_ready { Cell::status(Health::Healthy, "Ready") } else { Cell::status(Health::Warning, "Not ready") }
}

/// What stands behind one of the addresses of `holder`.
fn target(reference: &ObjectReference, holder: &Entry) -> Cell {
    let namespace = reference.namespace.stated().unwrap_or(&holder.meta.namespace);
    if reference.kind == POD { Cell::named(POD, namespace, &reference.name) } else { reference_text(reference) }
}

fn port_table(title: &str, ports: &[EndpointPort], detail: &mut Detail) {
    let row = |EndpointPort { name, port, protocol }: &EndpointPort| {
        let number = port.map_or_else(|| Cell::text("All"), Cell::Number);
        [Cell::text(name.as_deref().unwrap_or_default()), number, Cell::text(protocol.stated().unwrap_or("TCP"))]
    };
    detail.table(title, ["Name", "Port", "Protocol"], ports.iter().map(row));
}

/// Where each port of a Service sends traffic, according to its slices.
pub(super) fn service_endpoints(ports: &[ServicePort], service: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let namespace = &*service.meta.namespace;
    let slices = snapshot.seen_covering(ENDPOINT_SLICE, namespace).filter(|slice| {
        *slice.meta.namespace == *namespace && slice.meta.labels.get(SERVICE_LABEL) == Some(&*service.meta.name)
    });
    let slices = slices.filter_map(|slice| slice.summary::<EndpointSlice>()).collect::<Vec<_>>();
    let is_whole = slices.clone().last_whole().is_ok();
    let slices = detail.seen("Endpoints", slices);
    let row = |port: &ServicePort| {
        let (mut named, mut ready, mut not_ready) = (Vec::new(), 0, 0);
        for slice in &slices {
            if let Some(own) = slice.ports.iter().find(|own| own.name.as_deref().unwrap_or_default() == port.name) {
                named.extend(slice.first_ready.iter().map(|ip| socket(ip, own.port)));
                (ready, not_ready) = (ready + slice.ready, not_ready + slice.not_ready);
            }
        }
        let ready = match ready {
            0 => Cell::status(Health::Warning, "None"),
            _ => first_few(named.into_iter(), ready),
        };
        [Cell::number(port.port), ready, Cell::Number(not_ready as i64)]
    };
    // A folder may hold the Service without its slices.
    if is_whole && !slices.is_empty() {
        detail.table("Endpoints", ["Port", "Ready", "Not ready"], ports.iter().map(row));
    }
}

pub(super) struct EndpointSliceKind;

impl Kind for EndpointSliceKind {
    type Model = EndpointSlice;
    type Api = KubernetesApi;

    const AREA: Area = Area::Network;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::text("Address type").unspaced(), Column::text("Ports"), Column::wide("Endpoints")]
    }

    fn row(slice: &EndpointSlice) -> Row {
        let port = |it: &EndpointPort| it.port.map(|port| port.to_string()).or(it.name.clone()).unwrap_or("*".into());
        let addresses = || slice.endpoints.iter().flat_map(|endpoint| &endpoint.addresses);
        Row::new([
            Cell::text(&*slice.address_type),
            first_few(slice.ports.iter().map(port), slice.ports.len()),
            first_few(addresses().cloned(), addresses().count()),
        ])
    }

    fn detail(slice: &EndpointSlice, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
        let service = entry.meta.labels.get(SERVICE_LABEL).unwrap_or_default();
        detail.summary([("Service", Cell::named(SERVICE, &entry.meta.namespace, service))]);
        let row = |endpoint: &SliceEndpoint| {
            let status = match endpoint.conditions.terminating {
                true => Cell::status(Health::Working, "Terminating"),
                false => readiness(endpoint.is_ready()),
            };
            [
                Cell::joined(endpoint.addresses.iter().chain([&endpoint.hostname])),
                status,
                target(&endpoint.target_ref, entry),
                Cell::named(NODE, "", &endpoint.node_name),
                Cell::text(&*endpoint.zone),
            ]
        };
        let mut endpoints: Vec<_> = slice.endpoints.iter().collect();
        endpoints.sort_by_key(|endpoint| endpoint.is_ready());
        let title = capped_title("Addresses", MOST_ROWS, Count::new(endpoints.len(), None));
        let rows = endpoints.into_iter().take(MOST_ROWS).map(row);
        detail.table(&title, ["Address", "Status", "Target", "Node", "Zone"], rows);
        port_table("Ports", &slice.ports, detail);
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, endpoints::slice);
    }
}

/// The first three of `count` items, and how many follow, as kubectl writes them.
fn first_few(items: impl Iterator<Item = String>, count: usize) -> Cell {
    const SHOWN: usize = SliceSummary::NAMED;
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(",");
    Cell::text(if count > SHOWN { format!("{shown} + {} more...", count - SHOWN) } else { shown })
}
