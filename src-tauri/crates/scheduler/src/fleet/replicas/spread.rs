//! Spread: replicas shared by weight.

use std::cmp::{Ordering, Reverse};
use std::num::Wrapping;

use super::{Allotment, Division, Seat, subset};
use crate::fleet::Failure;
use crate::fleet::run::{Int, ZERO};
use crate::fleet::unit::Unit;

/// A round that leaves replicas over normally retires a cluster. Negative weights can add a few rounds, or endless ones.
const SPARE_ROUNDS: usize = 256;

pub(super) fn divide<'a>(unit: &Unit, seats: Vec<Seat<'a>>, total: Int) -> Result<Division<'a>, Failure> {
    let Allotment { plan: ideal, mut overflow, left } = share(&unit.key, &seats, total)?;
    if !unit.keep {
        overflow.iter_mut().for_each(|waiting| *waiting = left.min(*waiting).max(ZERO));
    }
    let plan = if unit.policy.avoids_disruption() { approach(&unit.key, &seats, &ideal)? } else { ideal.clone() };
    Ok(Division { seats, ideal: Some(ideal), plan, overflow, remainder: None })
}

/// Reaches the ideal's total by only adding or only removing replicas.
fn approach(key: &str, seats: &[Seat], ideal: &[Int]) -> Result<Vec<Int>, Failure> {
    let mut plan: Vec<_> = seats.iter().map(Seat::base).collect();
    let (running, wanted): (Int, Int) = (plan.iter().sum(), ideal.iter().sum());
    let sign = match running.cmp(&wanted) {
        Ordering::Equal => return Ok(plan),
        Ordering::Less => Wrapping(1),
        Ordering::Greater => Wrapping(-1),
    };
    let (positions, movers) = subset(seats, ideal, |seat, ideal| {
        let (weight, max) = ((ideal - seat.base()) * sign, if sign > ZERO { seat.headroom() } else { seat.base() });
        (weight > ZERO).then(|| Seat { weight, ..seat.bounded_only_by(max) })
    });
    for (index, moved) in positions.into_iter().zip(share(key, &movers, (wanted - running) * sign)?.plan) {
        plan[index] += moved * sign;
    }
    Ok(plan)
}

fn share(key: &str, seats: &[Seat], count: Int) -> Result<Allotment, Failure> {
    let mut active: Vec<_> = (0..seats.len()).collect();
    active.sort_by_cached_key(|&index| {
        let name = seats[index].cluster.name.as_str();
        (Reverse(seats[index].weight), fnv1(name.bytes().chain(key.bytes())), name)
    });
    let mut all = Allotment::of_minimums(seats, active.iter().copied(), count);
    for _ in 0..seats.len() + SPARE_ROUNDS {
        let (pool, weights) = (all.left, active.iter().map(|&index| seats[index].weight).sum::<Int>());
        if pool <= ZERO || weights <= ZERO {
            return Ok(all);
        }
        let mut grew = false;
        active.retain(|&index| {
            let (seat, had) = (&seats[index], all.plan[index]);
            let wanted = had + ((pool * seat.weight + weights - Wrapping(1)) / weights).min(all.left);
            let allowed = wanted.min(seat.max).min(seat.limit);
            let got = allowed.min(seat.estimate);
            all.overflow[index] += allowed - got;
            all.set(index, got);
            grew |= got > had;
            got == wanted
        });
        if !grew {
            return Ok(all);
        }
    }
    Err(Failure::plugin("With these weights the scheduler's division never settles. State weights of your own."))
}

fn fnv1(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(2_166_136_261, |hash: u32, byte| hash.wrapping_mul(16_777_619) ^ u32::from(byte))
}
