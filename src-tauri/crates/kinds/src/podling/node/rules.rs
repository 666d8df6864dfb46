//! The checks of a node's registration.

use qd_manifest::FieldPath;
use qd_model::podling::{Amounts, Node, Registration};
use qd_model::{Quantity, Report, from_value_strict};
use qd_spec::RuleContext;
use serde_json::Value;

use crate::podling::rules::{AMOUNT, Check, IDLE_NODE, NAME_TAKEN};

pub(super) fn check(document: &Value, context: &RuleContext, report: &mut Report) {
    let Ok(node) = from_value_strict::<Registration>(document) else { return };
    let mut check = Check::new(context, report);
    check.required(FieldPath::of("hostname"), &node.hostname, "Give the worker's host name.");
    check.port(FieldPath::of("port"), node.port, 1);
    let mut amount = |field, text: &str| match text.trim().parse::<Quantity>() {
        Ok(amount) if amount > Quantity::ZERO => Some(amount),
        other => {
            report.add(
                AMOUNT,
                FieldPath::of(field),
                other.map_or_else(|error| format!("{error}."), |_| "This must be above 0.".to_owned()),
            );
            None
        }
    };
    if let (Some(cpu), Some(memory)) = (amount("cpu", &node.cpu), amount("memory", &node.memory))
        && (Amounts { cpu: cpu.millis(), memory: memory.units() }).slots() == 0
    {
        report.add(
            IDLE_NODE,
            FieldPath::of(if cpu.millis() < 1000 { "cpu" } else { "memory" }),
            "A node under 1 core or 1Gi (1G is under) never gets work.",
        );
    }
    let nodes = context.stored.seen_summaries::<Node>();
    if nodes.any(|(_, own)| (&own.hostname, own.port) == (&node.hostname, node.port)) == Ok(true) {
        report.add(NAME_TAKEN, FieldPath::of("hostname"), "A node has this address already. This makes a second one.");
    }
}
