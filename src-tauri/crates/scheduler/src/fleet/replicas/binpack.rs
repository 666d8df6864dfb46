//! Binpack: clusters filled one after another.

use std::cmp::Ordering;
use std::num::Wrapping;

use rustc_hash::FxHashSet;

use super::{Allotment, Division, Seat, UNLIMITED, subset};
use crate::fleet::run::{Int, ZERO};
use crate::fleet::unit::Unit;

pub(super) fn divide<'a>(unit: &Unit, seats: Vec<Seat<'a>>, total: Int) -> Division<'a> {
    let no_overflow = vec![ZERO; seats.len()];
    if !is_forced(unit, &seats) && has_unsettled_pods(unit) {
        let plan = seats.iter().map(|seat| seat.have).collect();
        return Division { seats, ideal: None, plan, overflow: no_overflow, remainder: None };
    }
    let Allotment { plan: ideal, overflow, .. } = fill(&seats, total);
    let scheduled = |seat: &Seat| Wrapping(unit.pressure.scheduled.get(&seat.cluster.name).copied().unwrap_or(0));
    let settled: Int = seats.iter().map(|seat| scheduled(seat).min(seat.limit)).sum();
    let (plan, overflow) = if !unit.keep && settled == total {
        (seats.iter().map(scheduled).collect(), no_overflow)
    } else if unit.policy.avoids_disruption() {
        let most = if unit.keep { UNLIMITED } else { (total - settled).max(ZERO) };
        (approach(&seats, &ideal, total), overflow.into_iter().map(|waiting| waiting.min(most)).collect())
    } else {
        (ideal.clone(), overflow)
    };
    Division { seats, ideal: Some(ideal), plan, overflow, remainder: None }
}

fn is_forced(unit: &Unit, seats: &[Seat]) -> bool {
    let selected: FxHashSet<_> = seats.iter().map(|seat| &seat.cluster.name).collect();
    unit.current.keys().any(|name| !selected.contains(name)) || seats.iter().any(|seat| seat.have > seat.limit)
}

/// Whether some pod is neither scheduled nor known to be unschedulable.
fn has_unsettled_pods(unit: &Unit) -> bool {
    let expected = |name: &String| unit.pressure.estimated.get(name).copied().unwrap_or_else(|| unit.have(name));
    unit.pressure.scheduled.iter().any(|(name, scheduled)| *scheduled != expected(name))
}

/// Only adds or only removes replicas. The direction comes from the ideal's total, and the count from the one asked for.
fn approach(seats: &[Seat], ideal: &[Int], total: Int) -> Vec<Int> {
    let mut plan: Vec<_> = seats.iter().map(Seat::base).collect();
    let running: Int = plan.iter().sum();
    match running.cmp(&ideal.iter().sum()) {
        Ordering::Equal => {}
        Ordering::Greater => {
            let (positions, mut over) =
                subset(seats, ideal, |seat, ideal| (seat.base() > ideal).then(|| seat.bounded_only_by(seat.base())));
            over.reverse();
            for (index, removed) in positions.into_iter().rev().zip(fill(&over, running - total).plan) {
                plan[index] -= removed;
            }
        }
        Ordering::Less => {
            let (positions, under) = subset(seats, ideal, |seat, ideal| {
                (seat.base() < ideal).then(|| Seat { max: seat.headroom(), estimate: UNLIMITED, ..seat })
            });
            for (index, added) in positions.into_iter().zip(fill(&under, total - running).plan) {
                plan[index] += added;
            }
        }
    }
    plan
}

fn fill(seats: &[Seat], count: Int) -> Allotment {
    let mut all = Allotment::of_minimums(seats, 0..seats.len(), count);
    for (index, seat) in seats.iter().enumerate() {
        let allowed = (all.plan[index] + all.left).min(seat.max).min(seat.limit);
        let got = allowed.min(seat.estimate);
        all.overflow[index] = all.overflow[index].max(allowed - got);
        all.set(index, got);
    }
    all
}
