//! A pod that sets `nodeName` can run only on that node.

use crate::nodes::framework::{Cycle, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

pub(super) fn filter<'a>(cycle: &Cycle<'a>, _: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    reasons
        .extend(cycle.incoming.pod.node.as_deref().filter(|named| *named != node.name).map(Reason::NodeNameMismatch));
}
