//! SchedulerPluginWebhookConfiguration: a scheduler plugin that runs as a service.

use qd_manifest::FieldPath;
use serde::Deserialize;
use serde_json::Value;

use super::{API_VERSION, WEBHOOK};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType};

/// A SchedulerPluginWebhookConfiguration. Previews need only its name.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SchedulerWebhook {
    pub metadata: ObjectMeta,
}

impl Model for SchedulerWebhook {
    const TYPE: ResourceType =
        ResourceType::new(WEBHOOK, API_VERSION, "schedulerpluginwebhookconfigurations", "Scheduler webhooks")
            .cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}

    fn secret_fields(_: &Value) -> Vec<FieldPath> {
        vec![FieldPath::of("spec.tlsConfig.keyData")]
    }
}
