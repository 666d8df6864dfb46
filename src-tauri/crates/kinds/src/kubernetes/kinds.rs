//! The ids of the built-in kinds that our code names, and their place in the navigation.

use crate::registry::{Area, KindDef};

pub const NODE: &str = "Node";
pub const NAMESPACE: &str = "Namespace";
pub const EVENT: &str = "Event";
pub const POD: &str = "Pod";
pub const DEPLOYMENT: &str = "Deployment.apps";
pub const STATEFUL_SET: &str = "StatefulSet.apps";
pub const DAEMON_SET: &str = "DaemonSet.apps";
pub const REPLICA_SET: &str = "ReplicaSet.apps";
pub const JOB: &str = "Job.batch";
pub const CRON_JOB: &str = "CronJob.batch";
pub const SERVICE: &str = "Service";
pub const INGRESS: &str = "Ingress.networking.k8s.io";
pub const INGRESS_CLASS: &str = "IngressClass.networking.k8s.io";
pub const NETWORK_POLICY: &str = "NetworkPolicy.networking.k8s.io";
pub const CONFIG_MAP: &str = "ConfigMap";
pub const SECRET: &str = "Secret";
pub const AUTOSCALER: &str = "HorizontalPodAutoscaler.autoscaling";
pub const DISRUPTION_BUDGET: &str = "PodDisruptionBudget.policy";
pub const RESOURCE_QUOTA: &str = "ResourceQuota";
pub const LIMIT_RANGE: &str = "LimitRange";
pub const PRIORITY_CLASS: &str = "PriorityClass.scheduling.k8s.io";
pub const RUNTIME_CLASS: &str = "RuntimeClass.node.k8s.io";
pub const CLAIM: &str = "PersistentVolumeClaim";
pub const VOLUME: &str = "PersistentVolume";
pub const STORAGE_CLASS: &str = "StorageClass.storage.k8s.io";
pub const CSI_NODE: &str = "CSINode.storage.k8s.io";
pub const SERVICE_ACCOUNT: &str = "ServiceAccount";
pub const ROLE: &str = "Role.rbac.authorization.k8s.io";
pub const ROLE_BINDING: &str = "RoleBinding.rbac.authorization.k8s.io";
pub const CLUSTER_ROLE: &str = "ClusterRole.rbac.authorization.k8s.io";
pub const CLUSTER_ROLE_BINDING: &str = "ClusterRoleBinding.rbac.authorization.k8s.io";
pub const CRD: &str = "CustomResourceDefinition.apiextensions.k8s.io";

/// Each aspect of a kind (its dashboard, rules, form) is attached by the module that owns that aspect.
pub(crate) fn kinds() -> Vec<KindDef> {
    let mut kinds = bare_kinds();
    for kind in &mut kinds {
        super::dashboard::attach(kind);
        super::consequences::attach(kind);
        super::forms::attach(kind);
        super::placement::attach(kind);
        super::usage::attach(kind);
        super::rules::attach(kind);
    }
    kinds.extend(super::usage::kinds());
    kinds
}

fn bare_kinds() -> Vec<KindDef> {
    const RBAC: &str = "rbac.authorization.k8s.io/v1";
    vec![
        KindDef::new(NODE, "v1", "nodes", "Nodes", Area::Cluster).cluster_wide().short_name("no"),
        KindDef::new(NAMESPACE, "v1", "namespaces", "Namespaces", Area::Cluster).cluster_wide().short_name("ns"),
        KindDef::new(EVENT, "v1", "events", "Events", Area::Cluster).short_name("ev"),
        KindDef::new(POD, "v1", "pods", "Pods", Area::Workloads).short_name("po"),
        KindDef::new(DEPLOYMENT, "apps/v1", "deployments", "Deployments", Area::Workloads).short_name("deploy"),
        KindDef::new(STATEFUL_SET, "apps/v1", "statefulsets", "Stateful sets", Area::Workloads).short_name("sts"),
        KindDef::new(DAEMON_SET, "apps/v1", "daemonsets", "Daemon sets", Area::Workloads).short_name("ds"),
        KindDef::new(REPLICA_SET, "apps/v1", "replicasets", "Replica sets", Area::Workloads).short_name("rs"),
        KindDef::new(JOB, "batch/v1", "jobs", "Jobs", Area::Workloads),
        KindDef::new(CRON_JOB, "batch/v1", "cronjobs", "Cron jobs", Area::Workloads).short_name("cj"),
        KindDef::new(SERVICE, "v1", "services", "Services", Area::Network).short_name("svc"),
        KindDef::new(INGRESS, "networking.k8s.io/v1", "ingresses", "Ingresses", Area::Network).short_name("ing"),
        KindDef::new(INGRESS_CLASS, "networking.k8s.io/v1", "ingressclasses", "Ingress classes", Area::Network)
            .cluster_wide(),
        KindDef::new(NETWORK_POLICY, "networking.k8s.io/v1", "networkpolicies", "Network policies", Area::Network)
            .short_name("netpol"),
        KindDef::new(CONFIG_MAP, "v1", "configmaps", "Config maps", Area::Config).short_name("cm"),
        KindDef::new(SECRET, "v1", "secrets", "Secrets", Area::Config),
        KindDef::new(AUTOSCALER, "autoscaling/v2", "horizontalpodautoscalers", "Autoscalers", Area::Config)
            .short_name("hpa"),
        KindDef::new(DISRUPTION_BUDGET, "policy/v1", "poddisruptionbudgets", "Disruption budgets", Area::Config)
            .short_name("pdb"),
        KindDef::new(RESOURCE_QUOTA, "v1", "resourcequotas", "Resource quotas", Area::Config).short_name("quota"),
        KindDef::new(LIMIT_RANGE, "v1", "limitranges", "Limit ranges", Area::Config).short_name("limits"),
        KindDef::new(PRIORITY_CLASS, "scheduling.k8s.io/v1", "priorityclasses", "Priority classes", Area::Config)
            .cluster_wide()
            .short_name("pc"),
        KindDef::new(CLAIM, "v1", "persistentvolumeclaims", "Volume claims", Area::Storage).short_name("pvc"),
        KindDef::new(VOLUME, "v1", "persistentvolumes", "Volumes", Area::Storage).cluster_wide().short_name("pv"),
        KindDef::new(STORAGE_CLASS, "storage.k8s.io/v1", "storageclasses", "Storage classes", Area::Storage)
            .cluster_wide()
            .short_name("sc"),
        KindDef::new(CSI_NODE, "storage.k8s.io/v1", "csinodes", "CSI nodes", Area::Other).cluster_wide(),
        KindDef::new(SERVICE_ACCOUNT, "v1", "serviceaccounts", "Service accounts", Area::Access).short_name("sa"),
        KindDef::new(ROLE, RBAC, "roles", "Roles", Area::Access),
        KindDef::new(ROLE_BINDING, RBAC, "rolebindings", "Role bindings", Area::Access),
        KindDef::new(CLUSTER_ROLE, RBAC, "clusterroles", "Cluster roles", Area::Access).cluster_wide(),
        KindDef::new(CLUSTER_ROLE_BINDING, RBAC, "clusterrolebindings", "Cluster role bindings", Area::Access)
            .cluster_wide(),
        KindDef::new(
            CRD,
            "apiextensions.k8s.io/v1",
            "customresourcedefinitions",
            "Custom resource definitions",
            Area::Other,
        )
        .cluster_wide()
        .short_name("crd"),
    ]
}
