//! The configurations of admission webhooks.

use qd_model::kubernetes::{AdmissionWebhook, MutatingWebhooks, ValidatingWebhooks};
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct ValidatingWebhooksKind;

impl Kind for ValidatingWebhooksKind {
    type Model = ValidatingWebhooks;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::number("Webhooks"), Column::wide("Webhook names")]
    }

    fn row(configuration: &ValidatingWebhooks) -> Row {
        row(&configuration.webhooks)
    }
}

pub(super) struct MutatingWebhooksKind;

impl Kind for MutatingWebhooksKind {
    type Model = MutatingWebhooks;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::number("Webhooks"), Column::wide("Webhook names")]
    }

    fn row(configuration: &MutatingWebhooks) -> Row {
        row(&configuration.webhooks)
    }
}

fn row(webhooks: &[AdmissionWebhook]) -> Row {
    Row::new([Cell::count(webhooks), Cell::joined(webhooks.iter().map(|webhook| &webhook.name))])
}
