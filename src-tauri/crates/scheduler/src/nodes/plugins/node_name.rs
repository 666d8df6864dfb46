//! A pod that names a node runs there or nowhere.

use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Obstacle;

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let named = cycle.candidate.pod.node.as_deref()?;
    Some(Box::new(move |node, obstacles| {
        obstacles.extend((node.name != named).then_some(Obstacle::OtherNodeNamed(named)))
    }))
}
