//! The values that built-in fields allow, which the offline schemas only tell in prose.

const PROTOCOLS: &[&str] = &["", "TCP", "UDP", "SCTP"];
const PULL_POLICIES: &[&str] = &["", "Always", "IfNotPresent", "Never"];
const EFFECTS: &[&str] = &["", "NoSchedule", "PreferNoSchedule", "NoExecute"];
const PROFILES: &[&str] = &["RuntimeDefault", "Localhost", "Unconfined"];
const ACCESS_MODES: &[&str] = &["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];
const TRAFFIC_POLICIES: &[&str] = &["", "Cluster", "Local"];

/// For a list, its items' values. `""` is among them where an empty text stands for the default.
pub(super) fn of(owner: &str, field: &str) -> &'static [&'static str] {
    match (owner, field) {
        ("ContainerPort" | "ServicePort" | "EndpointPort" | "NetworkPolicyPort", "protocol") => PROTOCOLS,
        ("Container" | "EphemeralContainer", "imagePullPolicy") | ("ImageVolumeSource", "pullPolicy") => PULL_POLICIES,
        ("Container" | "EphemeralContainer", "terminationMessagePolicy") => &["", "File", "FallbackToLogsOnError"],
        ("ContainerResizePolicy", "resourceName") => &["cpu", "memory"],
        ("ContainerResizePolicy", "restartPolicy") => &["NotRequired", "RestartContainer"],
        ("HTTPGetAction", "scheme") => &["", "HTTP", "HTTPS"],
        ("VolumeMount", "mountPropagation") => &["None", "HostToContainer", "Bidirectional"],
        ("VolumeMount", "recursiveReadOnly") => &["Disabled", "IfPossible", "Enabled"],
        ("SecurityContext", "procMount") => &["Default", "Unmasked"],
        ("SeccompProfile" | "AppArmorProfile", "type") => PROFILES,
        ("PodSecurityContext", "fsGroupChangePolicy") => &["Always", "OnRootMismatch"],
        ("PodSecurityContext", "supplementalGroupsPolicy") => &["Merge", "Strict"],
        ("PodSecurityContext", "seLinuxChangePolicy") => &["Recursive"],
        ("PodSpec", "restartPolicy") => &["", "Always", "OnFailure", "Never"],
        ("PodSpec", "dnsPolicy") => &["", "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"],
        ("PodSpec" | "PriorityClass", "preemptionPolicy") => &["PreemptLowerPriority", "Never"],
        ("PodOS", "name") => &["linux", "windows"],
        ("Toleration", "operator") => &["", "Equal", "Exists"],
        ("Toleration" | "Taint", "effect") => EFFECTS,
        ("LabelSelectorRequirement", "operator") => &["In", "NotIn", "Exists", "DoesNotExist"],
        ("NodeSelectorRequirement", "operator") => &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"],
        ("TopologySpreadConstraint", "whenUnsatisfiable") => &["DoNotSchedule", "ScheduleAnyway"],
        ("TopologySpreadConstraint", "nodeAffinityPolicy" | "nodeTaintsPolicy") => &["Honor", "Ignore"],
        ("HostPathVolumeSource", "type") => {
            &["", "DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"]
        }
        ("AzureDiskVolumeSource", "cachingMode") => &["None", "ReadOnly", "ReadWrite"],
        ("AzureDiskVolumeSource", "kind") => &["Shared", "Dedicated", "Managed"],
        ("PersistentVolumeClaimSpec" | "PersistentVolumeSpec", "accessModes") => ACCESS_MODES,
        ("PersistentVolumeClaimSpec" | "PersistentVolumeSpec", "volumeMode") => &["Filesystem", "Block"],
        ("PersistentVolumeSpec", "persistentVolumeReclaimPolicy") => &["", "Retain", "Delete", "Recycle"],
        ("ServiceSpec", "type") => &["", "ClusterIP", "NodePort", "LoadBalancer", "ExternalName"],
        ("ServiceSpec", "sessionAffinity") => &["", "None", "ClientIP"],
        ("ServiceSpec", "externalTrafficPolicy") => TRAFFIC_POLICIES,
        ("ServiceSpec", "internalTrafficPolicy") => &["Cluster", "Local"],
        ("ServiceSpec", "ipFamilies") => &["IPv4", "IPv6"],
        ("ServiceSpec", "ipFamilyPolicy") => &["SingleStack", "PreferDualStack", "RequireDualStack"],
        ("ServiceSpec", "trafficDistribution") => &["PreferClose", "PreferSameZone", "PreferSameNode"],
        ("HTTPIngressPath", "pathType") => &["Prefix", "Exact", "ImplementationSpecific"],
        ("NetworkPolicySpec", "policyTypes") => &["Ingress", "Egress"],
        ("DeploymentStrategy", "type") => &["", "RollingUpdate", "Recreate"],
        ("DaemonSetUpdateStrategy" | "StatefulSetUpdateStrategy", "type") => &["", "RollingUpdate", "OnDelete"],
        ("StatefulSetSpec", "podManagementPolicy") => &["", "OrderedReady", "Parallel"],
        ("StatefulSetPersistentVolumeClaimRetentionPolicy", "whenDeleted" | "whenScaled") => &["", "Retain", "Delete"],
        ("JobSpec", "completionMode") => &["NonIndexed", "Indexed"],
        ("JobSpec", "podReplacementPolicy") => &["TerminatingOrFailed", "Failed"],
        ("PodFailurePolicyRule", "action") => &["FailJob", "FailIndex", "Ignore", "Count"],
        ("PodFailurePolicyOnExitCodesRequirement", "operator") => &["In", "NotIn"],
        ("PodFailurePolicyOnPodConditionsPattern", "status") => &["", "True", "False", "Unknown"],
        ("CronJobSpec", "concurrencyPolicy") => &["", "Allow", "Forbid", "Replace"],
        ("PodDisruptionBudgetSpec", "unhealthyPodEvictionPolicy") => &["IfHealthyBudget", "AlwaysAllow"],
        ("MetricSpec", "type") => &["Resource", "ContainerResource", "Pods", "Object", "External"],
        ("MetricTarget", "type") => &["Utilization", "Value", "AverageValue"],
        ("RoleRef", "kind") => &["Role", "ClusterRole"],
        _ => &[],
    }
}
