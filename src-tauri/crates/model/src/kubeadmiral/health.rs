//! The health of a federated workload, from that of its copies.

use super::member_health::{DEGRADED, Judgement, PROGRESSING, UNAVAILABLE, sentence};
use super::{MemberHealth, MemberReport, STALE};
use crate::{Cell, Health};

/// How many members' causes a summary spells out.
const MOST_CAUSES: usize = 2;

/// A federated workload, judged against its placement.
#[derive(Clone, Debug, PartialEq)]
pub struct FleetHealth<'a> {
    pub health: Health,
    pub status: &'static str,
    /// A sentence on what is wrong with the workload as a whole. Each member has its own cause.
    pub cause: Option<String>,
    /// By name.
    pub members: Vec<MemberHealth<'a>>,
}

impl<'a> FleetHealth<'a> {
    pub(super) fn new((health, status, cause): Judgement, members: Vec<MemberHealth<'a>>) -> Self {
        Self { health, status, cause: cause.as_deref().map(sentence), members }
    }

    /// As healthy as its worst copy, but only degraded by a copy that is down while another runs.
    pub(super) fn of_members(members: Vec<MemberHealth<'a>>) -> Self {
        let any_runs = members.iter().any(|member| member.ready.is_some_and(|ready| ready > 0));
        let all_stale = members.iter().all(|member| member.status == STALE);
        let as_whole = |member: &MemberHealth| match member.status {
            STALE if all_stale => (Health::Failing, STALE),
            STALE => (Health::Warning, DEGRADED),
            UNAVAILABLE if any_runs => (Health::Warning, DEGRADED),
            "Waiting" | "Removing" | "Leaving" => (Health::Working, PROGRESSING),
            status => (member.health, status),
        };
        let worst = members.iter().map(as_whole).min_by_key(|(health, _)| *health);
        let (health, status) = worst.unwrap_or((Health::Neutral, "Not placed"));
        Self { health, status, cause: None, members }
    }

    /// The status, for a table.
    pub fn cell(&self) -> Cell {
        Cell::status(self.health, self.status)
    }

    /// The ready pods and the wanted ones, over the whole placement. A stale member's are wanted, and not ready.
    pub fn counts(&self) -> (i64, i64) {
        let sum = |count: fn(&MemberHealth) -> Option<i64>| {
            self.members.iter().filter_map(count).fold(0, i64::saturating_add)
        };
        (sum(|member| member.ready), sum(|member| member.wanted))
    }

    /// The reports that are not stale.
    pub fn reports(&self) -> impl Iterator<Item = &'a MemberReport> {
        self.members.iter().filter_map(|member| member.report)
    }

    /// Why it is not healthy: its own cause, or else those of the worst members.
    pub fn explanation(&self) -> Option<String> {
        if self.cause.is_some() {
            return self.cause.clone();
        }
        let mut members: Vec<_> = self.members.iter().filter(|member| member.cause.is_some()).collect();
        members.sort_by_key(|member| member.health);
        let mut sentences: Vec<_> = members.iter().take(MOST_CAUSES).filter_map(|it| it.named_cause()).collect();
        sentences.extend((members.len() > MOST_CAUSES).then(|| format!("And {} more.", members.len() - MOST_CAUSES)));
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    /// The explanation, if the workload needs attention.
    pub fn problem(&self) -> Option<String> {
        self.explanation().filter(|_| self.health <= Health::Warning)
    }
}
