//! Roles, their bindings, and the service accounts that they are given to.

use serde::Deserialize;

use crate::kubernetes::{
    CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ObjectMeta, ObjectReference, ROLE, ROLE_BINDING, SERVICE_ACCOUNT,
};
use crate::{Meta, Model, ResourceType};

const API_VERSION: &str = "rbac.authorization.k8s.io/v1";

/// A Role.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Role {
    pub metadata: ObjectMeta,
    pub rules: Vec<PolicyRule>,
}

/// One thing that a role allows.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicyRule {
    pub verbs: Vec<String>,
    pub api_groups: Vec<String>,
    pub resources: Vec<String>,
    #[serde(rename = "nonResourceURLs")]
    pub non_resource_urls: Vec<String>,
}

/// A RoleBinding.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RoleBinding {
    pub metadata: ObjectMeta,
    pub role_ref: ObjectReference,
    pub subjects: Vec<ObjectReference>,
}

/// A ClusterRole.
#[derive(Debug, Default, Deserialize)]
pub struct ClusterRole(pub Role);

/// A ClusterRoleBinding.
#[derive(Debug, Default, Deserialize)]
pub struct ClusterRoleBinding(pub RoleBinding);

/// A ServiceAccount.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceAccount {
    pub metadata: ObjectMeta,
}

impl Model for Role {
    const TYPE: ResourceType = ResourceType::new(ROLE, API_VERSION, "roles", "Roles");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for RoleBinding {
    const TYPE: ResourceType = ResourceType::new(ROLE_BINDING, API_VERSION, "rolebindings", "Role bindings");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for ClusterRole {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_ROLE, API_VERSION, "clusterroles", "Cluster roles").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn summary(self) {}
}

impl Model for ClusterRoleBinding {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_ROLE_BINDING, API_VERSION, "clusterrolebindings", "Cluster role bindings")
            .cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn summary(self) {}
}

impl Model for ServiceAccount {
    const TYPE: ResourceType =
        ResourceType::new(SERVICE_ACCOUNT, "v1", "serviceaccounts", "Service accounts").short_name("sa");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
