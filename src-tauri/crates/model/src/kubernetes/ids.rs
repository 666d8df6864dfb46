//! The ids of the built-in kinds that our code names.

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
pub const CONTROLLER_REVISION: &str = "ControllerRevision.apps";
pub const POD_METRICS: &str = "PodMetrics.metrics.k8s.io";
pub const NODE_METRICS: &str = "NodeMetrics.metrics.k8s.io";
pub const ENDPOINTS: &str = "Endpoints";
pub const ENDPOINT_SLICE: &str = "EndpointSlice.discovery.k8s.io";
pub const REPLICATION_CONTROLLER: &str = "ReplicationController";
pub const POD_TEMPLATE: &str = "PodTemplate";
pub const SIGNING_REQUEST: &str = "CertificateSigningRequest.certificates.k8s.io";
pub const CSI_DRIVER: &str = "CSIDriver.storage.k8s.io";
pub const CSI_CAPACITY: &str = "CSIStorageCapacity.storage.k8s.io";
pub const VOLUME_ATTACHMENT: &str = "VolumeAttachment.storage.k8s.io";
pub const VOLUME_ATTRIBUTES_CLASS: &str = "VolumeAttributesClass.storage.k8s.io";
pub const LEASE: &str = "Lease.coordination.k8s.io";
pub const VALIDATING_WEBHOOKS: &str = "ValidatingWebhookConfiguration.admissionregistration.k8s.io";
pub const MUTATING_WEBHOOKS: &str = "MutatingWebhookConfiguration.admissionregistration.k8s.io";
pub const ADMISSION_POLICY: &str = "ValidatingAdmissionPolicy.admissionregistration.k8s.io";
pub const ADMISSION_POLICY_BINDING: &str = "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io";
pub const FLOW_SCHEMA: &str = "FlowSchema.flowcontrol.apiserver.k8s.io";
pub const PRIORITY_LEVEL: &str = "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io";
pub const RESOURCE_CLAIM: &str = "ResourceClaim.resource.k8s.io";
pub const RESOURCE_SLICE: &str = "ResourceSlice.resource.k8s.io";
pub const SERVICE_CIDR: &str = "ServiceCIDR.networking.k8s.io";
pub const IP_ADDRESS: &str = "IPAddress.networking.k8s.io";
pub const API_SERVICE: &str = "APIService.apiregistration.k8s.io";
pub const COMPONENT_STATUS: &str = "ComponentStatus";
pub const GROUPED_EVENT: &str = "Event.events.k8s.io";

/// The kinds that run pods from a template.
pub const WORKLOADS: [&str; 7] =
    [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, REPLICATION_CONTROLLER, JOB, CRON_JOB];
/// Pods, and the kinds that run them.
pub const POD_KINDS: [&str; 8] =
    [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, REPLICATION_CONTROLLER, JOB, CRON_JOB, POD];
