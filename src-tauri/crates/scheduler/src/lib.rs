//! Placement previews: pure functions from objects to a decision with its reasons. No I/O.

pub mod fleet;
pub mod nodes;
pub mod podling;
pub mod storage;
