//! The designed forms of the built-in kinds, and what a new object of each starts as.

mod cluster;
mod config;
mod container;
pub(crate) mod derived;
mod metadata;
mod network;
mod placement;
mod pod;
mod schedule;
#[cfg(test)]
mod tests;
mod volumes;
mod workloads;

pub use metadata::{blank, identity, labels_and_annotations};
pub use placement::{taints, tolerations};
use serde_json::Value;

use super::kinds::*;
use crate::form::Form;
use crate::registry::KindDef;

type Design = (fn(&Value) -> Form, fn(&str) -> String);

pub(super) fn attach(kind: &mut KindDef) {
    let (form, blank): Design = match &*kind.info.id {
        POD => (pod::form, pod::blank),
        DEPLOYMENT => (workloads::deployment, workloads::blank_deployment),
        STATEFUL_SET => (workloads::stateful_set, workloads::blank_stateful_set),
        DAEMON_SET => (workloads::daemon_set, workloads::blank_daemon_set),
        JOB => (workloads::job, workloads::blank_job),
        CRON_JOB => (workloads::cron_job, workloads::blank_cron_job),
        SERVICE => (network::service, network::blank_service),
        INGRESS => (network::ingress, network::blank_ingress),
        CONFIG_MAP => (config::config_map, config::blank_config_map),
        SECRET => (config::secret, config::blank_secret),
        CLAIM => (volumes::claim, volumes::blank_claim),
        NAMESPACE => (cluster::namespace, cluster::blank_namespace),
        NODE => (cluster::node, cluster::blank_node),
        _ => return,
    };
    (kind.form, kind.blank) = (Some(form), Some(blank));
}
