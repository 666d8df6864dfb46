//! What the API server 1.34 refuses in built-in kinds, and what it accepts but nobody means.
//!
//! The rules read a manifest as it is written, so each takes the server's defaults into account itself. Field names,
//! types and fixed choices are the schema's business.

mod advice;
mod claim;
mod config;
mod container;
mod cron;
mod environment;
mod field;
mod ingress;
mod job;
mod metadata;
mod node;
mod pod;
mod probes;
mod resources;
mod scheduling;
mod security;
mod selectors;
mod service;
mod syntax;
#[cfg(test)]
mod tests;
mod volumes;
mod workloads;

use field::Field;
pub(crate) use metadata::check as metadata;

use super::*;
use crate::registry::KindDef;

crate::rules! {
    REQUIRED: Error "kubernetes.required" "A field that the API server requires is missing or empty.";
    FORMAT: Error "kubernetes.format" "A name, label, path, address or schedule is not written as the API server demands.";
    RANGE: Error "kubernetes.range" "A number, a size or a count is out of range.";
    UNSUPPORTED: Error "kubernetes.unsupported" "The value is not one of those allowed in this place.";
    DUPLICATE: Error "kubernetes.duplicate" "A name, port or path that must be unique is used twice.";
    CONFLICT: Error "kubernetes.conflict" "A field is ruled out by another field, or by the kind that it is in.";
    UNDECLARED: Error "kubernetes.undeclared" "A volume, container or claim is named that the pod does not have.";
    OVER_LIMIT: Error "kubernetes.over-limit" "A request does not agree with its limit.";
    SELECTOR_MISMATCH: Error "kubernetes.selector-mismatch" "A workload's selector does not match its own pod template.";
    ODD_UNIT: Warning "kubernetes.odd-unit" "An amount has a unit that nobody means, such as `memory: 100m` or `cpu: 1Gi`.";
    DECIMAL_MODE: Warning "kubernetes.decimal-mode" "A file mode such as `400` lacks the leading zero that makes it octal.";
    UNKNOWN_PORT: Warning "kubernetes.unknown-port" "A probe, a hook or a Service names a port that no container declares.";
    SELECTS_NOTHING: Warning "kubernetes.selects-nothing" "A Service's selector matches no pod and no pod template.";
    MISSING_OBJECT: Warning "kubernetes.missing-object" "A ConfigMap, Secret, volume claim or Service that is needed does not exist.";
    MISSING_KEY: Warning "kubernetes.missing-key" "A ConfigMap or Secret lacks the key that is read from it.";
    NODE_PORT: Warning "kubernetes.node-port" "A node port is outside the range that clusters have by default.";
    SHADOWED: Warning "kubernetes.shadowed" "An environment variable is set twice, and the later value hides the earlier.";
    GATED: Warning "kubernetes.gated" "The field needs a feature gate that is off by default, and is dropped without it.";
}

const WORKLOADS: [&str; 6] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, JOB, CRON_JOB];

macro_rules! run {
    ($check:path) => {
        Some(|document, _, report| Field::check(document, report, $check))
    };
    ($check:path, $advice:path) => {
        Some(|document, surroundings, report| {
            Field::check(document, report, |root| {
                $check(root);
                $advice(root, surroundings);
            })
        })
    };
}

pub(super) fn attach(kind: &mut KindDef) {
    kind.rules = match &*kind.info.id {
        POD => run!(pod::pod, advice::pod),
        DEPLOYMENT => run!(workloads::deployment, advice::workload),
        STATEFUL_SET => run!(workloads::stateful_set, advice::workload),
        DAEMON_SET => run!(workloads::daemon_set, advice::workload),
        REPLICA_SET => run!(workloads::replica_set, advice::workload),
        JOB => run!(job::job, advice::workload),
        CRON_JOB => run!(job::cron_job, advice::workload),
        SERVICE => run!(service::service, advice::service),
        INGRESS => run!(ingress::ingress, advice::ingress),
        CONFIG_MAP => run!(config::config_map),
        SECRET => run!(config::secret),
        CLAIM => run!(claim::claim),
        NAMESPACE => run!(metadata::namespace),
        NODE => run!(node::node),
        _ => return,
    };
    match &*kind.info.id {
        SERVICE => kind.also_reads(&[&WORKLOADS[..], &[POD]].concat()),
        INGRESS => kind.also_reads(&[SERVICE]),
        id if id == POD || WORKLOADS.contains(&id) => kind.also_reads(&[CONFIG_MAP, SECRET, CLAIM]),
        _ => {}
    }
}
