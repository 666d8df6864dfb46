//! One pass through the four stages: filter, score, select, replicas.

use std::collections::BTreeMap;
use std::num::Wrapping;

use qd_model::kubeadmiral::{Cluster, Filter, Placement, Resource};

use super::filter::{self, Rejection};
use super::replicas::{self, Division};
use super::unit::Unit;
use super::{Failure, Fleet, score, select};

/// The scheduler's integers, which wrap around where they overflow.
pub(super) type Int = Wrapping<i64>;
pub(super) const ZERO: Int = Wrapping(0);

/// A departure from the usual run, made to learn whether some oddity or chance affects the result.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Variation<'a> {
    pub ignore_sticky: bool,
    pub ignore_priorities: bool,
    pub list_backwards: bool,
    /// The cluster with an inconsistent status that is read in another order than by name.
    pub subtraction: Option<(&'a str, Excess)>,
}

/// When the scheduler meets the resource of which a cluster reports more available than allocatable.
#[derive(Clone, Copy, Debug)]
pub(super) enum Excess {
    First,
    Last,
}

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub cluster: &'a Cluster,
    /// Whether the workload is there now.
    pub placed: bool,
    excess: Option<Excess>,
}

impl Candidate<'_> {
    /// The cluster's capacity, and how much of it would be in use with one more pod.
    pub fn load(&self, resource: Resource, request: i64) -> (Int, Int) {
        let supply = self.cluster.supply(resource);
        let (capacity, available) = (supply.allocatable.unwrap_or(0), supply.available.unwrap_or(0));
        // The scheduler stops subtracting at the first resource whose available exceeds its allocatable.
        let subtracted = match (&self.cluster.overstated, self.excess) {
            (None, _) => true,
            (Some(first), None) => resource.name() < first.as_str(),
            (Some(_), Some(Excess::First)) => false,
            (Some(_), Some(Excess::Last)) => available <= capacity,
        };
        let free = if subtracted { available } else { 0 };
        (Wrapping(capacity), Wrapping(capacity) - Wrapping(free) + Wrapping(request))
    }
}

/// What each stage found. Stages that never ran are empty.
#[derive(Default)]
pub(super) struct Trace<'a> {
    /// A sticky workload stays where it is, and no stage runs.
    pub stuck: bool,
    pub rejected: Vec<(Candidate<'a>, Filter, Rejection<'a>)>,
    pub passed: Vec<Candidate<'a>>,
    /// For each score plugin, the final score of each cluster in `passed`.
    pub scores: Vec<Vec<i64>>,
    pub selected: Vec<Candidate<'a>>,
    pub division: Option<Division<'a>>,
    pub failure: Option<Failure>,
}

impl<'a> Trace<'a> {
    pub fn of(fleet: &Fleet<'a>, unit: &Unit, variation: Variation) -> Self {
        let mut trace =
            Self { stuck: unit.sticky && !unit.current.is_empty() && !variation.ignore_sticky, ..Self::default() };
        if !trace.stuck {
            trace.failure = trace.run(fleet, unit, variation).err();
        }
        trace
    }

    fn run(&mut self, fleet: &Fleet<'a>, unit: &Unit, variation: Variation) -> Result<(), Failure> {
        for &cluster in &fleet.members {
            let excess = variation.subtraction.filter(|(name, _)| *name == cluster.name).map(|(_, excess)| excess);
            let candidate = Candidate { cluster, placed: unit.current.contains_key(&cluster.name), excess };
            let mut plugins = unit.pipeline.filters.iter();
            match plugins.find_map(|&plugin| Some((plugin, filter::check(plugin, unit, &candidate)?))) {
                Some((plugin, rejection)) => self.rejected.push((candidate, plugin, rejection)),
                None => self.passed.push(candidate),
            }
        }
        if self.passed.is_empty() {
            return Ok(());
        }
        if variation.list_backwards {
            self.passed.reverse();
        }
        let scores = unit.pipeline.scores.iter().map(|&plugin| score::all(plugin, unit, &self.passed));
        self.scores = scores.collect::<Result<_, _>>()?;

        let mut ranked: Vec<_> = (0..self.passed.len()).map(|index| (self.passed[index], self.total(index))).collect();
        for &plugin in &unit.pipeline.selects {
            select::apply(plugin, unit, variation, &mut ranked)?;
        }
        self.selected = ranked.into_iter().map(|(candidate, _)| candidate).collect();

        if let Some(total) = unit.total.filter(|total| *total > 0 && !self.selected.is_empty()) {
            self.division = Some(replicas::divide(unit, &self.selected, Wrapping(total))?);
        }
        Ok(())
    }

    /// The total score of `passed[index]`.
    pub fn total(&self, index: usize) -> i64 {
        self.scores.iter().fold(0, |sum, scores| sum.wrapping_add(scores[index]))
    }

    pub fn placement(&self, unit: &Unit) -> Result<Placement, Failure> {
        match (&self.failure, &self.division) {
            (Some(failure), _) => Err(failure.clone()),
            _ if self.stuck => Ok(unit.current.clone()),
            (_, Some(division)) => {
                let counts = division.seats.iter().zip(division.counts()).filter(|(_, count)| *count != 0);
                Ok(counts.map(|(seat, count)| (seat.cluster.name.clone(), Some(count))).collect())
            }
            _ if unit.total.is_some() => Ok(Placement::new()),
            _ => Ok(self.selected.iter().map(|candidate| (candidate.cluster.name.clone(), None)).collect()),
        }
    }

    /// The scheduler's own message, where no cluster passed the filters.
    pub fn unschedulable(&self, unit: &Unit) -> Option<String> {
        if self.stuck || !self.passed.is_empty() {
            return None;
        }
        let mut counts = BTreeMap::<String, usize>::new();
        for reason in self.rejected.iter().flat_map(|(candidate, _, rejection)| rejection.reasons(unit, candidate)) {
            *counts.entry(reason).or_default() += 1;
        }
        let mut parts: Vec<_> = counts.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
        parts.sort();
        Some(format!("0/{} clusters are available: {}", self.rejected.len(), parts.join(", ")))
    }
}
