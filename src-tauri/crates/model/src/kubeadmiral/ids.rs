//! The ids of KubeAdmiral's kinds.

pub const GROUP: &str = "core.kubeadmiral.io";
pub const API_VERSION: &str = "core.kubeadmiral.io/v1alpha1";
/// Where the Secrets of member clusters live.
pub const SYSTEM_NAMESPACE: &str = "kube-admiral-system";
pub const CLUSTER: &str = "FederatedCluster.core.kubeadmiral.io";
pub const POLICY: &str = "PropagationPolicy.core.kubeadmiral.io";
pub const CLUSTER_POLICY: &str = "ClusterPropagationPolicy.core.kubeadmiral.io";
pub const OVERRIDE_POLICY: &str = "OverridePolicy.core.kubeadmiral.io";
pub const CLUSTER_OVERRIDE_POLICY: &str = "ClusterOverridePolicy.core.kubeadmiral.io";
pub const PROFILE: &str = "SchedulingProfile.core.kubeadmiral.io";
pub const WEBHOOK: &str = "SchedulerPluginWebhookConfiguration.core.kubeadmiral.io";
pub const TYPE_CONFIG: &str = "FederatedTypeConfig.core.kubeadmiral.io";
pub const OBJECT: &str = "FederatedObject.core.kubeadmiral.io";
pub const CLUSTER_OBJECT: &str = "ClusterFederatedObject.core.kubeadmiral.io";
pub const COLLECTED: &str = "CollectedStatus.core.kubeadmiral.io";
pub const CLUSTER_COLLECTED: &str = "ClusterCollectedStatus.core.kubeadmiral.io";
