//! The configurations of admission webhooks.

use qd_model::kubernetes::{AdmissionWebhook, MutatingWebhooks, ValidatingWebhooks};
use qd_model::{Cell, Column, Report, Row};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, webhooks};

pub(super) struct ValidatingWebhooksKind;

impl Kind for ValidatingWebhooksKind {
    type Model = ValidatingWebhooks;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::number("Webhooks"), Column::wide("Webhook names")]
    }

    fn row(configuration: &ValidatingWebhooks) -> Row {
        row(&configuration.webhooks)
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, webhooks::configuration);
    }
}

pub(super) struct MutatingWebhooksKind;

impl Kind for MutatingWebhooksKind {
    type Model = MutatingWebhooks;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::number("Webhooks"), Column::wide("Webhook names")]
    }

    fn row(configuration: &MutatingWebhooks) -> Row {
        row(&configuration.webhooks)
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, webhooks::configuration);
    }
}

fn row(webhooks: &[AdmissionWebhook]) -> Row {
    Row::new([Cell::count(webhooks), Cell::joined(webhooks.iter().map(|webhook| &webhook.name))])
}
