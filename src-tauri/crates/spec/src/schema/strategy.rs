//! How built-in fields are merged. A cluster's schemas state this, and the offline ones do not.

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strategy {
    /// The fields that tell a list's items apart.
    pub keys: &'static [&'static str],
    /// Whether the fields of a map, or of a list's items, are alternatives.
    pub retains_keys: bool,
}

pub(super) fn of(owner: &str, field: &str) -> Strategy {
    let owner = if owner == "EphemeralContainer" { "Container" } else { owner };
    let keys: &[&str] = match (owner, field) {
        ("ComponentStatus", "conditions") => &["type"],
        ("Container", "ports") => &["containerPort", "protocol"],
        ("Container", "volumeDevices") => &["devicePath"],
        ("Container", "volumeMounts") => &["mountPath"],
        ("JSONSchemaProps", "x-kubernetes-validations") => &["rule"],
        ("ObjectMeta", "ownerReferences") => &["uid"],
        ("PodSpec", "hostAliases") => &["ip"],
        ("PodSpec", "topologySpreadConstraints") => &["topologyKey", "whenUnsatisfiable"],
        ("ServiceSpec", "ports") => &["port", "protocol"],
        ("CSINodeSpec", "drivers")
        | ("Container", "env")
        | ("MutatingWebhook" | "ValidatingWebhook", "matchConditions")
        | ("MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration", "webhooks")
        | ("PodSpec", "containers" | "ephemeralContainers" | "initContainers")
        | ("PodSpec", "imagePullSecrets" | "resourceClaims" | "schedulingGates" | "volumes")
        | ("ResourceRequirements", "claims")
        | ("ServiceAccount", "secrets")
        | ("ValidatingAdmissionPolicySpec", "matchConditions" | "variables") => &["name"],
        _ => &[],
    };
    let retains_keys =
        matches!((owner, field), ("DeploymentSpec", "strategy") | ("PodSpec", "resourceClaims" | "volumes"));
    Strategy { keys, retains_keys }
}

/// What an item that leaves out one of its list's keys is taken to have.
pub(super) fn default_key(item: &str, key: &str) -> Option<&'static str> {
    matches!((item, key), ("ContainerPort" | "ServicePort", "protocol")).then_some("TCP")
}
