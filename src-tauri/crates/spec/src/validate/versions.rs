//! Documents without a schema: which of them no cluster would take, and what has replaced a removed API.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::version::Minor;
use qd_model::kubernetes::{SCHEMA_VERSIONS, SERVED_VERSIONS, lifecycle};
use qd_model::{Object, Report};
use serde_json::Value;

use super::fixes::{closest, either, suggest};
use super::ids::{KIND, SKIPPED, UNCHECKED};
use crate::schema::builtin_kinds;

/// Kinds that Kubernetes serves, and that we have no offline schema of.
const WITHOUT_SCHEMA: &[(&str, &str)] = &[
    ("v1", "Binding"),
    ("authentication.k8s.io/v1", "SelfSubjectReview"),
    ("authentication.k8s.io/v1", "TokenRequest"),
    ("authentication.k8s.io/v1", "TokenReview"),
    ("authorization.k8s.io/v1", "LocalSubjectAccessReview"),
    ("authorization.k8s.io/v1", "SelfSubjectAccessReview"),
    ("authorization.k8s.io/v1", "SelfSubjectRulesReview"),
    ("authorization.k8s.io/v1", "SubjectAccessReview"),
];

/// Kinds that exist only in alpha or beta versions, which a cluster serves only if its administrator turns them on.
const OFF_BY_DEFAULT: &[&str] = &[
    "ClusterTrustBundle",
    "DeviceTaintRule",
    "LeaseCandidate",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "PodCertificateRequest",
    "StorageVersion",
    "StorageVersionMigration",
];

/// Kubernetes' own groups that serve nothing by default.
const EMPTY_GROUPS: &[&str] =
    &["auditregistration.k8s.io", "internal.apiserver.k8s.io", "settings.k8s.io", "storagemigration.k8s.io"];

/// Reports why a document has no schema. False if no cluster would take it, so that nothing else is worth checking.
/// `other_version` is the schema of the same kind in another version.
pub(super) fn is_usable(object: &Object, other_version: Option<&Value>, report: &mut Report) -> bool {
    let (api_version, kind) = (object.value.text("apiVersion"), object.value.text("kind"));
    if object.kind.is_empty() {
        match object.value.has("apiVersion") && object.value.has("metadata") {
            true => report.add(KIND, FieldPath::of("kind"), "`kind` is required."),
            false => report.add(SKIPPED, FieldPath::root(), "Skipped: this document states no `kind`."),
        };
        return false;
    }
    let (name, version) = (object.kind.name(), api_version.rsplit('/').next().unwrap_or_default());
    let advice = match other_version {
        Some(schema) if schema.get(SERVED_VERSIONS).is_some_and(|served| served.get(version).is_none()) => {
            refuse_custom(object, schema, report);
            return false;
        }
        _ if WITHOUT_SCHEMA.contains(&(api_version, kind)) => "",
        _ if !object.kind.contains('/') && is_builtin_group(object.kind.group()) => {
            refuse_builtin(api_version, kind, report);
            return false;
        }
        _ => " Its definition (CRD) would give one.",
    };
    let message = format!("Unchecked: no schema is known for {name} {api_version}.{advice}");
    report.add(UNCHECKED, FieldPath::of("kind"), message);
    true
}

/// Whether the kind is Kubernetes' own, and served only by a cluster that has it turned on or is newer.
pub fn is_off_by_default(kind: &qd_model::KindId) -> bool {
    OFF_BY_DEFAULT.contains(&kind.name()) && kind.group().contains('.') && is_builtin_group(kind.group())
}

fn served_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    builtin_kinds().chain(WITHOUT_SCHEMA.iter().copied())
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// The group of a custom kind always holds a dot.
pub(super) fn is_builtin_group(group: &str) -> bool {
    !group.contains('.') || EMPTY_GROUPS.contains(&group) || served_kinds().any(|(own, _)| group_of(own) == group)
}

fn refuse_custom(object: &Object, schema: &Value, report: &mut Report) {
    let in_full = |version: &str| format!("{}/{version}", object.kind.group());
    let served: Vec<_> = schema.entries(SERVED_VERSIONS).map(|(version, _)| in_full(version)).collect();
    let served: Vec<_> = served.iter().map(String::as_str).collect();
    let advice = if served.is_empty() { "It serves no version".to_owned() } else { format!("Use {}", either(&served)) };
    let (kind, stated) = (object.kind.name(), object.value.text("apiVersion"));
    let message = format!("The definition of {kind} does not serve `{stated}`. {advice}.");
    let finding = report.add(KIND, FieldPath::of("apiVersion"), message);
    let stored = in_full(schema[SCHEMA_VERSIONS][0].text("version"));
    served.iter().find(|own| **own == stored).or(served.last()).into_iter().for_each(|meant| suggest(finding, *meant));
}

fn refuse_builtin(api_version: &str, kind: &str, report: &mut Report) {
    let (version_path, kind_path) = (FieldPath::of("apiVersion"), FieldPath::of("kind"));
    let versions = || served_kinds().filter(|(_, name)| *name == kind).map(|(version, _)| version);
    if let Some(served) = versions().find(|own| group_of(own) == group_of(api_version)).or_else(|| versions().next()) {
        let error = match (api_version, removed_in(api_version, kind)) {
            ("", _) => "`apiVersion` is required".to_owned(),
            (stated, Some(minor)) => format!("Kubernetes does not serve {kind} as `{stated}` since {minor}"),
            (stated, None) => format!("Kubernetes does not serve {kind} as `{stated}`"),
        };
        let finding = report.add(KIND, version_path.clone(), format!("{error}. Use `{served}`."));
        finding.with_fix(format!("Use {served}"), [Edit::set(version_path, served)]);
    } else if api_version.is_empty() {
        report.add(KIND, version_path, "`apiVersion` is required.");
    } else if let Some((minor, replacement)) = retired(kind) {
        report.add(KIND, kind_path, format!("Kubernetes removed {kind} in 1.{minor}. Use {replacement}."));
    } else if OFF_BY_DEFAULT.contains(&kind) {
        let message = format!("Kubernetes {} does not serve {kind} as `{api_version}` by default.", Minor::MODELLED);
        report.add(KIND, version_path, message);
    } else {
        let finding = report.add(KIND, kind_path, format!("Kubernetes has no kind `{kind}` in `{api_version}`."));
        closest(kind, served_kinds().map(|(_, name)| name)).into_iter().for_each(|meant| suggest(finding, meant));
    }
}

/// The first minor version of Kubernetes that no longer served a kind in this version.
fn removed_in(api_version: &str, kind: &str) -> Option<Minor> {
    lifecycle::of_api(api_version, kind, Minor::MODELLED)?.removed.filter(|removed| *removed <= Minor::MODELLED)
}

/// For a kind that is gone in every version: the minor version that removed it, and what does its job now.
fn retired(kind: &str) -> Option<(u8, &'static str)> {
    Some(match kind {
        "PetSet" => (5, "a StatefulSet of `apps/v1`"),
        "ScheduledJob" => (8, "a CronJob of `batch/v1`"),
        "ThirdPartyResource" => (8, "a CustomResourceDefinition of `apiextensions.k8s.io/v1`"),
        "InitializerConfiguration" => (14, "a MutatingWebhookConfiguration of `admissionregistration.k8s.io/v1`"),
        "PodPreset" => (20, "a MutatingWebhookConfiguration of `admissionregistration.k8s.io/v1`"),
        "PodSecurityPolicy" => {
            (25, "Pod Security admission, with a namespace's `pod-security.kubernetes.io/enforce` label")
        }
        _ => return None,
    })
}
