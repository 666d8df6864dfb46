//! A pod that names a node runs there or nowhere.

use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Reason;

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let named = cycle.incoming.pod.node.as_deref()?;
    Some(Box::new(move |node, reasons| reasons.extend((node.name != named).then_some(Reason::NodeNameMismatch(named)))))
}
