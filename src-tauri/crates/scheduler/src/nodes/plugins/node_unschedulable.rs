//! A cordoned node takes only pods that tolerate the cordon.

use qd_model::kubernetes::{CORDON_TAINT, Effect, Taint};

use crate::nodes::framework::{Cycle, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    let cordon = Taint { key: CORDON_TAINT.into(), value: String::new(), effect: Effect::NoSchedule };
    state.tolerates_cordon = cycle.shape.tolerates(&cordon);
}

pub(super) fn filter<'a>(_: &Cycle<'a>, state: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    reasons.extend((node.summary.unschedulable && !state.tolerates_cordon).then_some(Reason::Cordoned));
}
