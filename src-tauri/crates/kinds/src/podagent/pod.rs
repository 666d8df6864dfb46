//! A pod agent's pod.

use std::collections::BTreeSet;

use qd_model::podagent::{Part, Pod, Requirements, Status, flattened};
use qd_model::{Cell, Column, Entry, Health, Row, Snapshot, Stated, show_bytes};
use qd_spec::detail::{AmountRange, Card, Detail};
use qd_spec::{Area, Kind};

pub(super) struct PodKind;

impl Kind for PodKind {
    type Model = Pod;
    type Api = ();
    const AREA: Area = Area::Workloads;
    const ON_OVERVIEW: bool = true;

    fn columns() -> Vec<Column> {
        let counts = [Column::text("Revision"), Column::number("Boxes"), Column::number("Workloads")];
        let place = [Column::text("Pod set"), Column::wide("Node"), Column::number("DC"), Column::wide("Endpoint")];
        [Column::text("Status")].into_iter().chain(counts).chain(place).collect()
    }

    fn row(Pod { endpoint, attributes, status, error }: &Pod) -> Row {
        let revisions = revisions(status);
        let count = |parts: &[Part]| Cell::number(error.is_empty().then_some(parts.len() as i64));
        // The agent gives no sign of health, so a pod that answers is not called healthy.
        let word = match revisions.len() {
            _ if !error.is_empty() => Cell::status(Health::Failing, "No answer"),
            2.. => Cell::status(Health::Working, "Mixed revisions"),
            _ => Cell::status(Health::Neutral, "Answers"),
        };
        Row::new([
            word,
            Cell::joined(revisions.iter().map(u32::to_string)),
            count(&status.boxes),
            count(&status.workloads),
            Cell::text(&*attributes.metadata.pod_set_id),
            Cell::text(&*attributes.node_meta.fqdn),
            Cell::text(&*attributes.node_meta.dc),
            Cell::text(&**endpoint),
        ])
        .with_problem(error.stated())
    }

    fn detail(Pod { attributes, status, error, .. }: &Pod, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.summary([("Cluster", Cell::text(&*attributes.node_meta.cluster))]);
        if !error.is_empty() {
            return;
        }
        let newest = revisions(status).last().copied().unwrap_or(0);
        let part = |part: &Part| {
            let behind = Cell::status(Health::Warning, format!("{}, behind {newest}", part.revision));
            let revision = if part.revision < newest { behind } else { Cell::Number(part.revision.into()) };
            [Cell::text(&*part.id), revision, Cell::number(part.state.map(i64::from))]
        };
        let boxes = attributes.box_resource_requirements.iter().map(|(name, own)| (format!("Box {name}"), own));
        let holders: Vec<_> =
            [("Pod".to_owned(), &attributes.resource_requirements)].into_iter().chain(boxes).collect();
        let addresses = attributes.ip6_address_allocations.iter().map(|own| {
            let services = own
                .virtual_services
                .iter()
                .flat_map(|service| service.ip4_addresses.iter().chain(&service.ip6_addresses));
            let facts = [
                ("VLAN", Cell::text(&*own.vlan_id)),
                ("Name", Cell::text(&*own.persistent_fqdn)),
                ("Transient name", Cell::text(&*own.transient_fqdn)),
                ("Internet address", Cell::joined([&own.internet_address.ip4_address.0, &own.internet_address.id])),
                ("Virtual services", Cell::joined(services.map(|address| &address.0))),
                ("Labels", Cell::joined(own.labels.iter().map(|(key, value)| format!("{key}={value}")))),
            ];
            Card::new(if own.address.0.is_empty() { "No address" } else { &own.address.0 }, Cell::Empty, facts)
        });
        detail
            .table("Boxes", ["Box", "Revision", "Raw state"], status.boxes.iter().map(part))
            .table("Workloads", ["Workload", "Revision", "Raw state"], status.workloads.iter().map(part))
            .ranges("CPU", ranges(&holders, cores))
            .ranges("Memory", ranges(&holders, bytes))
            .cards("Addresses", addresses)
            .facts(
                "Annotations",
                flattened(&attributes.metadata.annotations).into_iter().map(|(key, text)| (key, Cell::text(text))),
            );
    }
}

fn revisions(status: &Status) -> BTreeSet<u32> {
    status.boxes.iter().chain(&status.workloads).map(|part| part.revision).collect()
}

/// A guarantee and a limit, each as a number to scale by and as text.
type Bounds = [(f64, String); 2];

fn cores(own: &Requirements) -> Bounds {
    [own.cpu.cpu_guarantee_millicores, own.cpu.cpu_limit_millicores]
        .map(|millis| (millis, format!("{}", millis / 1000.0)))
}

fn bytes(own: &Requirements) -> Bounds {
    [own.memory.memory_guarantee_bytes, own.memory.memory_limit_bytes].map(|bytes| (bytes as f64, show_bytes(bytes)))
}

fn ranges(holders: &[(String, &Requirements)], bounds: fn(&Requirements) -> Bounds) -> Vec<AmountRange> {
    let most =
        holders.iter().flat_map(|(_, own)| bounds(own)).fold(f64::MIN_POSITIVE, |most, (amount, _)| amount.max(most));
    let range = |(label, own): &(String, &Requirements)| {
        let scaled = |(amount, text): (f64, String)| {
            ((amount / most * 100.0).ceil() as u32, if amount == 0.0 { "not set".to_owned() } else { text })
        };
        let [(low, guarantee), (high, limit)] = bounds(own).map(scaled);
        AmountRange { label: label.clone(), caption: format!("Guarantee {guarantee}, limit {limit}"), low, high }
    };
    holders.iter().map(range).collect()
}
