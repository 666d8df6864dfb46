//! What changed, when and by whom: the changes seen while connected, history, rollouts, Helm revisions and events, merged.

mod changes;
mod difference;
mod events;
mod item;
mod releases;
mod rollouts;
mod scope;
mod view;

pub use difference::{compare_revisions, difference};
pub use item::{TimelineDifference, TimelineItem, TimelineSource};
pub use view::{Timeline, TimelineQuery, record, watch};

pub use crate::recorder::{ObjectName, Watched};
