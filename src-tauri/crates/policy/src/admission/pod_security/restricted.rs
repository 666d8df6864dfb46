//! The controls that the restricted level adds to the baseline.

use qd_model::kubernetes::{Container, PodVolume};
use qd_model::wording::listed;

use super::control::{CAPABILITIES, HOST_PATH_VOLUMES, SECCOMP, Subject, Violation, is_unconfined, violated};

const VOLUME_TYPES: &[&str] = &[
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

/// Whether a stricter control of this level stands in for one of the baseline.
pub fn replaces(subject: &Subject, control: &str) -> bool {
    match control {
        HOST_PATH_VOLUMES => true,
        SECCOMP => subject.version >= 19,
        CAPABILITIES => subject.version >= 22,
        _ => false,
    }
}

pub fn violations(subject: &Subject) -> Vec<Violation> {
    let since = |version: u32| subject.version >= version;
    let is_linux = !(since(25) && subject.spec.os.name == "windows");
    let may_escalate = |it: &Container| it.security_context.allow_privilege_escalation != Some(false);
    let escalation = subject.must(false, may_escalate, "set allowPrivilegeEscalation to false");
    let keeps_some = |it: &Container| !it.security_context.capabilities.drop.iter().any(|own| own == "ALL");
    let kept = subject.must(false, keeps_some, "drop the capability ALL");
    let pod_is_root = subject.spec.security_context.run_as_user == Some(0);
    let root = subject.must(pod_is_root, |it| it.security_context.run_as_user == Some(0), "not set runAsUser to 0");
    violated([
        ("Volume types", volume_types(subject)),
        ("Privilege escalation", escalation.filter(|_| since(8) && is_linux)),
        ("Running as non-root", non_root(subject)),
        ("Running as non-root user", root.filter(|_| since(23))),
        (SECCOMP, seccomp(subject).filter(|_| since(19) && is_linux)),
        (CAPABILITIES, kept.filter(|_| since(22) && is_linux)),
        (CAPABILITIES, subject.added_capabilities(&["NET_BIND_SERVICE"]).filter(|_| since(22) && is_linux)),
    ])
}

fn volume_types(subject: &Subject) -> Option<String> {
    // A volume with no source is an emptyDir.
    let forbidden = |volume: &PodVolume| {
        let source = volume.sources.keys().find(|source| !VOLUME_TYPES.contains(&source.as_str()))?;
        Some(format!("volume `{}` must not be of the type {source}", volume.name))
    };
    Some(listed(subject.spec.volumes.iter().filter_map(forbidden))).filter(|clauses| !clauses.is_empty())
}

fn non_root(subject: &Subject) -> Option<String> {
    let inherited = subject.spec.security_context.run_as_non_root;
    let may_be_root = |it: &Container| it.security_context.run_as_non_root.or(inherited) != Some(true);
    subject.must(inherited == Some(false), may_be_root, "set runAsNonRoot to true")
}

fn seccomp(subject: &Subject) -> Option<String> {
    let inherited = subject.spec.security_context.seccomp_profile.as_ref();
    let lacks_profile = |it: &Container| {
        let profile = it.security_context.seccomp_profile.as_ref().or(inherited);
        profile.is_none() || is_unconfined(profile)
    };
    subject.must(is_unconfined(inherited), lacks_profile, "set seccompProfile.type to RuntimeDefault or Localhost")
}
