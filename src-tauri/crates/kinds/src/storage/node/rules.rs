//! The checks of a StorageNode.

use qd_manifest::{FieldPath, Json};
use qd_model::Report;
use qd_spec::RuleContext;
use qd_spec::validate::remaining_structure;
use serde_json::Value;

use crate::storage::hosts;
use crate::storage::rules::{check_name, check_nodes};

pub(super) fn check(node: &Value, crd: &Value, context: &RuleContext, report: &mut Report) {
    let nodes = [(FieldPath::of("spec"), node.at("spec"))];
    check_name(node, 63, report);
    check_nodes(node, &nodes, report);
    if context.connected {
        hosts::check(node, &nodes, |stored| Some(&stored.meta.name), context.snapshot, report);
    }
    remaining_structure(node, crd, report);
}
