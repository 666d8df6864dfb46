//! Ingresses and their classes.

mod form;
mod routes;
mod rules;

use qd_model::kubernetes::{INGRESS_CLASS, Ingress, IngressClass, SERVICE};
use qd_model::{Cell, Column, Entry, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::rules::Field;
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::{reference_text, yes_or_no};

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
        routes::section(spec, entry, snapshot, detail);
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

    fn detail(IngressClass { metadata, spec }: &IngressClass, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        let is_default = metadata.annotations.get("ingressclass.kubernetes.io/is-default-class") == Some("true");
        detail.summary([("Default", yes_or_no(is_default)), ("Parameters", reference_text(&spec.parameters))]);
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, crate::kubernetes::rules::classes::ingress);
    }
}
