//! What a cluster would allow, and what a change would break. Pure functions of snapshots, with no I/O.

pub mod access;
pub mod admission;
pub mod impact;
pub mod reach;
#[cfg(test)]
mod testing;
mod transition;

pub use transition::{Check, Consequence, ObjectChange, Read, Transition};

/// Everything that Review asks about a change.
pub const CHECKS: &[Check] = &[
    impact::CHECK,
    impact::RESTART_CHECK,
    access::CHECK,
    admission::SECURITY_CHECK,
    admission::LIMITS_CHECK,
    admission::OBJECTS_CHECK,
    reach::CHECK,
];
