//! The score plugins.

use std::num::Wrapping;

use qd_model::kubeadmiral::{Resource, Score};

use super::SchedulingError;
use super::candidate::Candidate;
use super::int::{Int, ZERO};
use super::unit::Unit;

const FULL: Int = Wrapping(100);

/// The plugin's final score for each cluster.
pub(super) fn all(plugin: Score, unit: &Unit, passed: &[Candidate]) -> Result<Vec<i64>, SchedulingError> {
    let relevant: Vec<_> = [(Resource::Cpu, 0), (Resource::Memory, 0)].iter().chain(&unit.requested).copied().collect();
    let each = |score: &dyn Fn(&Candidate) -> i64| passed.iter().map(score).collect();
    Ok(match plugin {
        Score::TaintToleration => {
            normalised(each(&|candidate| disliked_taints(unit, candidate))).map(|share| 100 - share).collect()
        }
        Score::ClusterAffinity => {
            let raw: Result<_, _> = passed.iter().map(|candidate| preference(unit, candidate)).collect();
            normalised(raw?).collect()
        }
        Score::ClusterResourcesLeastAllocated => {
            each(&|candidate| allocation(candidate, &relevant, |capacity, need| capacity - need))
        }
        Score::ClusterResourcesMostAllocated => each(&|candidate| allocation(candidate, &relevant, |_, need| need)),
        Score::ClusterResourcesBalancedAllocation => each(&|candidate| balance(candidate, &relevant)),
    })
}

/// As percentages of the largest, unless none is positive.
fn normalised(raw: Vec<i64>) -> impl Iterator<Item = i64> {
    let largest = raw.iter().copied().max().unwrap_or(0);
    raw.into_iter().map(move |raw| if largest > 0 { raw.wrapping_mul(100) / largest } else { raw })
}

fn disliked_taints(unit: &Unit, candidate: &Candidate) -> i64 {
    candidate.cluster.taints.iter().filter(|taint| taint.effect == "PreferNoSchedule" && !unit.tolerates(taint)).count()
        as i64
}

fn preference(unit: &Unit, candidate: &Candidate) -> Result<i64, SchedulingError> {
    let weights = unit.preferred.iter().map(|(weight, term)| match term.matches_labels(candidate.cluster) {
        Ok(holds) => Ok(if holds { *weight } else { 0 }),
        Err(why) => Err(SchedulingError::plugin(format!("A preferred affinity term is invalid: {why}."))),
    });
    weights.sum()
}

fn allocation(candidate: &Candidate, relevant: &[(Resource, i64)], part: fn(Int, Int) -> Int) -> i64 {
    let (mut sum, mut weights) = (ZERO, ZERO);
    for &(resource, request) in relevant {
        let (capacity, need) = candidate.load(resource, request);
        let weight = Wrapping(if resource == Resource::Gpu { 4 } else { 1 });
        if capacity != ZERO && need <= capacity {
            sum += weight * (part(capacity, need) * FULL / capacity);
        }
        weights += weight;
    }
    (sum / weights).0
}

fn balance(candidate: &Candidate, relevant: &[(Resource, i64)]) -> i64 {
    let mut fractions = [0.0; Resource::ALL.len()];
    for (fraction, &(resource, request)) in fractions.iter_mut().zip(relevant) {
        let (capacity, need) = candidate.load(resource, request);
        *fraction = need.0 as f64 / capacity.0 as f64;
        if capacity == ZERO || *fraction >= 1.0 {
            return 0;
        }
    }
    let deviation = match &fractions[..relevant.len()] {
        [first, second] => ((first - second) / 2.0).abs(),
        all => {
            let mean = all.iter().sum::<f64>() / all.len() as f64;
            (all.iter().map(|fraction| (fraction - mean) * (fraction - mean)).sum::<f64>() / all.len() as f64).sqrt()
        }
    };
    ((1.0 - deviation) * 100.0) as i64
}
