//! One pass through the four stages: filter, score, select, replicas.

use std::collections::BTreeMap;
use std::num::Wrapping;

use qd_model::kubeadmiral::{Filter, Placement};

use super::candidate::Candidate;
use super::filter::{self, Rejection};
use super::replicas::{self, Division};
use super::unit::Unit;
use super::variation::Variation;
use super::{Fleet, SchedulingError, score, select};

/// What each stage found. Stages that never ran are empty.
#[derive(Default)]
pub(super) struct Trace<'a> {
    /// A sticky workload stays where it is, and no stage runs.
    pub kept_sticky: bool,
    pub rejected: Vec<(Candidate<'a>, Filter, Rejection<'a>)>,
    pub passed: Vec<Candidate<'a>>,
    /// For each score plugin, the final score of each cluster in `passed`.
    pub scores: Vec<Vec<i64>>,
    pub selected: Vec<Candidate<'a>>,
    pub division: Option<Division<'a>>,
    pub error: Option<SchedulingError>,
}

impl<'a> Trace<'a> {
    pub fn of(fleet: &Fleet<'a>, unit: &Unit, variation: Variation) -> Self {
        let mut trace = Self {
            kept_sticky: unit.sticky && !unit.current.is_empty() && !variation.ignore_sticky,
            ..Self::default()
        };
        if !trace.kept_sticky {
            trace.error = trace.run(fleet, unit, variation).err();
        }
        trace
    }

    fn run(&mut self, fleet: &Fleet<'a>, unit: &Unit, variation: Variation) -> Result<(), SchedulingError> {
        for (position, &cluster) in fleet.members.iter().enumerate() {
            let excess = variation.subtraction.filter(|(name, _)| *name == cluster.name).map(|(_, excess)| excess);
            let candidate = Candidate { cluster, position, placed: unit.current.contains_key(&cluster.name), excess };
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

    pub fn placement(&self, unit: &Unit) -> Result<Placement, SchedulingError> {
        match &self.error {
            Some(error) => Err(error.clone()),
            None if self.kept_sticky => Ok(unit.current.clone()),
            None => {
                let mut shares = self.shares(unit);
                // The map sorts what it is given by name, which is one pass if it is in order already.
                shares.sort_by_cached_key(|(candidate, _)| candidate.position);
                Ok(shares.into_iter().map(|(candidate, count)| (candidate.cluster.name.clone(), count)).collect())
            }
        }
    }

    /// The selected clusters that get the workload, best first, each with its count or else with a whole copy.
    pub fn shares(&self, unit: &Unit) -> Vec<(&Candidate<'a>, Option<i64>)> {
        let selected = self.selected.iter();
        match &self.division {
            Some(division) => {
                selected.zip(division.counts().map(Some)).filter(|(_, count)| *count != Some(0)).collect()
            }
            None if unit.total.is_some() => Vec::new(),
            None => selected.map(|candidate| (candidate, None)).collect(),
        }
    }

    /// The scheduler's own message, where no cluster passed the filters.
    pub fn unschedulable(&self, unit: &Unit) -> Option<String> {
        if self.kept_sticky || !self.passed.is_empty() {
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
