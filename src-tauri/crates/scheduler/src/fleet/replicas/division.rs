//! The result of the replicas stage.

use super::target::Target;
use super::weights::Remainder;
use crate::fleet::int::Int;

/// Every list is by position among the selected clusters.
pub struct Division<'a> {
    pub targets: Vec<Target<'a>>,
    /// The plan if nothing were running yet. `None` where Binpack puts planning off.
    pub ideal: Option<Vec<Int>>,
    pub plan: Vec<Int>,
    pub overflow: Vec<Int>,
    pub remainder: Option<Remainder>,
}

impl Division<'_> {
    pub fn counts(&self) -> impl Iterator<Item = i64> {
        self.plan.iter().zip(&self.overflow).map(|(plan, overflow)| (plan + overflow).0)
    }
}
