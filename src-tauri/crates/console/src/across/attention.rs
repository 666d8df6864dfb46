//! What needs attention on several connections, the worst first.

use std::sync::Arc;

use qd_model::{ConnectionId, Count};
use serde::Serialize;
use specta::Type;

use super::follow::{Answers, ConnectionGap, GapCause, Report, watch_all};
use crate::connection::{Connections, Session};
use crate::overview::{self, Known, Overview, ProblemGroup};
use crate::view::ViewId;

const MOST_SHOWN: usize = 200;

/// A workload or another object that needs attention, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AcrossProblem {
    pub connection: ConnectionId,
    pub group: ProblemGroup,
}

/// The problems of several connections.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AcrossAttention {
    pub problems: Vec<AcrossProblem>,
    /// Exact only if every connection was read in full.
    pub total: Count,
    pub gaps: Vec<ConnectionGap>,
}

/// Follows what each connection's overview lists for these namespaces, or for all if none is given.
pub fn watch(
    connections: &Arc<Connections>,
    ids: Vec<ConnectionId>,
    namespaces: Vec<String>,
    sink: impl Fn(AcrossAttention) + Send + 'static,
) -> ViewId {
    let view =
        move |session: Arc<Session>, report: Report<Overview>| overview::follow(session, namespaces.clone(), report);
    watch_all(connections, ids, view, merge, sink)
}

fn merge(Answers { given, mut gaps }: Answers<Overview>) -> AcrossAttention {
    for answer in &given {
        match &answer.value.all_groups {
            Known::Known { .. } => {}
            Known::Loading { why } => gaps.add(answer, GapCause::Waiting, why),
            Known::Unknown { why } => gaps.add(answer, GapCause::Incomplete, why),
        }
    }
    let mut all: Vec<_> = given.iter().flat_map(|it| it.value.groups.iter().map(move |group| (it, group))).collect();
    all.sort_by_key(|(_, group)| group.health);
    let problems = (all.into_iter().take(MOST_SHOWN))
        .map(|(answer, group)| AcrossProblem { connection: answer.connection.clone(), group: group.clone() });
    let total = gaps.count(given.iter().map(|answer| answer.value.group_count as usize).sum());
    AcrossAttention { problems: problems.collect(), total, gaps: gaps.0 }
}
