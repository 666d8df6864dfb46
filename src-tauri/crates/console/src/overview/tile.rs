//! One kind's total and health on the overview.

use qd_model::{Availability, Count, Health, Incomplete, KindId, ResourceType};
use serde::Serialize;
use specta::Type;

use crate::table::HealthCount;

/// The objects of one kind, counted by health.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Tile {
    pub kind: KindId,
    pub title: String,
    pub total: Count,
    pub loading: bool,
    /// The share of each health. It is empty unless all the objects are known.
    pub health: Vec<HealthCount>,
    /// The colour of `status`.
    pub worst: Health,
    /// As in "All healthy", "3 failing" or "Not allowed".
    pub status: String,
}

impl Tile {
    /// `gap` says why there may be more objects than those that were counted.
    pub(super) fn new(kind: &ResourceType, counts: Vec<HealthCount>, gap: Option<Incomplete>) -> Self {
        let total = Count::new(counts.iter().map(|counted| counted.count as usize).sum(), gap.as_ref());
        let (worst, status) = match (&counts[..], &gap) {
            ([], None) => (Health::Neutral, "None".to_owned()),
            ([only], None) if only.count > 1 => (only.health, format!("All {}", word(only.health))),
            ([worst, ..], None) => (worst.health, counted(worst)),
            // Trouble that has arrived is true whatever else does.
            ([worst, ..], Some(gap)) if worst.health <= Health::Warning && !gap.is_stale() => {
                (worst.health, format!("At least {}", counted(worst)))
            }
            ([worst, ..], Some(_)) if worst.health <= Health::Warning => (worst.health, counted(worst)),
            (_, Some(gap)) => (Health::Neutral, cause(gap).to_owned()),
        };
        Self {
            kind: kind.id.into(),
            title: kind.title.to_owned(),
            total,
            loading: gap.as_ref().is_some_and(Incomplete::is_loading),
            health: if gap.is_none() { counts } else { Vec::new() },
            worst,
            status,
        }
    }
}

fn counted(HealthCount { health, count }: &HealthCount) -> String {
    format!("{count} {}", word(*health))
}

fn word(health: Health) -> &'static str {
    match health {
        Health::Failing => "failing",
        Health::Warning => "degraded",
        Health::Working => "in progress",
        Health::Healthy => "healthy",
        Health::Neutral => "inactive",
    }
}

fn cause(gap: &Incomplete) -> &'static str {
    match gap.availability {
        Availability::Loading => "Loading",
        Availability::Partial => "Some namespaces",
        Availability::Stale => "As last seen",
        Availability::Forbidden => "Not allowed",
        Availability::Failed | Availability::Absent | Availability::Complete => "Did not load",
    }
}
