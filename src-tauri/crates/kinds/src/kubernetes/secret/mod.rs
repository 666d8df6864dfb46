//! Secrets.

mod certificate;
mod form;
mod rules;

pub(super) use certificate::certificate_facts;
pub(crate) use certificate::certificate_state;
use qd_model::kubernetes::Secret;
use qd_model::{Cell, Column, Entry, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::rules::Field;
use crate::kubernetes::KubernetesApi;

pub(super) struct SecretKind;

impl Kind for SecretKind {
    type Model = Secret;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![
            Column::wide("Type"),
            Column::wide("Keys"),
            Column::text("Certificate").rare(),
            Column::number("Expires").optional(),
        ]
    }

    fn row(secret: &Secret) -> Row {
        let keys = match secret.key_count {
            Some(1) => Cell::text("1 key"),
            Some(count) => Cell::text(format!("{count} keys")),
            None => Cell::joined(secret.keys().into_iter().flat_map(|keys| keys.0)),
        };
        let [state, ends] = certificate::cells(&secret.certificate(), jiff::Timestamp::now().as_second());
        Row::new([Cell::text(secret.secret_type.stated().unwrap_or("Opaque")), keys, state, ends])
    }

    fn detail(secret: &Secret, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        certificate::section(&secret.certificate(), detail);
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
