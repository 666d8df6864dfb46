//! A workload's replicas in each cluster, now and as previewed.

use std::collections::BTreeSet;

use qd_model::kubeadmiral::Placement;
use qd_model::{Cell, CellView, Health};
use serde::Serialize;
use specta::Type;

use super::number::clamped;
use crate::fleet::inventory::Subject;
use crate::fleet::text::some_of;
use crate::fleet::{Decision, Fleet};

/// Past this many clusters, those where nothing changes are left out first.
const MOST_BARS: usize = 100;

/// A count is `None` where the workload is not in the cluster. A kind with no replicas counts as 1.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReplicaBar {
    pub cluster: String,
    pub now: Option<i32>,
    pub previewed: Option<i32>,
    pub ready: Option<i32>,
    /// The status of the member's copy, if it is not healthy.
    pub problem: Option<CellView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReplicaBars {
    pub bars: Vec<ReplicaBar>,
    /// Whether the counts are replicas, as opposed to copies.
    pub counted: bool,
    pub hidden: u32,
}

/// A placement, with the replicas that a whole copy has.
pub(super) type Counts<'p> = (&'p Placement, Option<i64>);

impl ReplicaBars {
    pub(super) fn new(now: Counts, previewed: Counts) -> Self {
        let count = |(placement, whole): Counts, name: &str| Some(clamped(placement.get(name)?.or(whole).unwrap_or(1)));
        let names: BTreeSet<_> = now.0.keys().chain(previewed.0.keys()).collect();
        let bar = |name: &String| ReplicaBar {
            cluster: name.clone(),
            now: count(now, name),
            previewed: count(previewed, name),
            ready: None,
            problem: None,
        };
        Self { bars: names.into_iter().map(bar).collect(), counted: previewed.1.is_some(), hidden: 0 }
    }

    /// The record against the decision, with what each member reports.
    pub(super) fn with_reports(fleet: &Fleet, decision: &Decision) -> Self {
        let Some(subject) = &decision.subject else { return Self { bars: Vec::new(), counted: false, hidden: 0 } };
        let mut all = Self::new(subject.recorded(), (&decision.sent(), subject.whole()));
        let members = fleet.federation.health_in(subject.namespace, subject.workload).members;
        for bar in &mut all.bars {
            let Ok(position) = members.binary_search_by(|member| member.cluster.cmp(&bar.cluster)) else { continue };
            let member = &members[position];
            bar.ready = member.report.and_then(|report| report.ready).map(clamped);
            bar.problem = (member.health < Health::Healthy).then(|| Cell::status(member.health, member.status).view());
        }
        all
    }

    pub(super) fn recorded(fleet: &Fleet, decision: &Decision) -> Self {
        Self::with_reports(fleet, decision).at_most(MOST_BARS)
    }

    pub(super) fn at_most(mut self, most: usize) -> Self {
        if self.bars.len() > most {
            self.bars.sort_by_key(|bar| bar.now == bar.previewed && bar.problem.is_none());
            self.hidden = self.bars.drain(most..).len() as u32;
        }
        self
    }

    /// `east 4 → 0 and west 4 → 8`.
    pub(super) fn changes(&self) -> String {
        let moved = self.bars.iter().filter(|bar| bar.now != bar.previewed);
        let each: Vec<_> = moved
            .map(|bar| format!("{} {} → {}", bar.cluster, bar.now.unwrap_or(0), bar.previewed.unwrap_or(0)))
            .collect();
        some_of(each.iter()).unwrap_or_default()
    }

    pub(super) fn differ(&self) -> bool {
        self.bars.iter().any(|bar| bar.now != bar.previewed)
    }
}

impl Subject<'_> {
    pub(super) fn recorded(&self) -> Counts<'_> {
        (&self.sent, self.record.and_then(|record| record.source.own_replicas(self.config)))
    }
}
