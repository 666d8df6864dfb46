//! Decisions as the window draws them.

mod bars;
mod followers;
mod impact;
mod leaving;
mod number;
mod overridden;
mod preview;
mod subject;
mod trace;
mod triggers;
mod what_if;
mod workloads;

pub use followers::{Follower, followers, newly_left_behind};
pub use impact::{FleetImpact, impact_of};
pub use preview::FleetPreview;
pub use subject::FleetSubject;
pub use what_if::{FleetWhatIf, what_if};
pub use workloads::FleetWorkloads;
