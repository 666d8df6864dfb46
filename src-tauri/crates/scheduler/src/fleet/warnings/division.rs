//! Oddities of dividing replicas.

use qd_model::Health;
use qd_model::kubeadmiral::Placement;

use super::list::Warnings;
use crate::fleet::int::{Int, ZERO};
use crate::fleet::replicas::{Division, Target};
use crate::fleet::text::in_brief;
use crate::fleet::unit::Unit;

pub(super) fn check(unit: &Unit, division: &Division, found: &mut Warnings) {
    let total = i128::from(unit.total.unwrap_or(0));
    let Some(ideal) = &division.ideal else {
        if sum(&division.plan) != total {
            let running = sum(&division.plan);
            let message = format!(
                "Binpack waits while some pod's fate is unknown, so there stay {running} replicas, not {total}."
            );
            found.warn("binpack-deferred", message);
        }
        return;
    };
    totals(unit, division, total, found);
    bounds(unit, division, found);
    if !unit.packs() {
        weights(unit, division, ideal, total, found);
    }
    let within_limits =
        division.targets.iter().zip(&division.plan).all(|(target, count)| *count <= target.limit.min(target.estimate));
    if !unit.current.is_empty() && within_limits && *ideal != division.plan && sum(ideal) == sum(&division.plan) {
        let counts = division.targets.iter().zip(ideal).filter(|(_, count)| **count != ZERO);
        let ideal: Placement = counts.map(|(target, count)| (target.cluster.name.clone(), Some(count.0))).collect();
        let (id, cause) = if unit.current.values().any(Option::is_none) {
            ("duplicate-to-divide", "Going from Duplicate to Divide only removes replicas")
        } else {
            (
                "default-avoids-disruption",
                "To avoid disruption, no running replica moves to meet weights, minimums or maximums",
            )
        };
        found.warn(id, format!("{cause}. With avoidDisruption off, it would be: {}.", in_brief(&ideal)));
    }
}

fn sum(counts: &[Int]) -> i128 {
    counts.iter().map(|count| i128::from(count.0)).sum()
}

/// The names of the clusters whose target and count meet a condition.
fn names_where<'d>(
    division: &'d Division,
    counts: &'d [Int],
    meets: impl Fn(&Target, Int) -> bool,
) -> impl Iterator<Item = &'d String> {
    division
        .targets
        .iter()
        .zip(counts)
        .filter(move |(target, count)| meets(target, **count))
        .map(|(target, _)| &target.cluster.name)
}

fn totals(unit: &Unit, division: &Division, total: i128, found: &mut Warnings) {
    let (planned, waiting) = (sum(&division.plan), sum(&division.overflow));
    let (placed, spreads) = (planned + waiting, !unit.packs());
    if placed < total {
        let (id, cause) = match (
            spreads && division.targets.iter().all(|target| target.weight == ZERO),
            unit.states(|own| own.weight),
        ) {
            (true, true) => ("all-weights-zero", "Every selected cluster weighs 0"),
            (true, false) => ("weights-collapse", "Every cluster's share of the free capacity rounds to a weight of 0"),
            (false, _) => ("replicas-dropped", "Maximums, taints and migration limits leave no room for the rest"),
        };
        let everywhere =
            if placed == 0 && !unit.current.is_empty() { " This removes the workload from every cluster." } else { "" };
        let message = format!(
            "Only {placed} of {total} replicas are placed, and KubeAdmiral reports no error. {cause}.{everywhere}"
        );
        found.add(Health::Failing, id, message);
    } else if planned > total && !spreads {
        let message = format!(
            "Binpack overshoots while clusters are thought full: {placed} replicas where {total} were asked for."
        );
        found.warn("binpack-scale-up-ignores-estimate", message);
    } else if placed > total {
        let kept = unit.policy.auto_migration.as_ref().is_some_and(|auto| auto.keep_unschedulable_replicas);
        let note =
            if kept || unit.policy.avoids_disruption() { "" } else { " Without avoidDisruption they are always kept." };
        let message = format!(
            "{waiting} unschedulable replicas are left waiting, which makes {placed} in all, not {total}.{note}"
        );
        found.warn("overflow-exceeds-total", message);
    }
}

fn bounds(unit: &Unit, division: &Division, found: &mut Warnings) {
    let plan = &division.plan;
    found.warn_of("negative-replicas", names_where(division, plan, |_, count| count < ZERO), |names| {
        format!("The scheduler arrives at a negative replica count for {names}, which the member will refuse. State weights of your own.")
    });
    found.warn_of(
        "min-above-max",
        names_where(division, plan, |target, count| target.min > target.max && count > target.max),
        |names| format!("The minimum beats the maximum in {names}."),
    );
    if unit.packs() {
        found.warn_of(
            "binpack-limit-exceeded",
            names_where(division, plan, |target, count| count > target.limit),
            |names| format!("Binpack goes past the migration's limitedCapacity in {names}."),
        );
        let past_estimate = |target: &Target, count| count > target.estimate && count > target.base();
        if sum(plan) <= unit.total.unwrap_or(0).into() {
            found.warn_of("binpack-scale-up-ignores-estimate", names_where(division, plan, past_estimate), |names| {
                format!("Binpack adds replicas in {names} beyond what is thought to fit there.")
            });
        }
    }
}

fn weights(unit: &Unit, division: &Division, ideal: &[Int], total: i128, found: &mut Warnings) {
    if unit.states(|own| own.weight) {
        // A weight above 0 was stated, so only the other clusters are looked up by name.
        let unweighted =
            |target: &Target, _| target.weight == ZERO && unit.preferences_for(&target.cluster.name).weight.is_none();
        found.warn_of("partial-weights", names_where(division, ideal, unweighted), |names| {
            format!("Once one cluster has a weight, the others weigh 0: {names} will get no share.")
        });
    }
    let weights: i128 = division.targets.iter().map(|target| i128::from(target.weight.0)).sum();
    let minimums = division.targets.iter().any(|target| target.min > ZERO);
    let starved = |target: &Target, count| {
        let has_room = target.max.min(target.limit).min(target.estimate) > ZERO;
        count == ZERO
            && has_room
            && target.have == ZERO
            && !minimums
            && weights > 0
            && total * i128::from(target.weight.0) >= weights
    };
    found.warn_of("round-up-starves", names_where(division, ideal, starved), |names| {
        format!("Shares are rounded up, which leaves nothing for {names}, though its share is a replica or more.")
    });
}
