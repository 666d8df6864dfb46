//! How many more evictions each PodDisruptionBudget allows, as a preview evicts pods.

use std::cell::OnceCell;

use qd_model::kubernetes::{BudgetSummary, DisruptionBudget, Pod, PodShape};
use qd_model::{Entry, Operator, Snapshot};
use rustc_hash::FxHashMap;

use super::resident::is_up;

#[derive(Clone)]
struct Budget<'s> {
    entry: &'s Entry,
    summary: &'s BudgetSummary,
    /// What it allowed at the start. Without a status this reads the namespace's pods, so it is worked out on demand.
    allowed: OnceCell<i64>,
    used: i64,
}

/// A budget's namespace, and a label that all its pods have if its selector demands one.
type Address<'s> = (&'s str, Option<(&'s str, &'s str)>);

/// The cluster's budgets, each known by its position.
#[derive(Clone)]
pub(super) struct Disruptions<'s> {
    snapshot: &'s Snapshot,
    budgets: Vec<Budget<'s>>,
    by_label: FxHashMap<Address<'s>, Vec<usize>>,
    /// Each budget whose use changed what it allows, in order.
    pub tightened: Vec<usize>,
}

impl<'s> Disruptions<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        let (mut budgets, mut by_label) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        #[expect(clippy::disallowed_methods, reason = "a preview that evicts says so if some budgets are missing")]
        for (entry, summary) in snapshot.seen_summaries::<DisruptionBudget>().so_far() {
            let demanded = summary.selector.iter().flat_map(|selector| &selector.0).find_map(|it| match &*it.values {
                [value] if it.operator == Operator::In => Some((&*it.key, &**value)),
                _ => None,
            });
            by_label.entry((&*entry.meta.namespace, demanded)).or_default().push(budgets.len());
            budgets.push(Budget { entry, summary, allowed: OnceCell::new(), used: 0 });
        }
        Self { snapshot, budgets, by_label, tightened: Vec::new() }
    }

    /// The budgets that protect a pod. For the scheduler, an empty selector matches nothing, nor does a pod without
    /// labels match anything.
    pub fn covering(&self, pod: &PodShape) -> Box<[usize]> {
        let selects = |budget: &usize| {
            self.budgets[*budget].summary.selector.as_ref().is_some_and(|it| !it.is_empty() && it.matches(&pod.labels))
        };
        if pod.labels.is_empty() {
            return Box::default();
        }
        let by_label: &FxHashMap<Address, _> = &self.by_label;
        let own = pod.labels.iter().map(Some).chain([None]).filter_map(|label| by_label.get(&(&pod.namespace, label)));
        let mut covering: Box<[usize]> = own.flatten().copied().filter(selects).collect();
        covering.sort_unstable();
        covering
    }

    pub fn entry(&self, budget: usize) -> &'s Entry {
        self.budgets[budget].entry
    }

    /// How many evictions it allowed before the preview.
    pub fn allowed(&self, budget: usize) -> i64 {
        let Budget { entry, summary, allowed, .. } = &self.budgets[budget];
        *allowed.get_or_init(|| summary.disruptions_allowed.unwrap_or_else(|| self.estimate(entry, summary)).max(0))
    }

    /// What a budget without a status would allow.
    fn estimate(&self, entry: &Entry, budget: &BudgetSummary) -> i64 {
        let (mut healthy, mut expected) = (0, 0);
        #[expect(clippy::disallowed_methods, reason = "`notes::for_cluster` reports missing pods")]
        for stored @ (Entry { meta, .. }, pod) in self.snapshot.seen_summaries_in::<Pod>(&entry.meta.namespace).so_far()
        {
            if !pod.finished && !meta.deleting && budget.selector.as_ref().is_some_and(|it| it.matches(&meta.labels)) {
                expected += 1;
                healthy += i64::from(is_up(stored));
            }
        }
        budget.allowed_with(healthy, expected)
    }

    /// How many evictions the preview has counted against it.
    pub fn used(&self, budget: usize) -> i64 {
        self.budgets[budget].used
    }

    /// How many more it allows. Negative once it is violated.
    pub fn left(&self, budget: usize) -> i64 {
        self.allowed(budget) - self.used(budget)
    }

    /// Counts one eviction. True if that violates the budget.
    pub fn evict(&mut self, budget: usize) -> bool {
        let had_room = self.left(budget) > 0;
        self.budgets[budget].used += 1;
        self.tightened.extend(had_room.then_some(budget));
        !had_room
    }
}
