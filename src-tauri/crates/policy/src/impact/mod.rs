//! What a change breaks and what is broken already, from the index of who refers to whom.

mod budgets;
mod edits;
mod effects;
mod graph;
mod lost;
mod map;
mod missing;
mod problems;
mod restart;
mod services;
mod sources;
#[cfg(test)]
mod tests;
mod used_by;
mod users;
mod wording;

pub use map::{ApplicationMap, MapEdge, MapNode, MapQuery, MapStart, map_reads};
pub use problems::{NAMES_READ, ProblemBasis, Problems, problem_reads};
pub use restart::{RESTART_CHECK, Restart, restarts};
pub use used_by::{UsedBy, used_by, used_by_reads};

use crate::{Check, Consequence, ObjectChange, Read, Transition};
use edits::{Edit, Edits};

/// What a change or a delete breaks.
pub const CHECK: Check = Check { reads, consequences };

fn reads(change: &ObjectChange) -> Vec<Read> {
    let edit = Edit::new(0, change, change);
    [lost::reads, missing::reads, services::reads, budgets::reads].iter().flat_map(|reads| reads(&edit)).collect()
}

fn consequences(transition: &Transition) -> Vec<Consequence> {
    let edits = Edits::of(transition);
    let (before, after) = edits.graphs(transition);
    [
        lost::consequences(&edits, &after),
        missing::consequences(&edits, &after),
        services::consequences(&edits, &before, &after),
        budgets::consequences(&edits, &before, &after),
    ]
    .concat()
}
