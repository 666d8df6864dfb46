//! FederatedTypeConfig: which kinds KubeAdmiral federates, and where each keeps its replica count.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{API_VERSION, TYPE_CONFIG};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType};

/// A FederatedTypeConfig.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FederatedTypeConfig {
    pub metadata: ObjectMeta,
    pub spec: TypeConfigSpec,
}

impl Model for FederatedTypeConfig {
    const TYPE: ResourceType =
        ResourceType::new(TYPE_CONFIG, API_VERSION, "federatedtypeconfigs", "Federated type configs")
            .cluster_wide()
            .short_name("ftc");
    type Summary = TypeConfig;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self::Summary {
        let Self { metadata, spec } = self;
        TypeConfig {
            name: metadata.name,
            type_id: spec.source_type.id(),
            namespaced: spec.source_type.scope != "Cluster",
            replica_path: spec.path_definition.replicas_spec,
        }
    }
}

/// A kind, with its API group and version.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct SourceType {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural_name: String,
    pub scope: String,
}

impl SourceType {
    /// The kind and its API version as one text: `Deployment apps/v1`.
    pub fn id(&self) -> String {
        let slash = if self.group.is_empty() { "" } else { "/" };
        type_id(&format!("{}{slash}{}", self.group, self.version), &self.kind)
    }
}

/// A group, version and kind as one text: `Deployment apps/v1`.
pub(super) fn type_id(api_version: &str, kind: &str) -> String {
    format!("{kind} {api_version}")
}

/// The kind to federate, and where its fields are.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["sourceType"], "x-kubernetes-preserve-unknown-fields" = true))]
pub struct TypeConfigSpec {
    pub source_type: SourceType,
    pub path_definition: PathDefinition,
}

/// Where the kind keeps the fields that KubeAdmiral reads.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct PathDefinition {
    /// Where the kind keeps its replica count. Without it, replicas are never divided.
    pub replicas_spec: String,
}

/// How one kind is federated.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeConfig {
    pub name: String,
    pub type_id: String,
    pub namespaced: bool,
    /// Dotted; empty where the kind's replicas cannot be divided.
    pub replica_path: String,
}

impl TypeConfig {
    /// The kinds that a new KubeAdmiral installation federates.
    pub fn defaults() -> &'static [Self] {
        const RBAC: &str = "rbac.authorization.k8s.io/v1";
        const NAMESPACED: &[(&str, &[&str])] = &[
            ("v1", &["ConfigMap", "Secret", "Service", "ServiceAccount"]),
            ("v1", &["PersistentVolumeClaim", "LimitRange", "ResourceQuota"]),
            ("apps/v1", &["Deployment", "StatefulSet", "DaemonSet"]),
            ("batch/v1", &["Job", "CronJob"]),
            ("autoscaling/v2", &["HorizontalPodAutoscaler"]),
            ("networking.k8s.io/v1", &["Ingress"]),
            ("discovery.k8s.io/v1", &["EndpointSlice"]),
            ("multicluster.x-k8s.io/v1alpha1", &["ServiceImport", "ServiceExport"]),
            (RBAC, &["Role", "RoleBinding"]),
        ];
        const CLUSTER_WIDE: &[(&str, &[&str])] = &[
            ("v1", &["Namespace", "PersistentVolume"]),
            ("storage.k8s.io/v1", &["StorageClass"]),
            ("apiextensions.k8s.io/v1", &["CustomResourceDefinition"]),
            (RBAC, &["ClusterRole", "ClusterRoleBinding"]),
        ];
        static ALL: LazyLock<Vec<TypeConfig>> = LazyLock::new(|| {
            let mut all = Vec::new();
            for (table, namespaced) in [(NAMESPACED, true), (CLUSTER_WIDE, false)] {
                for (api_version, kinds) in table {
                    all.extend(kinds.iter().map(|kind| TypeConfig::stock(api_version, kind, namespaced)));
                }
            }
            all
        });
        &ALL
    }

    /// Where a copy's replica count is, whether or not it can be divided.
    pub fn count_path(&self) -> &str {
        if self.replica_path.is_empty() { "spec.replicas" } else { &self.replica_path }
    }

    fn stock(api_version: &str, kind: &str, namespaced: bool) -> Self {
        let plural = kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" };
        Self {
            name: api_version.split_once('/').map_or(plural.clone(), |(group, _)| format!("{plural}.{group}")),
            type_id: type_id(api_version, kind),
            namespaced,
            replica_path: if kind == "Deployment" { "spec.replicas" } else { "" }.to_owned(),
        }
    }
}
