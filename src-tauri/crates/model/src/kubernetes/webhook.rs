//! The configurations of admission webhooks.

use serde::Deserialize;

use crate::kubernetes::{MUTATING_WEBHOOKS, ObjectMeta, VALIDATING_WEBHOOKS};
use crate::{Meta, Model, ResourceType};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";

/// A ValidatingWebhookConfiguration.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ValidatingWebhooks {
    pub metadata: ObjectMeta,
    pub webhooks: Vec<AdmissionWebhook>,
}

/// A MutatingWebhookConfiguration.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MutatingWebhooks {
    pub metadata: ObjectMeta,
    pub webhooks: Vec<AdmissionWebhook>,
}

/// One webhook of a configuration.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionWebhook {
    pub name: String,
}

impl Model for ValidatingWebhooks {
    const TYPE: ResourceType =
        ResourceType::new(VALIDATING_WEBHOOKS, API_VERSION, "validatingwebhookconfigurations", "Validating webhooks")
            .cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for MutatingWebhooks {
    const TYPE: ResourceType =
        ResourceType::new(MUTATING_WEBHOOKS, API_VERSION, "mutatingwebhookconfigurations", "Mutating webhooks")
            .cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
