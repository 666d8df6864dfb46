//! Namespaces.

mod form;
mod rules;

use qd_model::kubernetes::Namespace;
use qd_model::{Cell, Column, Health, Report, Row, Stated};
use qd_spec::form::Form;
use qd_spec::{Area, Cascade, CheckedBy, Deletion, Kind, NameSyntax, RuleContext};
use serde_json::Value;

use super::rules::Field;
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::saved_or;

pub(super) struct NamespaceKind;

impl Kind for NamespaceKind {
    type Model = Namespace;
    type Api = KubernetesApi;

    const AREA: Area = Area::Cluster;
    const NAME_SYNTAX: NameSyntax = NameSyntax::Label;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const DELETION: Deletion =
        Deletion::erasing("Everything in the namespace goes with it, and Undo brings back only the empty namespace.");

    fn columns() -> Vec<Column> {
        vec![Column::text("Status"), Column::text("Pod security")]
    }

    fn row(Namespace { metadata, status }: &Namespace) -> Row {
        let phase = status.phase.stated().unwrap_or("Active");
        let health = if phase == "Active" { Health::Healthy } else { Health::Working };
        let security = metadata.labels.get("pod-security.kubernetes.io/enforce").unwrap_or_default();
        Row::new([saved_or(metadata.is_saved_only(status), health, phase), Cell::text(security)])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, rules::check);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }

    fn cascade(_: Namespace) -> Cascade {
        Cascade::NamespaceContents
    }
}
