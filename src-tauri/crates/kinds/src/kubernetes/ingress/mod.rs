//! Ingresses and their classes.

mod form;
mod rules;

use qd_model::kubernetes::{INGRESS_CLASS, Ingress, IngressBackend, IngressClass, SERVICE};
use qd_model::{Cell, Column, Entry, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::rules::Field;
use crate::kubernetes::KubernetesApi;

pub(super) struct IngressKind;

impl Kind for IngressKind {
    type Model = Ingress;
    type Api = KubernetesApi;

    const AREA: Area = Area::Network;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[SERVICE];

    fn columns() -> Vec<Column> {
        vec![Column::text("Class"), Column::wide("Hosts"), Column::text("Address")]
    }

    fn row(Ingress { spec, status, .. }: &Ingress) -> Row {
        Row::new([
            Cell::named(INGRESS_CLASS, "", &spec.ingress_class_name),
            Cell::joined(spec.rules.iter().map(|rule| &rule.host)),
            Cell::joined(status.load_balancer.addresses()),
        ])
    }

    fn detail(Ingress { spec, .. }: &Ingress, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let route = |address: String, IngressBackend { service }: &IngressBackend| {
            let port = Cell::joined([&*service.port.number, &*service.port.name]);
            [Cell::text(address), Cell::named(SERVICE, &entry.meta.namespace, &service.name), port]
        };
        let routes = spec.rules.iter().flat_map(|rule| {
            let host = rule.host.stated().unwrap_or("*");
            rule.http.paths.iter().map(move |path| route(format!("{host}{}", path.path), &path.backend))
        });
        let fallback = spec.default_backend.as_ref().map(|backend| route("Anything else".to_owned(), backend));
        detail.table("Routes", ["Address", "Service", "Port"], routes.chain(fallback));
        super::certificates::section(&spec.tls, &entry.meta.namespace, snapshot, detail);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        Field::check(document, report, |root| {
            rules::check(root);
            rules::advise(root, context);
        });
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }
}

pub(super) struct IngressClassKind;

impl Kind for IngressClassKind {
    type Model = IngressClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Network;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Controller")]
    }

    fn row(class: &IngressClass) -> Row {
        Row::new([Cell::text(&*class.spec.controller)])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, crate::kubernetes::rules::classes::ingress);
    }
}
