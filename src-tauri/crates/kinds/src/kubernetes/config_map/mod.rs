//! ConfigMaps.

mod form;
mod rules;

use qd_model::kubernetes::{ConfigMap, ROOT_CERTIFICATE};
use qd_model::{Cell, Column, Entry, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::rules::Field;
use crate::kubernetes::KubernetesApi;

pub(super) struct ConfigMapKind;

impl Kind for ConfigMapKind {
    type Model = ConfigMap;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const IN_EVERY_NAMESPACE: Option<&str> = Some(ROOT_CERTIFICATE);
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Keys")]
    }

    fn row(map: &ConfigMap) -> Row {
        Row::new([Cell::joined(map.keys().0)])
    }

    fn detail(map: &ConfigMap, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        for (key, value) in map.data.iter() {
            detail.code(key, &**value);
        }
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
}
