//! Every rule, by the system that declares it.

use qd_model::Rule;

/// Each system's title in the manual, and its rules.
pub const SYSTEMS: &[(&str, &[&Rule])] = &[
    ("Every manifest", qd_spec::validate::RULES),
    ("Kustomizations, patches and charts", crate::checkout::RULES),
    ("Kubernetes", crate::kubernetes::rules::ALL),
    ("KubeAdmiral", crate::kubeadmiral::rules::ALL),
    ("KubeAdmiral's annotations on any object", crate::kubernetes::propagation::rules::ALL),
    ("FATE", crate::fate::RULES),
    ("FATE jobs", crate::fate::submission::RULES),
    ("Storage", crate::storage::RULES),
    ("Podling", crate::podling::RULES),
];

/// Every rule.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    SYSTEMS.iter().flat_map(|(_, rules)| rules.iter().copied())
}
