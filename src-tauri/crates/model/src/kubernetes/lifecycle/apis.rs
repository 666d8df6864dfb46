//! When each API version came and went.
//!
//! The facts are the `prerelease-lifecycle` tags of `k8s.io/api` and Kubernetes' deprecation guide. An alpha version
//! counts as removed in the first release that lacks its types, where that is earlier than its tags say.

use super::retirement::Retirement;
use crate::KindId;
use crate::kubernetes::version::Minor;

/// An `apiVersion`, its kinds, and the releases that introduced, deprecated and removed it.
type Api = (&'static str, &'static [&'static str], u16, u16, Option<u16>);

const WEBHOOKS: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
const VALIDATING_POLICIES: &[&str] = &["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"];
const MUTATING_POLICIES: &[&str] = &["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"];
const APPS: &[&str] = &["ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"];
const REVIEWS: &[&str] =
    &["LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"];
const AUTOSCALERS: &[&str] = &["HorizontalPodAutoscaler"];
const FLOW_CONTROL: &[&str] = &["FlowSchema", "PriorityLevelConfiguration"];
const ADDRESSES: &[&str] = &["IPAddress", "ServiceCIDR"];
const RBAC: &[&str] = &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"];
const DEVICES: &[&str] = &["DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice"];
const EARLY_DEVICES: &[&str] = &["ResourceClaim", "ResourceClaimTemplate", "ResourceClass"];

const RETIRED: &[Api] = &[
    ("admissionregistration.k8s.io/v1alpha1", MUTATING_POLICIES, 32, 35, Some(38)),
    ("admissionregistration.k8s.io/v1alpha1", VALIDATING_POLICIES, 26, 29, Some(32)),
    ("admissionregistration.k8s.io/v1beta1", MUTATING_POLICIES, 34, 37, Some(40)),
    ("admissionregistration.k8s.io/v1beta1", VALIDATING_POLICIES, 28, 31, Some(34)),
    ("admissionregistration.k8s.io/v1beta1", WEBHOOKS, 9, 16, Some(22)),
    ("apiextensions.k8s.io/v1beta1", &["CustomResourceDefinition"], 7, 16, Some(22)),
    ("apiregistration.k8s.io/v1beta1", &["APIService"], 7, 19, Some(22)),
    ("apps/v1beta1", &["ControllerRevision", "Deployment", "StatefulSet"], 7, 8, Some(16)),
    ("apps/v1beta2", APPS, 8, 9, Some(16)),
    ("authentication.k8s.io/v1alpha1", &["SelfSubjectReview"], 26, 29, Some(32)),
    ("authentication.k8s.io/v1beta1", &["SelfSubjectReview"], 27, 30, Some(33)),
    ("authentication.k8s.io/v1beta1", &["TokenReview"], 4, 19, Some(22)),
    ("authorization.k8s.io/v1beta1", REVIEWS, 8, 19, Some(22)),
    ("autoscaling/v2beta1", AUTOSCALERS, 8, 22, Some(25)),
    ("autoscaling/v2beta2", AUTOSCALERS, 12, 23, Some(26)),
    ("batch/v1beta1", &["CronJob"], 8, 21, Some(25)),
    ("batch/v2alpha1", &["CronJob"], 5, 21, Some(21)),
    ("certificates.k8s.io/v1alpha1", &["ClusterTrustBundle"], 27, 34, Some(37)),
    ("certificates.k8s.io/v1alpha1", &["PodCertificateRequest"], 34, 35, Some(35)),
    ("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 12, 19, Some(22)),
    ("certificates.k8s.io/v1beta1", &["ClusterTrustBundle"], 33, 37, Some(40)),
    ("coordination.k8s.io/v1alpha1", &["LeaseCandidate"], 31, 32, Some(32)),
    ("coordination.k8s.io/v1alpha2", &["LeaseCandidate"], 32, 35, Some(38)),
    ("coordination.k8s.io/v1beta1", &["Lease"], 12, 19, Some(22)),
    ("coordination.k8s.io/v1beta1", &["LeaseCandidate"], 33, 36, Some(39)),
    ("discovery.k8s.io/v1alpha1", &["EndpointSlice"], 16, 21, Some(21)),
    ("discovery.k8s.io/v1beta1", &["EndpointSlice"], 16, 21, Some(25)),
    ("events.k8s.io/v1beta1", &["Event"], 8, 22, Some(25)),
    ("extensions/v1beta1", &["DaemonSet", "Deployment", "ReplicaSet"], 2, 8, Some(16)),
    ("extensions/v1beta1", &["Ingress"], 1, 14, Some(22)),
    ("extensions/v1beta1", &["NetworkPolicy"], 3, 9, Some(16)),
    ("extensions/v1beta1", &["PodSecurityPolicy"], 2, 11, Some(16)),
    ("flowcontrol.apiserver.k8s.io/v1alpha1", FLOW_CONTROL, 18, 20, Some(21)),
    ("flowcontrol.apiserver.k8s.io/v1beta1", FLOW_CONTROL, 20, 23, Some(26)),
    ("flowcontrol.apiserver.k8s.io/v1beta2", FLOW_CONTROL, 23, 26, Some(29)),
    ("flowcontrol.apiserver.k8s.io/v1beta3", FLOW_CONTROL, 26, 29, Some(32)),
    ("networking.k8s.io/v1alpha1", &["ClusterCIDR"], 25, 28, Some(29)),
    ("networking.k8s.io/v1alpha1", ADDRESSES, 27, 30, Some(33)),
    ("networking.k8s.io/v1beta1", &["Ingress"], 14, 19, Some(22)),
    ("networking.k8s.io/v1beta1", &["IngressClass"], 18, 19, Some(22)),
    ("networking.k8s.io/v1beta1", ADDRESSES, 31, 34, Some(37)),
    ("node.k8s.io/v1beta1", &["RuntimeClass"], 13, 22, Some(25)),
    ("policy/v1beta1", &["PodDisruptionBudget"], 5, 21, Some(25)),
    ("policy/v1beta1", &["PodSecurityPolicy"], 10, 21, Some(25)),
    ("rbac.authorization.k8s.io/v1beta1", RBAC, 6, 17, Some(22)),
    ("resource.k8s.io/v1alpha1", EARLY_DEVICES, 26, 27, Some(27)),
    ("resource.k8s.io/v1alpha2", EARLY_DEVICES, 27, 31, Some(31)),
    ("resource.k8s.io/v1alpha2", &["ResourceSlice"], 30, 31, Some(31)),
    ("resource.k8s.io/v1alpha3", DEVICES, 31, 34, Some(34)),
    ("resource.k8s.io/v1alpha3", &["DeviceTaintRule"], 33, 36, Some(39)),
    ("resource.k8s.io/v1beta1", DEVICES, 32, 35, Some(38)),
    ("resource.k8s.io/v1beta2", DEVICES, 33, 36, Some(39)),
    ("scheduling.k8s.io/v1alpha1", &["Workload"], 35, 36, Some(36)),
    ("scheduling.k8s.io/v1beta1", &["PriorityClass"], 11, 14, Some(22)),
    ("settings.k8s.io/v1alpha1", &["PodPreset"], 6, 20, Some(20)),
    ("storage.k8s.io/v1alpha1", &["CSIStorageCapacity"], 19, 21, Some(24)),
    ("storage.k8s.io/v1alpha1", &["VolumeAttachment"], 9, 21, Some(24)),
    ("storage.k8s.io/v1alpha1", &["VolumeAttributesClass"], 29, 32, Some(35)),
    ("storage.k8s.io/v1beta1", &["CSIDriver", "StorageClass", "VolumeAttachment"], 14, 19, Some(22)),
    ("storage.k8s.io/v1beta1", &["CSINode"], 14, 17, Some(22)),
    ("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 21, 24, Some(27)),
    ("storage.k8s.io/v1beta1", &["VolumeAttributesClass"], 31, 34, Some(37)),
    ("storagemigration.k8s.io/v1alpha1", &["StorageVersionMigration"], 30, 33, Some(35)),
    ("storagemigration.k8s.io/v1beta1", &["StorageVersionMigration"], 35, 37, Some(40)),
    ("v1", &["ComponentStatus"], 0, 19, None),
    ("v1", &["Endpoints"], 0, 33, None),
];

/// The latest version of each kind that has a retired one, and the release that introduced it.
const LATEST: &[(&str, &[&str], u16)] = &[
    ("admissionregistration.k8s.io/v1", MUTATING_POLICIES, 36),
    ("admissionregistration.k8s.io/v1", VALIDATING_POLICIES, 30),
    ("admissionregistration.k8s.io/v1", WEBHOOKS, 16),
    ("apiextensions.k8s.io/v1", &["CustomResourceDefinition"], 16),
    ("apiregistration.k8s.io/v1", &["APIService"], 10),
    ("apps/v1", APPS, 9),
    ("authentication.k8s.io/v1", &["SelfSubjectReview"], 28),
    ("authentication.k8s.io/v1", &["TokenReview"], 6),
    ("authorization.k8s.io/v1", REVIEWS, 6),
    ("autoscaling/v2", AUTOSCALERS, 23),
    ("batch/v1", &["CronJob"], 21),
    ("certificates.k8s.io/v1", &["CertificateSigningRequest"], 19),
    ("certificates.k8s.io/v1beta1", &["ClusterTrustBundle"], 33),
    ("certificates.k8s.io/v1beta1", &["PodCertificateRequest"], 35),
    ("coordination.k8s.io/v1", &["Lease"], 14),
    ("coordination.k8s.io/v1beta1", &["LeaseCandidate"], 33),
    ("discovery.k8s.io/v1", &["EndpointSlice"], 21),
    ("events.k8s.io/v1", &["Event"], 19),
    ("flowcontrol.apiserver.k8s.io/v1", FLOW_CONTROL, 29),
    ("networking.k8s.io/v1", &["Ingress", "IngressClass"], 19),
    ("networking.k8s.io/v1", &["NetworkPolicy"], 8),
    ("networking.k8s.io/v1", ADDRESSES, 33),
    ("node.k8s.io/v1", &["RuntimeClass"], 20),
    ("policy/v1", &["PodDisruptionBudget"], 21),
    ("rbac.authorization.k8s.io/v1", RBAC, 8),
    ("resource.k8s.io/v1", DEVICES, 34),
    ("resource.k8s.io/v1beta2", &["DeviceTaintRule"], 36),
    ("scheduling.k8s.io/v1", &["PriorityClass"], 14),
    ("scheduling.k8s.io/v1alpha2", &["Workload"], 36),
    ("storage.k8s.io/v1", &["CSIDriver"], 18),
    ("storage.k8s.io/v1", &["CSINode"], 17),
    ("storage.k8s.io/v1", &["CSIStorageCapacity"], 24),
    ("storage.k8s.io/v1", &["StorageClass"], 6),
    ("storage.k8s.io/v1", &["VolumeAttachment"], 13),
    ("storage.k8s.io/v1", &["VolumeAttributesClass"], 34),
    ("storagemigration.k8s.io/v1beta1", &["StorageVersionMigration"], 35),
];

/// What becomes of a kind in this version, if it is retired. The advice names a replacement that `release` serves,
/// where there is one.
pub fn of_api(api_version: &str, kind: &str, release: Minor) -> Option<Retirement> {
    let &(.., deprecated, removed) = retired(api_version, kind)?;
    Some(Retirement {
        removed: removed.map(Minor),
        deprecated: Minor(deprecated),
        subject: format!("{kind} in `{api_version}`"),
        advice: advice(api_version, kind, release),
    })
}

/// The retired versions of a kind, those in the group `extensions` that it began in included.
pub fn of_kind(kind: &KindId, release: Minor) -> impl Iterator<Item = Retirement> {
    let is_own = move |version: &str| {
        KindId::kubernetes(version, kind.name()) == *kind || version == "extensions/v1beta1" && has_moved(kind)
    };
    let own = RETIRED.iter().filter(move |(version, kinds, ..)| kinds.contains(&kind.name()) && is_own(version));
    own.filter_map(move |(version, ..)| of_api(version, kind.name(), release))
}

/// A release from which a kind has had this version. `None` for a kind that only ever had one.
pub fn introduced(api_version: &str, kind: &str) -> Option<Minor> {
    let newest = || latest(kind).filter(|(version, _)| *version == api_version).map(|(_, since)| since);
    retired(api_version, kind).map(|api| Minor(api.2)).or_else(newest)
}

fn has_moved(kind: &KindId) -> bool {
    ["apps", "networking.k8s.io", "policy"].contains(&kind.group())
}

fn retired(api_version: &str, kind: &str) -> Option<&'static Api> {
    RETIRED.iter().find(|(version, kinds, ..)| *version == api_version && kinds.contains(&kind))
}

fn latest(kind: &str) -> Option<(&'static str, Minor)> {
    LATEST.iter().find(|(_, kinds, _)| kinds.contains(&kind)).map(|&(version, _, since)| (version, Minor(since)))
}

fn advice(api_version: &str, kind: &str, release: Minor) -> String {
    let Some((version, since)) = latest(kind).filter(|(version, _)| *version != api_version) else {
        let advice = match kind {
            "ClusterCIDR" => "Kubernetes has nothing in its place.",
            "ComponentStatus" => "Use the API server's `/livez` and `/readyz`.",
            "Endpoints" => "Use EndpointSlice in `discovery.k8s.io/v1`.",
            "PodPreset" => "Use a mutating webhook.",
            "PodSecurityPolicy" => "Use Pod Security admission.",
            "ResourceClass" => "Use DeviceClass.",
            _ => "Use the version that a later release brings.",
        };
        return advice.to_owned();
    };
    let is_served = |&&(own, kinds, from, _, removed): &&Api| {
        own != api_version && kinds.contains(&kind) && from <= release.0 && removed.is_none_or(|it| it > release.0)
    };
    let own_start = introduced(api_version, kind);
    match RETIRED.iter().filter(is_served).max_by_key(|api| api.2).filter(|api| Some(Minor(api.2)) > own_start) {
        Some((meanwhile, ..)) if since > release => format!("Use `{meanwhile}`, and `{version}` from {since} on."),
        _ => format!("Use `{version}`, which is served from {since} on."),
    }
}
