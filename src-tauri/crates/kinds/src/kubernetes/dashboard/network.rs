//! Services, ingresses and network policies.

use serde_json::Value;

use super::common::{each, pairs};
use super::pod_table;
use crate::detail::Detail;
use crate::kubernetes::placement::ServiceSummary;
use crate::kubernetes::{INGRESS, INGRESS_CLASS, NETWORK_POLICY, POD, SERVICE};
use crate::registry::KindDef;
use crate::{Action, Cell, Column, Entry, Health, Json, Labels, Row, Selector, Snapshot};

pub(super) fn attach(kind: &mut KindDef) {
    match &*kind.info.id {
        SERVICE => {
            kind.columns = vec![
                Column::text("Type"),
                Column::text("Cluster IP"),
                Column::text("External address"),
                Column::text("Ports"),
                Column::wide("Selector").optional(),
            ];
            kind.row = service_row;
            kind.actions = |_| &[Action::Logs, Action::ForwardPort, Action::PublishWithIngress];
            kind.also_reads(&[POD]);
            kind.detail = service_detail;
        }
        INGRESS => {
            kind.columns = vec![Column::text("Class"), Column::wide("Hosts"), Column::text("Address")];
            kind.row = |ingress| {
                let class = Cell::named(INGRESS_CLASS, "", ingress.text("spec.ingressClassName"));
                Row::new([class, each(ingress.list("spec.rules"), "host"), Cell::joined(balancer_addresses(ingress))])
            };
            kind.detail = ingress_detail;
        }
        INGRESS_CLASS => {
            kind.columns = vec![Column::wide("Controller")];
            kind.row = |class| Row::new([Cell::text(class.text("spec.controller"))]);
        }
        NETWORK_POLICY => {
            kind.columns = vec![Column::wide("Pods"), Column::text("Restricts")];
            kind.row = |policy| {
                let pods = Selector::from_json(policy.at("spec.podSelector")).filter(|selector| !selector.is_empty());
                let pods = Cell::text(pods.map_or("All in the namespace".to_owned(), |selector| selector.to_string()));
                Row::new([pods, Cell::joined(policy.texts("spec.policyTypes"))])
            };
        }
        _ => {}
    }
}

fn balancer_addresses(object: &Value) -> impl Iterator<Item = &str> {
    object
        .list("status.loadBalancer.ingress")
        .iter()
        .filter_map(|point| point.stated("ip").or(point.stated("hostname")))
}

fn service_row(service: &Value) -> Row {
    let port = |port: &Value| {
        let node_port = port.int("nodePort").map(|number| format!(":{number}")).unwrap_or_default();
        format!("{}{node_port}/{}", port.shown("port"), port.stated("protocol").unwrap_or("TCP"))
    };
    let external =
        balancer_addresses(service).chain(service.texts("spec.externalIPs")).chain(service.stated("spec.externalName"));
    Row::new([
        Cell::text(service.stated("spec.type").unwrap_or("ClusterIP")),
        Cell::text(service.text("spec.clusterIP")),
        Cell::joined(external),
        Cell::joined(service.list("spec.ports").iter().map(port)),
        Cell::joined(pairs(service.at("spec.selector"))),
    ])
}

fn service_detail(service: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let port = |port: &Value| ["name", "port", "targetPort", "nodePort"].map(|field| Cell::text(port.shown(field)));
    detail.table("Ports", ["Name", "Port", "Target", "Node port"], service.list("spec.ports").iter().map(port));
    let selector = Selector::from_map(service.at("spec.selector"));
    let selected = |pod: &Entry| pod.meta.namespace == entry.meta.namespace && selector.matches(&pod.meta.labels);
    if selector.is_empty() {
        return;
    }
    let is_served = service.has("metadata.uid") && snapshot.is_complete(POD);
    if is_served && !snapshot.entries(POD).iter().any(|pod| selected(pod)) {
        detail.notice(
            Health::Warning,
            format!("No pod has the labels {selector}, so this service has nowhere to send traffic."),
        );
    }
    pod_table(detail, snapshot, selected);
}

pub(super) fn services_selecting(detail: &mut Detail, snapshot: &Snapshot, namespace: &str, labels: &Labels) {
    let services = snapshot.summaries::<ServiceSummary>(SERVICE).filter(|(entry, service)| {
        *entry.meta.namespace == *namespace
            && service.selector.as_ref().is_some_and(|selector| selector.matches(labels))
    });
    let row = |entry: &Entry| {
        [
            Cell::link(&*entry.meta.name, SERVICE, entry.key.clone()),
            entry.row.cells[0].clone(),
            entry.row.cells[3].clone(),
        ]
    };
    detail.table("Services", ["Name", "Type", "Ports"], services.map(|(entry, _)| row(entry)));
}

fn ingress_detail(ingress: &Value, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
    let route = |host: &str, path: &str, backend: &Value| {
        let port = Cell::joined([backend.shown("service.port.number"), backend.shown("service.port.name")]);
        [
            Cell::text(format!("{host}{path}")),
            Cell::named(SERVICE, &entry.meta.namespace, backend.text("service.name")),
            port,
        ]
    };
    let routes = ingress.list("spec.rules").iter().flat_map(|rule| {
        rule.list("http.paths")
            .iter()
            .map(|path| route(rule.stated("host").unwrap_or("*"), path.text("path"), path.at("backend")))
    });
    let fallback =
        ingress.has("spec.defaultBackend").then(|| route("Anything else", "", ingress.at("spec.defaultBackend")));
    detail.table("Routes", ["Address", "Service", "Port"], routes.chain(fallback));
}
