//! Dynamic weights: a thousand points shared by free capacity.

use std::num::Wrapping;

use qd_model::kubeadmiral::{Resource, Supply};

use super::Target;
use crate::fleet::SchedulingError;
use crate::fleet::int::{Int, ZERO};
use crate::fleet::unit::Unit;

const POINTS: f64 = 1000.0;
/// No cluster weighs more than this many times its share of all that is allocatable.
const MOST_OVER_SHARE: f64 = 1.4;

/// What rounding left over, of either sign. The scheduler gives it to any of the heaviest clusters.
pub struct Remainder {
    pub amount: Int,
    /// Positions, by name. We choose the first.
    pub heaviest: Vec<usize>,
}

pub(super) fn by_capacity(unit: &Unit, targets: &mut [Target]) -> Result<Option<Remainder>, SchedulingError> {
    let mut requested = [Resource::Gpu, Resource::ReclaimedCpu].into_iter().filter(|own| unit.request(*own).is_some());
    let resource = requested.next().unwrap_or(Resource::Cpu);
    let (allocatable, all_allocatable) = amounts(targets, resource, |supply| supply.allocatable)?;
    let (available, all_available) = amounts(targets, resource, |supply| supply.available.map(|amount| amount.max(0)))?;

    let even = (POINTS / targets.len() as f64).round();
    if all_available == 0.0 {
        targets.iter_mut().for_each(|target| target.weight = Wrapping(even as i64));
        return Ok(None);
    }
    let limit = |own: f64| {
        if all_allocatable == 0.0 { even } else { (own / all_allocatable * POINTS * MOST_OVER_SHARE).round() }
    };
    let capped =
        available.iter().zip(allocatable).map(|(free, own)| (free / all_available * POINTS).round().min(limit(own)));
    let capped: Vec<_> = capped.collect();
    let all_capped: f64 = capped.iter().sum();
    if all_capped == 0.0 {
        return Ok(None);
    }
    for (target, capped) in targets.iter_mut().zip(capped) {
        target.weight = Wrapping((capped / all_capped * POINTS).round() as i64);
    }

    let amount = Wrapping(POINTS as i64) - targets.iter().map(|target| target.weight).sum::<Int>();
    let top = targets.iter().map(|target| target.weight).max();
    let mut heaviest: Vec<_> = (0..targets.len()).filter(|index| Some(targets[*index].weight) == top).collect();
    heaviest.sort_by_key(|index| &targets[*index].cluster.name);
    targets[heaviest[0]].weight += amount;
    Ok((amount != ZERO).then_some(Remainder { amount, heaviest }))
}

/// Each cluster's amount, CPU in whole cores, and their sum.
fn amounts(
    targets: &[Target],
    resource: Resource,
    pick: fn(Supply) -> Option<i64>,
) -> Result<(Vec<f64>, f64), SchedulingError> {
    let stated = |target: &Target| pick(target.cluster.supply(resource));
    let whole = |amount: i64| if resource == Resource::Cpu { amount / 1000 + (amount % 1000).signum() } else { amount };
    let each: Vec<_> = targets.iter().map(|target| stated(target).map_or(0, whole) as f64).collect();
    let sum: f64 = each.iter().sum();
    if resource == Resource::ReclaimedCpu
        && sum != 0.0
        && let Some(target) = targets.iter().find(|target| stated(target).is_none())
    {
        return Err(SchedulingError::plugin(format!(
            "{} is selected but reports no reclaimed CPU, and that fails the whole run. Leave it out, or state weights.",
            target.cluster.name
        )));
    }
    Ok((each, sum))
}
