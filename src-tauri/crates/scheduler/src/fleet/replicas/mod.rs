//! The replicas stage: how many each selected cluster gets.

mod binpack;
mod spread;
mod weights;

use std::num::Wrapping;

use qd_model::kubeadmiral::{Cluster, Strategy};

use super::Failure;
use super::run::{Candidate, Int, ZERO};
use super::unit::Unit;

pub(super) use weights::Remainder;

/// An absent cap.
pub(super) const UNLIMITED: Int = Wrapping(i64::MAX);

/// A selected cluster, with all that bounds its count.
#[derive(Clone, Copy)]
pub(super) struct Seat<'a> {
    pub cluster: &'a Cluster,
    pub weight: Int,
    pub min: Int,
    pub max: Int,
    /// From custom migration.
    pub limit: Int,
    /// From auto migration.
    pub estimate: Int,
    pub have: Int,
}

impl<'a> Seat<'a> {
    fn new(unit: &Unit, cluster: &'a Cluster) -> Self {
        let (own, have) = (unit.preferences_for(&cluster.name), Wrapping(unit.have(&cluster.name)));
        let cap = |cap: Option<&i64>| cap.map_or(UNLIMITED, |cap| Wrapping(*cap));
        let frozen = cluster.taints.iter().any(|taint| taint.effect == "NoSchedule" && !unit.tolerates(taint));
        Self {
            cluster,
            weight: Wrapping(own.weight.unwrap_or(0)),
            min: Wrapping(own.min_replicas.unwrap_or(0)),
            max: cap(own.max_replicas.as_ref()).min(if frozen { have } else { UNLIMITED }),
            limit: cap(unit.migration.limits.get(&cluster.name)),
            estimate: cap(unit.pressure.estimated.get(&cluster.name)),
            have,
        }
    }

    /// What it can keep of what it has.
    pub fn base(&self) -> Int {
        self.have.min(self.limit).min(self.estimate)
    }

    /// How many more than its base it may have.
    fn headroom(&self) -> Int {
        if self.max == UNLIMITED { UNLIMITED } else { self.max - self.base() }
    }

    fn bounded_only_by(self, max: Int) -> Self {
        Self { min: ZERO, max, limit: UNLIMITED, estimate: UNLIMITED, ..self }
    }
}

/// A count handed out among seats, by position.
struct Allotment {
    plan: Vec<Int>,
    /// Replicas left waiting in a cluster that is thought to be full.
    overflow: Vec<Int>,
    left: Int,
}

impl Allotment {
    /// Both strategies begin with the minimums, and heed no maximum while at it.
    fn of_minimums(seats: &[Seat], order: impl Iterator<Item = usize>, count: Int) -> Self {
        let mut all = Self { plan: vec![ZERO; seats.len()], overflow: vec![ZERO; seats.len()], left: count };
        for index in order {
            let seat = &seats[index];
            let wanted = seat.min.min(all.left).min(seat.limit);
            let got = wanted.min(seat.estimate);
            all.overflow[index] = wanted - got;
            all.set(index, got);
        }
        all
    }

    fn set(&mut self, index: usize, count: Int) {
        self.left -= count - self.plan[index];
        self.plan[index] = count;
    }
}

/// Every list is by position among the selected clusters.
pub(super) struct Division<'a> {
    pub seats: Vec<Seat<'a>>,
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

    /// The division if the dynamic weights' remainder went to another of the heaviest clusters.
    pub fn with_remainder_at(&self, unit: &Unit, index: usize) -> Option<Self> {
        let (remainder, mut seats) = (self.remainder.as_ref()?, self.seats.clone());
        seats[remainder.heaviest[0]].weight -= remainder.amount;
        seats[index].weight += remainder.amount;
        spread::divide(unit, seats, Wrapping(unit.total?)).ok()
    }
}

pub(super) fn divide<'a>(unit: &Unit, selected: &[Candidate<'a>], total: Int) -> Result<Division<'a>, Failure> {
    let mut seats: Vec<_> = selected.iter().map(|candidate| Seat::new(unit, candidate.cluster)).collect();
    match unit.policy.replicas_strategy {
        Strategy::Binpack => Ok(binpack::divide(unit, seats, total)),
        Strategy::Spread => {
            let remainder = if unit.states(|own| own.weight) { None } else { weights::by_capacity(unit, &mut seats)? };
            Ok(Division { remainder, ..spread::divide(unit, seats, total)? })
        }
    }
}

/// The clusters that have more or less than is ideal, as `adapt` bounds them for a second round of handing out.
fn subset<'a>(
    seats: &[Seat<'a>],
    ideal: &[Int],
    adapt: impl Fn(Seat<'a>, Int) -> Option<Seat<'a>>,
) -> (Vec<usize>, Vec<Seat<'a>>) {
    seats
        .iter()
        .zip(ideal)
        .enumerate()
        .filter_map(|(index, (seat, ideal))| Some((index, adapt(*seat, *ideal)?)))
        .unzip()
}
