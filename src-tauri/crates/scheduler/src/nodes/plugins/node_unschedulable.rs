//! A cordoned node takes only pods that tolerate the cordon.

use qd_model::kubernetes::{CORDON_TAINT, Effect, Taint};

use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Reason;

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let cordon = Taint { key: CORDON_TAINT.into(), value: String::new(), effect: Effect::NoSchedule };
    if cycle.shape.tolerates(&cordon) {
        return None;
    }
    Some(Box::new(|node, reasons| reasons.extend(node.summary.unschedulable.then_some(Reason::Cordoned))))
}
