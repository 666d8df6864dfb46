//! The cluster.yaml, from which KubeFATE installs one party or exchange.

use std::collections::BTreeMap;

use qd_manifest::FieldPath;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::lenient::{items, or_default};
use super::{CLUSTER, Modules, Peering, Toggle, passwords};
use crate::kubernetes::LocalReference;
use crate::{Meta, Model, Pairs, ResourceType, Scalar, Time};

/// What identifies a party, connects it to others and shapes its pods. It holds no password, so the store keeps it whole.
///
/// The charts take numbers with or without quotes, and rules quote wrong values, so scalars are kept as text.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cluster {
    pub name: Scalar,
    pub namespace: Scalar,
    pub chart_name: Scalar,
    pub chart_version: Scalar,
    pub party_id: Scalar,
    /// The engine of charts before 1.9. The five keys after it replace it.
    pub backend: Option<Scalar>,
    pub computing: Option<Scalar>,
    pub federation: Option<Scalar>,
    pub storage: Option<Scalar>,
    pub algorithm: Option<Scalar>,
    pub device: Option<Scalar>,
    /// The modules to install.
    #[serde(deserialize_with = "or_default")]
    pub modules: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub persistence: bool,
    pub external_mysql_ip: Scalar,
    /// Chooses another release of FATE than the chart's own, in charts before 1.9.
    pub image_tag: Scalar,
    #[serde(deserialize_with = "items")]
    pub image_pull_secrets: Vec<LocalReference>,
    #[serde(deserialize_with = "or_default")]
    pub istio: Toggle,
    /// By module.
    #[serde(deserialize_with = "or_default")]
    pub ingress: BTreeMap<String, ModuleIngress>,
    /// Host names by module, in charts before 1.6.1.
    #[serde(deserialize_with = "or_default")]
    pub host: BTreeMap<String, String>,
    #[serde(rename = "quarterdeck", deserialize_with = "or_default")]
    pub peering: Peering,
    #[serde(deserialize_with = "or_default")]
    pub status: ClusterStatus,
    #[serde(flatten)]
    pub settings: Modules,
}

/// The Ingress of a module's web page.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ModuleIngress {
    pub hosts: Vec<IngressHost>,
    pub tls: Vec<IgnoredAny>,
}

/// One host of a module's Ingress.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct IngressHost {
    pub name: String,
    pub path: String,
}

/// What KubeFATE says of a cluster. Its connection adds this to the cluster.yaml; a file has none.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ClusterStatus {
    pub uuid: String,
    pub status: String,
    pub revision: Option<i64>,
    pub created: Time,
    pub workloads: WorkloadStates,
}

/// The state of each part of an installed cluster, by name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadStates {
    pub containers: Pairs,
    pub deployments: Pairs,
    pub stateful_sets: Pairs,
}

impl Model for Cluster {
    const TYPE: ResourceType = ResourceType::new(CLUSTER, "", "parties", "Parties");
    type Summary = Self;

    fn meta(&self) -> Meta {
        Meta {
            name: (*self.name).into(),
            namespace: (*self.namespace).into(),
            uid: self.status.uuid.as_str().into(),
            created: self.status.created.0,
            ..Meta::default()
        }
    }

    fn summary(self) -> Self {
        self
    }

    fn secret_fields(document: &Value) -> Vec<FieldPath> {
        passwords(document)
    }
}
