//! How many ready pods each workload has as a simulation goes on, and which fall to zero or below their budget.

use qd_model::kubernetes::{DAEMON_SET, JOB, NODE};
use qd_model::wording::counted;
use qd_model::{Entry, Health, KindId, Link};
use rustc_hash::FxHashMap;
use serde::Serialize;
use specta::Type;

use super::budgets::{Budget, Budgets};
use super::controllers::{Controllers, WorkloadId};
use crate::nodes::to_u32;

/// How badly a workload is hit, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    Down,
    BelowBudget,
    DownForAWhile,
    BelowBudgetForAWhile,
    Short,
}

/// A workload that loses ready pods: for good, or so many at once that it matters.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct WorkloadEffect {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// `None` where the workload itself was not read.
    pub link: Option<Link>,
    /// Its ready pods now, at the worst moment, and once everything has settled.
    pub now: u32,
    pub lowest: u32,
    pub after: u32,
    pub health: Health,
    pub outcome: String,
    pub reason: String,
    #[serde(skip)]
    pub(super) harm: Harm,
}

/// One workload's pods.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// Those that have a node, ready or not.
    pub placed: i64,
    initial: i64,
    lowest: i64,
    ready: i64,
    /// Whether it has lost a pod that nobody asked to stop.
    is_disrupted: bool,
}

/// The tallies of all workloads.
#[derive(Default)]
pub(super) struct Availability<'s>(FxHashMap<WorkloadId<'s>, Tally>);

impl<'s> Availability<'s> {
    /// Counts one of the snapshot's pods that has a node.
    pub fn count(&mut self, workload: WorkloadId<'s>, is_up: bool) {
        let tally = self.0.entry(workload).or_default();
        tally.placed += 1;
        tally.ready += i64::from(is_up);
        (tally.initial, tally.lowest) = (tally.ready, tally.ready);
    }

    pub fn of(&self, workload: WorkloadId<'s>) -> Tally {
        self.0.get(&workload).copied().unwrap_or_default()
    }

    /// Adds to a workload's pods, or with negative numbers takes from them.
    pub fn change(&mut self, workload: WorkloadId<'s>, placed: i64, ready: i64, is_disruption: bool) {
        let tally = self.0.entry(workload).or_default();
        tally.placed += placed;
        tally.ready += ready;
        tally.lowest = tally.lowest.min(tally.ready);
        tally.is_disrupted |= is_disruption;
    }

    /// The workloads that are harmed, the worst first. Jobs and daemons do not serve by their number of pods.
    pub fn effects(&self, controllers: &Controllers<'s>, budgets: &Budgets<'s>) -> Vec<WorkloadEffect> {
        let mut breached = FxHashMap::<_, &Budget>::default();
        for budget in budgets.all.iter().filter(|budget| budget.lowest < budget.initial.min(0)) {
            for workload in &budget.workloads {
                let worst = breached.entry(*workload).or_insert(budget);
                *worst = if budget.margin < worst.margin { budget } else { *worst };
            }
        }
        let hit = self.0.iter().filter(|((kind, ..), tally)| {
            tally.is_disrupted && tally.lowest < tally.initial && ![JOB, DAEMON_SET, NODE].contains(kind)
        });
        let mut effects: Vec<_> =
            hit.filter_map(|(id, tally)| tally.effect(*id, controllers.get(*id), breached.get(id).copied())).collect();
        effects.sort_by(|a, b| (a.harm, &a.namespace, &a.name, &a.kind).cmp(&(b.harm, &b.namespace, &b.name, &b.kind)));
        effects
    }
}

impl Tally {
    fn effect(self, id: WorkloadId, entry: Option<&Entry>, breached: Option<&Budget>) -> Option<WorkloadEffect> {
        let (harm, health, outcome) = match breached {
            _ if self.ready <= 0 => (Harm::Down, Health::Failing, "No ready pod left"),
            Some(budget) if budget.margin < budget.initial.min(0) => {
                (Harm::BelowBudget, Health::Failing, "Below its disruption budget")
            }
            _ if self.lowest <= 0 => (Harm::DownForAWhile, Health::Warning, "Briefly no ready pod"),
            Some(_) => (Harm::BelowBudgetForAWhile, Health::Warning, "Briefly below its disruption budget"),
            None if self.ready < self.initial => (Harm::Short, Health::Warning, "Fewer ready pods"),
            None => return None,
        };
        let asked = |budget: &Budget| {
            format!("The budget {} asks for {}.", budget.entry.meta.name, counted(budget.desired, "ready pod"))
        };
        let (kind, namespace, name) = id;
        Some(WorkloadEffect {
            kind: KindId::from(kind).name().to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            link: entry.map(|entry| Link { kind: entry.kind.clone(), key: entry.key.clone() }),
            now: to_u32(self.initial),
            lowest: to_u32(self.lowest.max(0)),
            after: to_u32(self.ready.max(0)),
            health,
            outcome: outcome.to_owned(),
            reason: breached.map(asked).unwrap_or_default(),
            harm,
        })
    }
}
