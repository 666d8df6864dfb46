//! A pod that sets `nodeName` can run only on that node.

use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Reason;

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let named = cycle.incoming.pod.node.as_deref()?;
    Some(Box::new(move |node, reasons| reasons.extend((node.name != named).then_some(Reason::NodeNameMismatch(named)))))
}
