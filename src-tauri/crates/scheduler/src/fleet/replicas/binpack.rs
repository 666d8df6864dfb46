//! Binpack: clusters filled one after another.

use std::cmp::Ordering;
use std::num::Wrapping;

use rustc_hash::FxHashSet;

use super::Division;
use super::allotment::Allotment;
use super::target::{Target, UNLIMITED, subset};
use crate::fleet::int::{Int, ZERO};
use crate::fleet::unit::Unit;

pub(super) fn divide<'a>(unit: &Unit, targets: Vec<Target<'a>>, total: Int) -> Division<'a> {
    let no_overflow = vec![ZERO; targets.len()];
    if !is_forced(unit, &targets) && has_unsettled_pods(unit) {
        let plan = targets.iter().map(|target| target.have).collect();
        return Division { targets, ideal: None, plan, overflow: no_overflow, remainder: None };
    }
    let Allotment { plan: ideal, overflow, .. } = fill(&targets, total);
    let scheduled =
        |target: &Target| Wrapping(unit.auto_migration.scheduled.get(&target.cluster.name).copied().unwrap_or(0));
    let settled: Int = targets.iter().map(|target| scheduled(target).min(target.limit)).sum();
    let (plan, overflow) = if !unit.keep && settled == total {
        (targets.iter().map(scheduled).collect(), no_overflow)
    } else if unit.policy.avoids_disruption() {
        let most = if unit.keep { UNLIMITED } else { (total - settled).max(ZERO) };
        (approach(&targets, &ideal, total), overflow.into_iter().map(|waiting| waiting.min(most)).collect())
    } else {
        (ideal.clone(), overflow)
    };
    Division { targets, ideal: Some(ideal), plan, overflow, remainder: None }
}

fn is_forced(unit: &Unit, targets: &[Target]) -> bool {
    let selected: FxHashSet<_> = targets.iter().map(|target| &target.cluster.name).collect();
    unit.current.keys().any(|name| !selected.contains(name)) || targets.iter().any(|target| target.have > target.limit)
}

/// Whether some pod is neither scheduled nor known to be unschedulable.
fn has_unsettled_pods(unit: &Unit) -> bool {
    let expected = |name: &String| unit.auto_migration.estimated.get(name).copied().unwrap_or_else(|| unit.have(name));
    unit.auto_migration.scheduled.iter().any(|(name, scheduled)| *scheduled != expected(name))
}

/// Only adds or only removes replicas. The sum of `ideal` decides which, and `total` decides how many.
fn approach(targets: &[Target], ideal: &[Int], total: Int) -> Vec<Int> {
    let mut plan: Vec<_> = targets.iter().map(Target::base).collect();
    let running: Int = plan.iter().sum();
    match running.cmp(&ideal.iter().sum()) {
        Ordering::Equal => {}
        Ordering::Greater => {
            let (positions, mut over) = subset(targets, ideal, |target, ideal| {
                (target.base() > ideal).then(|| target.bounded_only_by(target.base()))
            });
            over.reverse();
            for (index, removed) in positions.into_iter().rev().zip(fill(&over, running - total).plan) {
                plan[index] -= removed;
            }
        }
        Ordering::Less => {
            let (positions, under) = subset(targets, ideal, |target, ideal| {
                (target.base() < ideal).then(|| Target { max: target.headroom(), estimate: UNLIMITED, ..target })
            });
            for (index, added) in positions.into_iter().zip(fill(&under, total - running).plan) {
                plan[index] += added;
            }
        }
    }
    plan
}

fn fill(targets: &[Target], count: Int) -> Allotment {
    let mut all = Allotment::of_minimums(targets, 0..targets.len(), count);
    for (index, target) in targets.iter().enumerate() {
        let allowed = (all.plan[index] + all.left).min(target.max).min(target.limit);
        let got = allowed.min(target.estimate);
        all.overflow[index] = all.overflow[index].max(allowed - got);
        all.set(index, got);
    }
    all
}
