//! Endpoints and EndpointSlices.

use qd_model::kubernetes::{EndpointPort, EndpointSlice, EndpointSubset, Endpoints};
use qd_model::{Cell, Column, Report, Row};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, endpoints};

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

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, endpoints::endpoints);
    }
}

/// Each address with each port, or alone where there is no port.
fn sockets(subset: &EndpointSubset) -> impl Iterator<Item = String> {
    let ports = subset.ports.iter().map(|port| port.port).chain(subset.ports.is_empty().then_some(None));
    ports.flat_map(move |port| {
        subset.addresses.iter().map(move |address| match (&address.ip, port) {
            (ip, None) => ip.clone(),
            (ip, Some(port)) if ip.contains(':') => format!("[{ip}]:{port}"),
            (ip, Some(port)) => format!("{ip}:{port}"),
        })
    })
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

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, endpoints::slice);
    }
}

/// The first three of `count` items, and how many follow, as kubectl writes them.
fn first_few(items: impl Iterator<Item = String>, count: usize) -> Cell {
    const SHOWN: usize = 3;
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(",");
    Cell::text(if count > SHOWN { format!("{shown} + {} more...", count - SHOWN) } else { shown })
}
