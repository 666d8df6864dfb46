//! Endpoints.

use qd_model::podling::Endpoints;
use qd_model::{Cell, Column, Health, Row};
use qd_spec::{Area, Kind};

use super::cells::time;

pub(super) struct EndpointsKind;

impl Kind for EndpointsKind {
    type Model = Endpoints;
    type Api = ();
    const AREA: Area = Area::Network;

    fn columns() -> Vec<Column> {
        vec![Column::text("Status"), Column::wide("Addresses"), Column::text("Ports"), Column::number("Computed")]
    }

    fn row(endpoints: &Endpoints) -> Row {
        let ports = endpoints.subsets.iter().flat_map(|subset| &subset.ports).map(|port| port.port.to_string());
        let addresses = endpoints.addresses().map(|(address, _)| &address.ip);
        Row::new([readiness(endpoints), Cell::joined(addresses), Cell::joined(ports), time(&endpoints.updated_at)])
    }
}

/// How many of the addresses are ready.
pub(super) fn readiness(endpoints: &Endpoints) -> Cell {
    match (endpoints.addresses().filter(|(_, ready)| *ready).count(), endpoints.addresses().count()) {
        (_, 0) => Cell::status(Health::Warning, "None"),
        (ready, all) => {
            Cell::status(if ready == all { Health::Healthy } else { Health::Warning }, format!("{ready}/{all} ready"))
        }
    }
}
