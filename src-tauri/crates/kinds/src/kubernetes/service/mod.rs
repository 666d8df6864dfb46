//! Services.

mod form;
mod rules;

use qd_model::kubernetes::{
    CRON_JOB, DAEMON_SET, DEPLOYMENT, ENDPOINT_SLICE, JOB, POD, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET,
    Service, ServicePort,
};
use qd_model::{Action, Cell, Column, Entry, Health, IntOrString, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Deletion, Kind, NameSyntax, RuleContext};
use serde_json::Value;

use super::rules::Field;
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::pod_table;
use crate::kubernetes::endpoints::service_endpoints;

pub(super) struct ServiceKind;

impl Kind for ServiceKind {
    type Model = Service;
    type Api = KubernetesApi;

    const AREA: Area = Area::Network;
    const NAME_SYNTAX: NameSyntax = NameSyntax::Rfc1035Label;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[
        POD,
        DEPLOYMENT,
        STATEFUL_SET,
        DAEMON_SET,
        REPLICA_SET,
        REPLICATION_CONTROLLER,
        JOB,
        CRON_JOB,
        ENDPOINT_SLICE,
    ];
    const DELETION: Deletion = Deletion::losing("Its cluster IP and any load balancer address do not come back.");

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Type"),
            Column::text("Cluster IP"),
            Column::text("External address"),
            Column::text("Ports"),
            Column::wide("Selector").optional(),
        ]
    }

    fn row(Service { spec, status, .. }: &Service) -> Row {
        let port = |port: &ServicePort| {
            let node_port = port.node_port.map(|number| format!(":{number}")).unwrap_or_default();
            format!("{}{node_port}/{}", Cell::number(port.port).as_text(), port.protocol.stated().unwrap_or("TCP"))
        };
        let stated = spec.external_ips.iter().chain([&spec.external_name]).map(String::as_str);
        Row::new([
            Cell::text(spec.service_type.stated().unwrap_or("ClusterIP")),
            Cell::text(&*spec.cluster_ip),
            Cell::joined(status.load_balancer.addresses().chain(stated)),
            Cell::joined(spec.ports.iter().map(port)),
            Cell::joined(spec.selector.assignments()),
        ])
    }

    fn actions(_: &Service) -> &'static [Action] {
        &[Action::Logs, Action::ForwardPort, Action::PublishWithIngress]
    }

    fn detail(Service { metadata, spec, .. }: &Service, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let port = |port: &ServicePort| {
            let target = match &port.target_port {
                Some(IntOrString::Int(number)) => Cell::Number(*number),
                Some(IntOrString::String(name)) => Cell::text(&**name),
                None => Cell::Empty,
            };
            let protocol = Cell::joined([port.protocol.stated().unwrap_or("TCP"), &port.app_protocol]);
            [Cell::text(&*port.name), Cell::number(port.port), protocol, target, Cell::number(port.node_port)]
        };
        detail.table("Ports", ["Name", "Port", "Protocol", "Target", "Node port"], spec.ports.iter().map(port));
        service_endpoints(&spec.ports, entry, snapshot, detail);
        let traffic = [
            ("Cluster IPs", if spec.cluster_ips.len() > 1 { Cell::joined(&spec.cluster_ips) } else { Cell::Empty }),
            ("IP families", Cell::joined(&spec.ip_families)),
            ("IP family policy", Cell::text(&*spec.ip_family_policy)),
            ("Session affinity", Cell::text(&*spec.session_affinity)),
            ("Internal policy", Cell::text(&*spec.internal_traffic_policy)),
            ("External policy", Cell::text(&*spec.external_traffic_policy)),
            ("Distribution", Cell::text(&*spec.traffic_distribution)),
        ];
        let load_balancer = [
            ("Class", Cell::text(&*spec.load_balancer_class)),
            ("Requested IP", Cell::text(&*spec.load_balancer_ip)),
            ("Source ranges", Cell::joined(&spec.load_balancer_source_ranges)),
            ("Health check port", Cell::number(spec.health_check_node_port)),
        ];
        detail.facts("Traffic", traffic).facts("Load balancer", load_balancer);
        let Some(selector) = spec.pod_selector() else { return };
        let pods = snapshot.seen_covering(POD, &entry.meta.namespace).matching(&entry.meta.namespace, &selector);
        let is_served = !metadata.uid.is_empty() && snapshot.serves(POD);
        if is_served && pods.clone().any(|_| true) == Ok(false) {
            detail.notice(
                Health::Warning,
                format!("No pod has the labels {selector}, so this service has nowhere to send traffic."),
            );
        }
        pod_table(detail, pods);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        let stored = context.previous.filter(|_| context.previous_is_live);
        let updated = stored.map(|stored| rules::as_updated(document, stored));
        Field::check(updated.as_ref().unwrap_or(document), report, |root| {
            rules::check(root);
            rules::advise(root, context);
        });
    }

    fn form(document: &Value) -> Option<Form> {
        Some(form::form(document))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }
}
