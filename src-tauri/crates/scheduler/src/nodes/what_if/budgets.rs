//! Follows each disruption budget's healthy pods through a simulation, as its controller and the eviction API do.

use std::rc::Rc;
use std::sync::Arc;

use qd_model::kubernetes::{BudgetSummary, DisruptionBudget, PodShape};
use qd_model::wording::counted;
use qd_model::{Entry, Snapshot};
use rustc_hash::FxHashMap;

use super::controllers::WorkloadId;
use crate::nodes::snapshot::known;

/// One budget, and how it stands.
pub(super) struct Budget<'s> {
    pub entry: &'s Entry,
    summary: &'s BudgetSummary,
    /// The workloads of its pods.
    pub workloads: Vec<WorkloadId<'s>>,
    pods: i64,
    /// How many ready pods it asks for.
    pub desired: i64,
    /// Its ready pods beyond those: before any change, at the lowest, and now. Negative if it has too few.
    pub initial: i64,
    pub lowest: i64,
    pub margin: i64,
    /// How many of its ready pods have been evicted, and how many the drain still waits for.
    pub evicted: i64,
    pub held: i64,
}

/// The budgets of a snapshot.
pub(super) struct Budgets<'s> {
    pub all: Vec<Budget<'s>>,
    by_namespace: FxHashMap<&'s str, Vec<usize>>,
    /// The shape is kept so that its address stays its own.
    by_shape: FxHashMap<*const PodShape, (Arc<PodShape>, Rc<[usize]>)>,
}

impl<'s> Budgets<'s> {
    /// With no pod counted yet.
    pub fn new(snapshot: &'s Snapshot) -> Self {
        let mut budgets = Self { all: Vec::new(), by_namespace: FxHashMap::default(), by_shape: FxHashMap::default() };
        for (entry, summary) in known::<DisruptionBudget>(snapshot) {
            budgets.by_namespace.entry(&entry.meta.namespace).or_default().push(budgets.all.len());
            let workloads = Vec::new();
            let (pods, desired, initial, lowest, margin, evicted, held) = Default::default();
            budgets.all.push(Budget {
                entry,
                summary,
                workloads,
                pods,
                desired,
                initial,
                lowest,
                margin,
                evicted,
                held,
            });
        }
        budgets
    }

    /// Counts one of the snapshot's pods.
    pub fn count(&mut self, shape: &Arc<PodShape>, workload: Option<WorkloadId<'s>>, is_up: bool) {
        for &index in &*self.covering(shape) {
            let budget = &mut self.all[index];
            budget.pods += 1;
            budget.margin += i64::from(is_up);
            budget.workloads.extend(workload.filter(|id| !budget.workloads.contains(id)));
        }
    }

    /// Works out each budget's margin once every pod is counted. `replicas` gives what a workload asks for, and whether
    /// the scenario has changed that.
    pub fn settle(&mut self, replicas: impl Fn(WorkloadId<'s>) -> Option<(i64, bool)>) {
        for budget in &mut self.all {
            let scales: Option<Vec<_>> = budget.workloads.iter().map(|id| replicas(*id)).collect();
            let scales = scales.filter(|scales| !scales.is_empty());
            let expected = scales.as_ref().map_or(budget.pods, |all| all.iter().map(|(replicas, _)| replicas).sum());
            budget.desired = budget.summary.desired_healthy(expected).unwrap_or(0);
            budget.margin -= budget.desired;
            // The controller knows of controllers that we do not, and of evictions that are under way.
            let is_rescaled = scales.iter().flatten().any(|(_, is_changed)| *is_changed);
            budget.margin = match budget.summary.disruptions_allowed.filter(|_| !is_rescaled) {
                Some(allowed @ 1..) => allowed.min(i32::MAX.into()),
                Some(_) => budget.margin.min(0),
                None => budget.margin,
            };
            (budget.initial, budget.lowest) = (budget.margin, budget.margin);
        }
    }

    /// Notes that pods of this shape have become ready, or with a negative number that they no longer are.
    pub fn change(&mut self, shape: &Arc<PodShape>, ready: i64) {
        for &index in &*self.covering(shape) {
            let budget = &mut self.all[index];
            budget.margin += ready;
            budget.lowest = budget.lowest.min(budget.margin);
        }
    }

    /// Whether the API server would evict the pod now. If so, that is counted.
    pub fn try_eviction(&mut self, shape: &Arc<PodShape>, is_up: bool) -> bool {
        let budget = match *self.covering(shape) {
            [] => return true,
            [only] => &mut self.all[only],
            _ => return false,
        };
        let is_harmless = !is_up && (budget.summary.always_evicts_unready || budget.margin >= 0 && budget.desired > 0);
        let is_allowed = is_harmless || budget.margin > 0;
        budget.evicted += i64::from(is_allowed && is_up);
        is_allowed
    }

    /// Counts a pod that is never evicted, and says why.
    pub fn hold(&mut self, shape: &Arc<PodShape>) -> String {
        let covering = self.covering(shape);
        if let [only] = *covering {
            let budget = &mut self.all[only];
            budget.held += 1;
            let (name, ready) =
                (&budget.entry.meta.name, counted((budget.desired + budget.margin).max(0), "ready pod"));
            return format!("The budget {name} allows no eviction with {ready}.");
        }
        let names: Vec<_> = covering.iter().map(|index| &*self.all[*index].entry.meta.name).collect();
        format!("The server evicts no pod that has more than one budget: {}.", names.join(", "))
    }

    fn covering(&mut self, shape: &Arc<PodShape>) -> Rc<[usize]> {
        let found = self.by_shape.entry(Arc::as_ptr(shape)).or_insert_with(|| {
            let near = self.by_namespace.get(&*shape.namespace).into_iter().flatten().copied();
            let selects =
                |index: &usize| self.all[*index].summary.selector.as_ref().is_some_and(|it| it.matches(&shape.labels));
            (Arc::clone(shape), near.filter(selects).collect())
        });
        Rc::clone(&found.1)
    }
}
