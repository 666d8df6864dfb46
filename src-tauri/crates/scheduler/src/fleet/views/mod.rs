//! Decisions as the window draws them.

mod bars;
mod impact;
mod leaving;
mod number;
mod preview;
mod subject;
mod trace;
mod triggers;
mod what_if;
mod workloads;

pub use impact::{FleetImpact, impact_of};
pub use preview::FleetPreview;
pub use what_if::{FleetWhatIf, what_if};
pub use workloads::FleetWorkloads;
