//! Roles, their bindings, and the service accounts that they are given to.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::kubernetes::{
    CLUSTER_ROLE, CLUSTER_ROLE_BINDING, LocalReference, ObjectMeta, ObjectReference, ROLE, ROLE_BINDING, SECRET,
    SERVICE_ACCOUNT,
};
use crate::{Dependency, Meta, Model, Purpose, ResourceType, Selector, Stated};

const API_VERSION: &str = "rbac.authorization.k8s.io/v1";

/// A Role.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Role {
    pub metadata: ObjectMeta,
    pub rules: Vec<PolicyRule>,
    /// Only a ClusterRole has one.
    pub aggregation_rule: Option<AggregationRule>,
}

/// Picks the ClusterRoles whose rules a controller copies into this one, in place of its own.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AggregationRule {
    pub cluster_role_selectors: Vec<Selector>,
}

/// What the store keeps of a Role or a ClusterRole.
#[derive(Clone, Debug, PartialEq)]
pub struct RoleSummary {
    pub rules: Vec<PolicyRule>,
    pub aggregation_rule: Option<AggregationRule>,
}

/// One thing that a role allows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicyRule {
    pub verbs: Vec<String>,
    pub api_groups: Vec<String>,
    pub resources: Vec<String>,
    pub resource_names: Vec<String>,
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

/// What the store keeps of a RoleBinding or a ClusterRoleBinding.
#[derive(Clone, Debug, PartialEq)]
pub struct BindingSummary {
    /// [`ROLE`] or [`CLUSTER_ROLE`]. `None` where the binding names any other kind, and so grants nothing.
    pub role_kind: Option<&'static str>,
    pub role_name: String,
    /// Those that can match someone.
    pub subjects: Vec<RoleSubject>,
}

impl BindingSummary {
    fn dependencies(&self) -> Vec<Dependency> {
        let on = if self.role_kind == Some(ROLE) { Dependency::on } else { Dependency::on_cluster_wide };
        let role = self.role_kind.and_then(|kind| on(kind, &self.role_name, Purpose::Role));
        // A binding may name an account before it exists, as Kubernetes' own do.
        let accounts = self.subjects.iter().filter_map(|subject| {
            let RoleSubject::ServiceAccount { namespace, name } = subject else { return None };
            Some(Dependency::on(SERVICE_ACCOUNT, name, Purpose::Subject)?.in_namespace(namespace).optional_if(true))
        });
        role.into_iter().chain(accounts).collect()
    }
}

/// Whom a binding gives its role to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum RoleSubject {
    Group { name: String },
    User { name: String },
    ServiceAccount { namespace: String, name: String },
}

impl RoleSubject {
    /// Whoever logs in with this name. A service account does so as `system:serviceaccount:NAMESPACE:NAME`.
    pub fn user(name: &str) -> Self {
        let account = name.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
        match account.filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty() && !name.contains(':')) {
            Some((namespace, name)) => Self::ServiceAccount { namespace: namespace.into(), name: name.into() },
            None => Self::User { name: name.into() },
        }
    }

    /// One of `subjects`, in a binding of `own_namespace`, which is that of a service account that states none.
    fn stated(subject: &ObjectReference, own_namespace: Option<&str>) -> Option<Self> {
        let name = subject.name.stated()?;
        match &*subject.kind {
            "Group" => Some(Self::Group { name: name.into() }),
            "User" => Some(Self::user(name)),
            "ServiceAccount" => {
                let namespace = subject.namespace.stated().or(own_namespace)?;
                Some(Self::ServiceAccount { namespace: namespace.into(), name: name.into() })
            }
            _ => None,
        }
    }
}

impl RoleBinding {
    /// `namespace` is `None` for a ClusterRoleBinding, which cannot refer to a Role.
    fn summary_in(&self, namespace: Option<&str>) -> BindingSummary {
        BindingSummary {
            role_kind: match &*self.role_ref.kind {
                "ClusterRole" => Some(CLUSTER_ROLE),
                "Role" => namespace.map(|_| ROLE),
                _ => None,
            },
            role_name: self.role_ref.name.clone(),
            subjects: self.subjects.iter().filter_map(|subject| RoleSubject::stated(subject, namespace)).collect(),
        }
    }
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
    pub image_pull_secrets: Vec<LocalReference>,
    pub secrets: Vec<LocalReference>,
    pub automount_service_account_token: Option<bool>,
}

impl Model for Role {
    const TYPE: ResourceType = ResourceType::new(ROLE, API_VERSION, "roles", "Roles");
    type Summary = RoleSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> RoleSummary {
        RoleSummary { rules: self.rules, aggregation_rule: None }
    }
}

impl Model for RoleBinding {
    const TYPE: ResourceType = ResourceType::new(ROLE_BINDING, API_VERSION, "rolebindings", "Role bindings");
    type Summary = BindingSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        self.summary_in(Some(self.metadata.namespace_or_default())).dependencies()
    }

    fn summary(self) -> BindingSummary {
        self.summary_in(Some(self.metadata.namespace_or_default()))
    }
}

impl Model for ClusterRole {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_ROLE, API_VERSION, "clusterroles", "Cluster roles").cluster_wide();
    type Summary = RoleSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn summary(self) -> RoleSummary {
        RoleSummary { rules: self.0.rules, aggregation_rule: self.0.aggregation_rule }
    }
}

impl Model for ClusterRoleBinding {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_ROLE_BINDING, API_VERSION, "clusterrolebindings", "Cluster role bindings")
            .cluster_wide();
    type Summary = BindingSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        self.0.summary_in(None).dependencies()
    }

    fn summary(self) -> BindingSummary {
        self.0.summary_in(None)
    }
}

impl Model for ServiceAccount {
    const TYPE: ResourceType =
        ResourceType::new(SERVICE_ACCOUNT, "v1", "serviceaccounts", "Service accounts").short_name("sa");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let pulls =
            self.image_pull_secrets.iter().filter_map(|it| Dependency::on(SECRET, &it.name, Purpose::ImagePull));
        let tokens = self.secrets.iter().filter_map(|it| Dependency::on(SECRET, &it.name, Purpose::Token));
        pulls.chain(tokens.map(|token| token.optional_if(true))).collect()
    }

    fn summary(self) {}
}
