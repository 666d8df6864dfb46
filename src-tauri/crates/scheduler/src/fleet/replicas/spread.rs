//! Spread: replicas shared by weight.

use std::cmp::{Ordering, Reverse};
use std::num::Wrapping;

use super::Division;
use super::allotment::Allotment;
use super::target::{Target, subset};
use crate::fleet::SchedulingError;
use crate::fleet::int::{Int, ZERO};
use crate::fleet::unit::Unit;

/// A round that leaves replicas over normally fills a cluster, so there are no more rounds than clusters. Negative
/// weights can need a few more, or never finish.
const SPARE_ROUNDS: usize = 256;

pub(super) fn divide<'a>(unit: &Unit, targets: Vec<Target<'a>>, total: Int) -> Result<Division<'a>, SchedulingError> {
    let Allotment { plan: ideal, mut overflow, left } = share(&unit.key, &targets, total)?;
    if !unit.keep {
        overflow.iter_mut().for_each(|waiting| *waiting = left.min(*waiting).max(ZERO));
    }
    let plan = if unit.policy.avoids_disruption() { approach(&unit.key, &targets, &ideal)? } else { ideal.clone() };
    Ok(Division { targets, ideal: Some(ideal), plan, overflow, remainder: None })
}

/// Reaches the ideal's total by only adding or only removing replicas.
fn approach(key: &str, targets: &[Target], ideal: &[Int]) -> Result<Vec<Int>, SchedulingError> {
    let mut plan: Vec<_> = targets.iter().map(Target::base).collect();
    let (running, wanted): (Int, Int) = (plan.iter().sum(), ideal.iter().sum());
    let sign = match running.cmp(&wanted) {
        Ordering::Equal => return Ok(plan),
        Ordering::Less => Wrapping(1),
        Ordering::Greater => Wrapping(-1),
    };
    let (positions, movers) = subset(targets, ideal, |target, ideal| {
        let (weight, max) =
            ((ideal - target.base()) * sign, if sign > ZERO { target.headroom() } else { target.base() });
        (weight > ZERO).then(|| Target { weight, ..target.bounded_only_by(max) })
    });
    for (index, moved) in positions.into_iter().zip(share(key, &movers, (wanted - running) * sign)?.plan) {
        plan[index] += moved * sign;
    }
    Ok(plan)
}

fn share(key: &str, targets: &[Target], count: Int) -> Result<Allotment, SchedulingError> {
    let mut active: Vec<_> = (0..targets.len()).collect();
    active.sort_by_cached_key(|&index| {
        let name = targets[index].cluster.name.as_str();
        (Reverse(targets[index].weight), fnv1(name.bytes().chain(key.bytes())), name)
    });
    let mut all = Allotment::of_minimums(targets, active.iter().copied(), count);
    for _ in 0..targets.len() + SPARE_ROUNDS {
        let (pool, weights) = (all.left, active.iter().map(|&index| targets[index].weight).sum::<Int>());
        if pool <= ZERO || weights <= ZERO {
            return Ok(all);
        }
        let mut grew = false;
        active.retain(|&index| {
            let (target, had) = (&targets[index], all.plan[index]);
            let wanted = had + ((pool * target.weight + weights - Wrapping(1)) / weights).min(all.left);
            let allowed = wanted.min(target.max).min(target.limit);
            let got = allowed.min(target.estimate);
            all.overflow[index] += allowed - got;
            all.set(index, got);
            grew |= got > had;
            got == wanted
        });
        if !grew {
            return Ok(all);
        }
    }
    Err(SchedulingError::plugin(
        "With these weights the scheduler's division never settles. State weights of your own.",
    ))
}

fn fnv1(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(2_166_136_261, |hash: u32, byte| hash.wrapping_mul(16_777_619) ^ u32::from(byte))
}
