//! Choosing a strategy and its weights.

use std::num::Wrapping;

use qd_model::kubeadmiral::Strategy;

use super::division::Division;
use super::target::Target;
use super::{binpack, spread, weights};
use crate::fleet::SchedulingError;
use crate::fleet::candidate::Candidate;
use crate::fleet::int::Int;
use crate::fleet::unit::Unit;

/// Divides `total` replicas among the selected clusters.
pub(crate) fn divide<'a>(unit: &Unit, selected: &[Candidate<'a>], total: Int) -> Result<Division<'a>, SchedulingError> {
    let mut targets: Vec<_> = selected.iter().map(|candidate| Target::new(unit, candidate.cluster)).collect();
    match unit.policy.replicas_strategy {
        Strategy::Binpack => Ok(binpack::divide(unit, targets, total)),
        Strategy::Spread => {
            let remainder =
                if unit.states(|own| own.weight) { None } else { weights::by_capacity(unit, &mut targets)? };
            Ok(Division { remainder, ..spread::divide(unit, targets, total)? })
        }
    }
}

impl Division<'_> {
    /// The division if the dynamic weights' remainder went to another of the heaviest clusters.
    pub fn with_remainder_at(&self, unit: &Unit, index: usize) -> Option<Self> {
        let (remainder, mut targets) = (self.remainder.as_ref()?, self.targets.clone());
        targets[remainder.heaviest[0]].weight -= remainder.amount;
        targets[index].weight += remainder.amount;
        spread::divide(unit, targets, Wrapping(unit.total?)).ok()
    }
}
