//! The checks of a StorageCluster.

use std::collections::HashMap;
use std::net::IpAddr;

use qd_manifest::{FieldPath, Json};
use qd_model::storage::{Driver, NodeSpec, owning_cluster};
use qd_model::{Report, from_value};
use qd_spec::RuleContext;
use qd_spec::validate::remaining_structure;
use serde_json::Value;

use crate::storage::hosts;
use crate::storage::rules::{
    IP_DUPLICATE, MIN_NODES, NODE_DUPLICATE, NODES_EMPTY, NodeDraft, SINGLE_ZONE, check_name, check_nodes, items,
};

pub(super) fn check(cluster: &Value, crd: &Value, context: &RuleContext, report: &mut Report) {
    let path = FieldPath::of("spec.storageNodes");
    let entries = cluster.list("spec.storageNodes").iter().enumerate();
    let nodes: Vec<NodeDraft> = entries.map(|(position, spec)| (path.index(position), spec)).collect();
    let driver = Driver::parse(cluster.text("spec.type"));
    if nodes.is_empty() {
        report.add(NODES_EMPTY, path, "Add at least one node.");
    } else if driver == Some(Driver::Glusterfs) {
        let zone = |spec| from_value::<NodeSpec>(spec).zone();
        if nodes.len() < 3 {
            report.add(
                MIN_NODES,
                path.clone(),
                format!("GlusterFS needs at least 3 nodes, and this has {}.", nodes.len()),
            );
        }
        if nodes.len() > 1 && nodes.iter().all(|(_, spec)| zone(spec) == zone(nodes[0].1)) {
            report.add(SINGLE_ZONE, path, "All nodes are in one zone, so one failure can take every copy.");
        }
    }
    repeats(&nodes, driver, report);
    check_name(cluster, 52, report);
    check_nodes(cluster, &nodes, report);
    if context.connected {
        hosts::check(cluster, &nodes, owning_cluster, context.snapshot, report);
    }
    remaining_structure(cluster, crd, report);
}

fn repeats(nodes: &[NodeDraft], driver: Option<Driver>, report: &mut Report) {
    let (mut hosts, mut addresses) = (HashMap::new(), HashMap::new());
    for (number, (path, spec)) in (1..).zip(nodes) {
        if let Some(host) = spec.stated("nodeName").filter(|_| driver.is_some_and(Driver::is_deployed)) {
            let first = *hosts.entry(host).or_insert(number);
            if first != number {
                report.add(
                    NODE_DUPLICATE,
                    path.key("nodeName"),
                    format!("Node {first} is already on {host}, and a host takes one."),
                );
            }
        }
        for (path, address) in items(path, spec, "storageNetwork.ips").filter(|(_, address)| !address.is_empty()) {
            let canonical = address.parse::<IpAddr>().map_or_else(|_| address.to_lowercase(), |ip| ip.to_string());
            let first = *addresses.entry(canonical).or_insert(number);
            if first != number {
                report.add(IP_DUPLICATE, path, format!("Node {first} already has the address {address}."));
            }
        }
    }
}
