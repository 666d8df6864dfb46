//! Where the scheduler's answer is likely to surprise, in plain words. An oddity that changes nothing gets no warning.

mod chance;
mod checks;
mod division;
mod inputs;
mod list;
mod overrides;
mod run;
mod stages;

pub(super) use checks::{about, about_reading};
pub use list::FleetNote;
pub(super) use overrides::{OVERRIDE_FAILED, OVERRIDES_POLICY};
