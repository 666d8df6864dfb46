//! The cluster × plugin table.

use std::cmp::Reverse;
use std::collections::HashMap;

use qd_model::kubeadmiral::{Filter, Score, Stage};
use serde::Serialize;
use specta::Type;

use super::number::clamped;
use crate::fleet::run::Trace;
use crate::fleet::select::ranks_by_priority;
use crate::fleet::unit::Unit;

const MOST_ROWS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PluginColumn {
    /// As KubeAdmiral calls it.
    pub name: String,
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ClusterVerdict {
    pub cluster: String,
    /// How many filters it passed. The next one, if there is one, rejected it, and the rest did not run.
    pub passed: u32,
    /// Empty unless it was scored.
    pub scores: Vec<i32>,
    pub total: Option<i32>,
    pub selected: bool,
    /// Why it is out, or its priority and weight.
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetTrace {
    pub filters: Vec<PluginColumn>,
    pub scores: Vec<PluginColumn>,
    /// The selected clusters in their order, then the others that passed, then the rejected ones.
    pub rows: Vec<ClusterVerdict>,
    pub hidden: u32,
}

impl FleetTrace {
    /// `None` where no stage ran.
    pub(super) fn new(unit: &Unit, trace: &Trace) -> Option<Self> {
        let (filters, all) = (&unit.pipeline.filters, trace.passed.len() + trace.rejected.len());
        let ranks: HashMap<_, _> =
            trace.selected.iter().enumerate().map(|(rank, own)| (&own.cluster.name, rank)).collect();
        let rank = |index: usize| ranks.get(&trace.passed[index].cluster.name).copied();
        let mut order: Vec<_> = (0..trace.passed.len()).collect();
        order.sort_by_cached_key(|&index| (rank(index).unwrap_or(usize::MAX), Reverse(trace.total(index))));

        let passed = order.into_iter().map(|index| ClusterVerdict {
            cluster: trace.passed[index].cluster.name.clone(),
            passed: filters.len() as u32,
            scores: trace.scores.iter().map(|scores| clamped(scores[index])).collect(),
            total: (!trace.scores.is_empty()).then(|| clamped(trace.total(index))),
            selected: rank(index).is_some(),
            note: note(unit, trace, &trace.passed[index].cluster.name, rank(index)),
        });
        let rejected = trace.rejected.iter().map(|(candidate, plugin, rejection)| ClusterVerdict {
            cluster: candidate.cluster.name.clone(),
            passed: filters.iter().take_while(|earlier| *earlier != plugin).count() as u32,
            scores: Vec::new(),
            total: None,
            selected: false,
            note: rejection.explain(unit, candidate),
        });
        (all > 0).then(|| Self {
            filters: columns(filters, filter_title),
            scores: columns(&unit.pipeline.scores, score_title),
            rows: passed.take(MOST_ROWS).chain(rejected.take(MOST_ROWS)).collect(),
            hidden: (all - trace.passed.len().min(MOST_ROWS) - trace.rejected.len().min(MOST_ROWS)) as u32,
        })
    }
}

fn note(unit: &Unit, trace: &Trace, cluster: &str, rank: Option<usize>) -> String {
    let cut =
        (rank.is_none() && trace.error.is_none()).then(|| format!("Beyond maxClusters of {}", trace.selected.len()));
    let priority =
        ranks_by_priority(unit).then(|| format!("Priority {}", unit.preferences_for(cluster).priority.unwrap_or(0)));
    let spread = trace.division.as_ref().filter(|_| !unit.packs());
    let weight = spread.zip(rank).map(|(division, rank)| {
        let source = if unit.states(|own| own.weight) { "" } else { " by free capacity" };
        format!("Weight {}{source}", division.targets[rank].weight)
    });
    [cut, priority, weight].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn columns<P: Stage>(plugins: &[P], title: fn(P) -> &'static str) -> Vec<PluginColumn> {
    plugins
        .iter()
        .map(|&plugin| PluginColumn { name: plugin.name().to_owned(), title: title(plugin).to_owned() })
        .collect()
}

fn filter_title(plugin: Filter) -> &'static str {
    match plugin {
        Filter::APIResources => "API",
        Filter::TaintToleration => "Taints",
        Filter::PlacementFilter => "Listed",
        Filter::ClusterAffinity => "Affinity",
        Filter::ClusterReady => "Ready",
        Filter::ClusterTerminating => "Staying",
        Filter::ClusterEvicted => "Eviction",
        Filter::KatalystResourcesExist => "Katalyst",
        Filter::ClusterResourcesFit => "Fits",
    }
}

fn score_title(plugin: Score) -> &'static str {
    match plugin {
        Score::TaintToleration => "Taints",
        Score::ClusterResourcesBalancedAllocation => "Balance",
        Score::ClusterResourcesLeastAllocated => "Free",
        Score::ClusterResourcesMostAllocated => "Packed",
        Score::ClusterAffinity => "Affinity",
    }
}
