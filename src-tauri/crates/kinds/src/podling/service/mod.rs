//! Services.

mod form;
mod rules;

use std::collections::HashMap;
use std::sync::Arc;

use qd_model::podling::request::{Update, UpdateService};
use qd_model::podling::{ENDPOINTS, Endpoints, POD, SERVICE, Service};
use qd_model::{Cell, Column, Entry, Health, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::schema::crd::schema;
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::cells::pairs;
use super::endpoints::readiness;
use super::forms;
use super::plan::refuse_fixed_fields;

const ENDPOINTS_COLUMN: usize = 0;

pub(super) struct ServiceKind;

impl Kind for ServiceKind {
    type Model = Service;
    type Api = ();
    const AREA: Area = Area::Network;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[SERVICE, ENDPOINTS, POD];
    const ROW_READS: &[&str] = &[ENDPOINTS];
    const DELETION: Deletion =
        Deletion::losing("Its cluster IP, if it has one, does not come back: the master gives it a new one.");

    fn columns() -> Vec<Column> {
        let shown = [
            Column::text("Endpoints"),
            Column::text("Type"),
            Column::text("Cluster IP"),
            Column::text("Ports"),
            Column::wide("Selector"),
        ];
        shown.into_iter().chain([Column::wide("ID").optional()]).collect()
    }

    fn row(service: &Service) -> Row {
        let ports = service.ports.iter().map(|port| format!("{} → {}/{}", port.port, port.target_port, port.protocol));
        Row::new([
            Cell::Empty,
            Cell::text(&*service.r#type),
            Cell::text(&*service.cluster_ip),
            Cell::joined(ports),
            Cell::joined(pairs(&service.selector)),
            Cell::text(&*service.service_id),
        ])
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        let endpoints = snapshot.seen_summaries::<Endpoints>().map(|(entry, it)| (&entry.key, it));
        let endpoints = endpoints.collect::<HashMap<_, _>>().last_whole().ok()?;
        let row = |entry: &Arc<Entry>| {
            let mut cells = entry.row.cells.clone();
            cells[ENDPOINTS_COLUMN] = endpoints.get(&entry.key).copied().map_or(Cell::Empty, readiness);
            Row::new(cells)
        };
        Some(entries.iter().map(row).collect())
    }

    fn detail(service: &Service, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let own = snapshot.seen_summaries::<Endpoints>().filter(|(endpoints, _)| endpoints.key == entry.key);
        let addresses = own.flat_map(|(_, endpoints)| endpoints.addresses()).map(|(address, ready)| {
            let pod = snapshot.seen(POD).find(|pod| *pod.key == address.pod_id).unwrap_or_default();
            [
                pod.map_or(Cell::text(&*address.pod_id), |pod| Cell::link(&*pod.meta.name, POD, pod.key.clone())),
                Cell::text(&*address.ip),
                if ready { Cell::status(Health::Healthy, "Ready") } else { Cell::status(Health::Warning, "Not ready") },
            ]
        });
        let ports = service.ports.iter().map(|port| {
            [
                Cell::text(&*port.name),
                Cell::Number(port.port),
                Cell::Number(port.target_port),
                Cell::text(&*port.protocol),
            ]
        });
        if service.selector.is_empty() {
            let text = "With no selector, the endpoints stay as they last were, deleted pods included.";
            detail.notice(Health::Warning, text);
        }
        detail
            .summary([("Affinity", Cell::text(&*service.session_affinity))])
            .table("Ports", ["Name", "Port", "Target", "Protocol"], ports)
            .related("Endpoints", ["Pod", "IP", "Status"], addresses);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context, report);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::blank(namespace, "ports:\n  - port: 80\n"))
    }

    fn schema() -> Option<Value> {
        Some(schema::<Service>())
    }

    fn plan(write: &Write<Service>, plan: &mut Plan) {
        refuse_fixed_fields(write, UpdateService::can_change, plan);
    }
}
