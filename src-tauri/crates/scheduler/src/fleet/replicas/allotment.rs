//! Handing out replicas, as both strategies do it.

use super::target::Target;
use crate::fleet::int::{Int, ZERO};

/// A count handed out among targets, by position.
pub(super) struct Allotment {
    pub plan: Vec<Int>,
    /// Replicas left waiting in a cluster that is thought to be full.
    pub overflow: Vec<Int>,
    pub left: Int,
}

impl Allotment {
    /// Both strategies begin with the minimums, even where they exceed a maximum.
    pub fn of_minimums(targets: &[Target], order: impl Iterator<Item = usize>, count: Int) -> Self {
        let mut all = Self { plan: vec![ZERO; targets.len()], overflow: vec![ZERO; targets.len()], left: count };
        for index in order {
            let target = &targets[index];
            let wanted = target.min.min(all.left).min(target.limit);
            let got = wanted.min(target.estimate);
            all.overflow[index] = wanted - got;
            all.set(index, got);
        }
        all
    }

    pub fn set(&mut self, index: usize, count: Int) {
        self.left -= count - self.plan[index];
        self.plan[index] = count;
    }
}
