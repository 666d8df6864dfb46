//! Leases.

use qd_model::kubernetes::Lease;
use qd_model::{Cell, Column, Report, Row};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, lease};

pub(super) struct LeaseKind;

impl Kind for LeaseKind {
    type Model = Lease;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Holder")]
    }

    fn row(lease: &Lease) -> Row {
        Row::new([Cell::text(&*lease.spec.holder_identity)])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, lease::check);
    }
}
