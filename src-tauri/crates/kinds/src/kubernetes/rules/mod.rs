//! What the API server 1.34 refuses in built-in kinds, and what it accepts but nobody means.
//!
//! The rules read a manifest as it is written, so each takes the server's defaults into account itself. Field names,
//! types and fixed choices are the schema's business.

pub(crate) mod advice;
pub(crate) mod autoscaler;
pub(crate) mod claim;
pub(crate) mod classes;
pub(crate) mod config;
pub(crate) mod container;
pub(crate) mod crd;
pub(crate) mod disruption_budget;
pub(crate) mod endpoints;
pub(crate) mod environment;
mod field;
mod immutable;
pub(crate) mod job;
#[cfg(test)]
mod kind_tests;
pub(crate) mod lease;
pub(crate) mod limit_range;
pub(crate) mod metadata;
pub(crate) mod neighbour_index;
pub(crate) mod network_policy;
mod pattern;
pub(crate) mod persistent_volume;
pub(crate) mod pod;
mod pod_context;
pub(crate) mod probes;
pub(crate) mod quota;
pub(crate) mod rbac;
pub(crate) mod resources;
pub(crate) mod scheduling;
pub(crate) mod security;
pub(crate) mod selectors;
mod structural;
pub(crate) mod syntax;
#[cfg(test)]
mod tests;
pub(crate) mod updates;
pub(crate) mod volumes;
pub(crate) mod webhooks;
pub(crate) mod workloads;

pub(crate) use field::Field;

qd_model::rules! {
    REQUIRED: Error "kubernetes.required" "A field that the API server requires is missing or empty.";
    FORMAT: Error "kubernetes.format" "A name, label, path, address or schedule is not written as the API server demands.";
    RANGE: Error "kubernetes.range" "A number, a size or a count is out of range.";
    UNSUPPORTED: Error "kubernetes.unsupported" "The value is not one of those allowed in this place.";
    DUPLICATE: Error "kubernetes.duplicate" "A name, port or path that must be unique is used twice.";
    CONFLICT: Error "kubernetes.conflict" "A field is ruled out by another field, or by the kind that it is in.";
    UNDECLARED: Error "kubernetes.undeclared" "A volume, container or claim is named that the pod does not have, or a field that the schema does not have.";
    OVER_LIMIT: Error "kubernetes.over-limit" "A request does not agree with its limit.";
    SELECTOR_MISMATCH: Error "kubernetes.selector-mismatch" "A workload's selector does not match its own pod template.";
    IMMUTABLE: Error "kubernetes.immutable" "The field cannot be changed on the object that exists.";
    IMMUTABLE_IF_APPLIED: Warning "kubernetes.immutable-if-applied" "The field of a file cannot be changed on an object that was made from it.";
    ODD_UNIT: Warning "kubernetes.odd-unit" "An amount has a unit that nobody means, such as `memory: 100m` or `cpu: 1Gi`.";
    DECIMAL_MODE: Warning "kubernetes.decimal-mode" "A file mode such as `400` lacks the leading zero that makes it octal.";
    UNKNOWN_PORT: Warning "kubernetes.unknown-port" "A probe, a hook or a Service names a port that no container declares.";
    SELECTS_NOTHING: Warning "kubernetes.selects-nothing" "A Service's selector matches no pod and no pod template.";
    MISSING_OBJECT: Warning "kubernetes.missing-object" "A ConfigMap, Secret, volume claim or Service that is needed does not exist.";
    MISSING_KEY: Warning "kubernetes.missing-key" "A ConfigMap or Secret lacks the key that is read from it.";
    NODE_PORT: Warning "kubernetes.node-port" "A node port is outside the range that clusters have by default.";
    SHADOWED: Warning "kubernetes.shadowed" "An environment variable is set twice, and the later value hides the earlier.";
    GATED: Warning "kubernetes.gated" "The field needs a feature gate that is off by default, and is dropped or refused without it.";
}
