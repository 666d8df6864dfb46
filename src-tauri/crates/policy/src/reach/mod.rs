//! Which pods can reach which, by the NetworkPolicies that select them.
//!
//! `explain` decides one pair of ends and names the rules behind it. `grid` decides many pairs at once, for the
//! matrix and for Review. Both take their semantics from `network`.

mod answer;
mod check;
mod endpoint;
mod explain;
mod grid;
mod matrix;
mod network;
mod other_ends;
mod ports;
mod question;
#[cfg(test)]
mod tests;
mod workloads;

pub use answer::{ReachAnswer, ReachReason, ReachRoute};
pub use check::CHECK;
pub use matrix::{MatrixQuery, ReachMatrix, ReachParty, explain_cell, matrix};
pub use ports::Reachability;
pub use question::{QuestionError, ReachQuestion, ask};

use qd_model::kubernetes::{NAMESPACE, NETWORK_POLICY, POD_KINDS};

/// The kinds that [`ask`] and [`matrix`] read.
pub fn reads() -> Vec<&'static str> {
    [&[NETWORK_POLICY, NAMESPACE][..], &POD_KINDS, network::FOREIGN_KINDS].concat()
}
