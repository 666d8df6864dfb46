//! One table, one search and one list of problems over several connections.

pub mod attention;
mod columns;
mod follow;
pub mod search;
pub mod table;

pub use columns::MergedColumns;
pub use follow::{ConnectionGap, GapCause};
