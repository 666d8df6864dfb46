//! fate-operator's Kubefate: one KubeFATE service with its database.

use qd_manifest::FieldPath;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::operator::{EnvVar, VolumeSource};
use super::{API_VERSION, KUBEFATE, passwords};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType};

/// A Kubefate.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Kubefate {
    pub metadata: ObjectMeta,
    pub spec: KubefateSpec,
    pub status: KubefateStatus,
}

/// How the service is run and reached.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct KubefateSpec {
    pub config: Vec<EnvVar>,
    pub image: String,
    pub ingress_domain: String,
    pub service_account_name: String,
    /// The database's volume. It is kept as written, since an install copies it into a pod for current Kubernetes.
    #[schemars(with = "VolumeSource")]
    pub volume_source: Map<String, Value>,
}

/// The operator's word for the service, and the names of the objects that it made.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KubefateStatus {
    pub status: String,
    pub namespace: String,
    pub kubefate_deploy: String,
    pub kubefate_service: String,
    pub mariadb_deploy: String,
    pub mariadb_service: String,
    pub ingress: String,
}

/// What the store keeps of a Kubefate.
#[derive(Debug)]
pub struct KubefateSummary {
    pub is_running: bool,
}

impl Model for Kubefate {
    const TYPE: ResourceType = ResourceType::new(KUBEFATE, API_VERSION, "kubefates", "Kubefates");
    type Summary = KubefateSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> KubefateSummary {
        KubefateSummary { is_running: self.status.status == "Running" }
    }

    fn secret_fields(document: &Value) -> Vec<FieldPath> {
        passwords(document)
    }
}
