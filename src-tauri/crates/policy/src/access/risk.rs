//! Permissions that lead to more than they say, after Kubernetes' "Role Based Access Control Good Practices".

use std::collections::{BTreeMap, BTreeSet};

use qd_model::NoteLevel;
use qd_model::wording::abridged;
use serde::Serialize;
use specta::Type;

use super::permission::{Permission, Target, VERBS};
use super::wording;

const RBAC: &str = "rbac.authorization.k8s.io";
const ROLES: &[(&str, &str)] = &[(RBAC, "roles"), (RBAC, "clusterroles")];
/// Whoever controls one of these API groups can run any pod or take any identity.
const POWERFUL_GROUPS: &[&str] = &["", "apps", "batch", RBAC, "admissionregistration.k8s.io", "certificates.k8s.io"];
const WRITES: &[&str] = &["create", "update", "patch"];

/// Something that a permission allows, and what it leads to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct AccessRisk {
    /// `Danger` where it leads to full control, and otherwise `Warning`.
    pub level: NoteLevel,
    /// It follows "can": `read Secrets`.
    pub action: String,
    /// A sentence.
    pub why: &'static str,
}

struct Escalation {
    level: NoteLevel,
    verbs: &'static [&'static str],
    /// Each with its API group.
    resources: &'static [(&'static str, &'static str)],
    action: &'static str,
    why: &'static str,
}

const SECRETS: Escalation = Escalation {
    level: NoteLevel::Danger,
    verbs: &["get", "list", "watch"],
    resources: &[("", "secrets")],
    action: "read Secrets",
    why: "Secrets hold passwords and other accounts' tokens, and get, list and watch all return their contents.",
};

const ESCALATIONS: &[Escalation] = &[
    Escalation {
        level: NoteLevel::Danger,
        verbs: &["escalate"],
        resources: ROLES,
        action: "escalate roles",
        why: "With escalate, whoever may edit a role can put any permission in it.",
    },
    Escalation {
        level: NoteLevel::Danger,
        verbs: &["bind"],
        resources: ROLES,
        action: "bind roles",
        why: "With bind, whoever may write a binding can take a role that allows more than they have.",
    },
    Escalation {
        level: NoteLevel::Danger,
        verbs: &["impersonate"],
        resources: &[("", "users"), ("", "groups"), ("", "serviceaccounts")],
        action: "impersonate others",
        why: "Whoever impersonates an account has all its permissions.",
    },
    SECRETS,
    Escalation {
        level: NoteLevel::Warning,
        verbs: &["create"],
        resources: &[("", "serviceaccounts/token")],
        action: "create tokens of service accounts",
        why: "A token gives all the permissions of its account.",
    },
    Escalation {
        level: NoteLevel::Warning,
        verbs: &["get", "create"],
        resources: &[("", "nodes/proxy")],
        action: "reach the kubelets through nodes/proxy",
        why: "The kubelet's API runs commands in any pod on its node.",
    },
    Escalation {
        level: NoteLevel::Warning,
        verbs: WRITES,
        resources: &[
            ("", "pods"),
            ("", "replicationcontrollers"),
            ("apps", "deployments"),
            ("apps", "statefulsets"),
            ("apps", "daemonsets"),
            ("apps", "replicasets"),
            ("batch", "jobs"),
            ("batch", "cronjobs"),
        ],
        action: "create or change workloads",
        why: "A pod can mount any Secret, and run as any service account, of its namespace.",
    },
    Escalation {
        level: NoteLevel::Warning,
        verbs: &["get", "create", "update", "patch"],
        resources: &[("", "pods/exec"), ("", "pods/attach")],
        action: "run commands in pods",
        why: "A command can read the pod's Secrets and its account's token.",
    },
    Escalation {
        level: NoteLevel::Warning,
        verbs: &["update", "patch"],
        resources: &[("", "pods/ephemeralcontainers")],
        action: "add containers to running pods",
        why: "Such a container can read the pod's Secrets and its account's token.",
    },
    Escalation {
        level: NoteLevel::Warning,
        verbs: WRITES,
        resources: &[
            ("admissionregistration.k8s.io", "mutatingwebhookconfigurations"),
            ("admissionregistration.k8s.io", "validatingwebhookconfigurations"),
        ],
        action: "change admission webhooks",
        why: "A webhook sees every object that is written, and a mutating one can change it.",
    },
    Escalation {
        level: NoteLevel::Warning,
        verbs: &["update", "patch"],
        resources: &[("certificates.k8s.io", "certificatesigningrequests/approval")],
        action: "approve certificate requests",
        why: "An approved client certificate can name any user.",
    },
    Escalation {
        level: NoteLevel::Warning,
        verbs: &["create"],
        resources: &[("", "persistentvolumes")],
        action: "create persistent volumes",
        why: "A hostPath volume opens a node's files to a pod.",
    },
];

impl Escalation {
    /// The risk, if `permissions` include a part of it that `is_held` does not know already.
    fn among(
        &self,
        permissions: &[Permission],
        confined: bool,
        is_held: impl Fn(&Permission) -> bool,
    ) -> Option<AccessRisk> {
        let mut names = BTreeSet::new();
        for permission in permissions {
            let Target::Resource { name, .. } = permission.target else { continue };
            let targets = self.resources.iter().map(|(group, resource)| Target::Resource { group, resource, name });
            let mut parts = targets.flat_map(|target| self.verbs.iter().map(move |verb| Permission { target, verb }));
            if parts.any(|it| permission.includes(&it) && (!confined || it.applies_in_a_namespace()) && !is_held(&it)) {
                names.insert(name);
            }
        }
        let mut risk = AccessRisk { level: self.level, action: self.action.into(), why: self.why };
        if names.first()?.is_some() {
            risk.action = format!("{} (only {})", self.action, abridged(names.into_iter().flatten(), 3));
            // Naming the Secrets that an account needs is the way to avoid this danger.
            if self.action == SECRETS.action {
                risk.level = NoteLevel::Warning;
            }
        }
        Some(risk)
    }
}

/// The risks in `permissions`, the worst first. They are `confined` if they hold in one namespace only.
pub(super) fn risks(
    permissions: &[Permission],
    confined: bool,
    is_held: impl Fn(&Permission) -> bool,
) -> Vec<AccessRisk> {
    let everything = Permission { target: Target::Resource { group: "*", resource: "*", name: None }, verb: "*" };
    if permissions.contains(&everything) {
        let why = "The wildcard * for verbs, resources and API groups is full control.";
        return vec![AccessRisk { level: NoteLevel::Danger, action: "do anything".into(), why }];
    }
    let known = ESCALATIONS.iter().filter_map(|escalation| escalation.among(permissions, confined, &is_held));
    let mut risks: Vec<_> = known.chain(wildcards(permissions)).collect();
    risks.sort_by_key(|risk| risk.level);
    risks
}

/// A wildcard for resources is a danger in every API group, or with every verb in one of the [`POWERFUL_GROUPS`].
fn wildcards(permissions: &[Permission]) -> Vec<AccessRisk> {
    let mut found = BTreeMap::<_, (BTreeSet<_>, BTreeSet<_>)>::new();
    for Permission { target, verb } in permissions {
        let Target::Resource { group, resource, name } = *target else { continue };
        if [group, resource, *verb].contains(&"*") {
            let is_powerful = group == "*" || (*verb == "*" && POWERFUL_GROUPS.contains(&group));
            let level =
                if is_powerful && resource == "*" && name.is_none() { NoteLevel::Danger } else { NoteLevel::Warning };
            let (verbs, targets) = found.entry((level, *verb == "*")).or_default();
            verbs.insert(if *verb == "*" { "do anything to" } else { verb });
            targets.insert(wording::target(target));
        }
    }
    let risk = |((level, is_any_verb), (verbs, targets))| AccessRisk {
        level,
        action: format!("{} {}", abridged(verbs, VERBS.len()), abridged(targets, 3)),
        why: match (level, is_any_verb) {
            (NoteLevel::Warning, true) => "The wildcard * covers every verb, even those that are added later.",
            _ => "The wildcard * covers every such resource, even those that are installed later.",
        },
    };
    found.into_iter().map(risk).collect()
}
