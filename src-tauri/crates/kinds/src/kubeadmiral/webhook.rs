//! SchedulerPluginWebhookConfigurations.

use qd_model::kubeadmiral::SchedulerWebhook;
use qd_spec::{Area, Kind};
use serde_json::{Value, json};

use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct SchedulerWebhookKind;

impl Kind for SchedulerWebhookKind {
    type Model = SchedulerWebhook;
    type Api = KubernetesApi;
    const AREA: Area = Area::Other;

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", json!({"spec": crd::any_object()})))
    }
}
