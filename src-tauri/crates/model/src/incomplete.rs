//! How much of a kind is known, and why a list cannot be taken as whole.

use std::fmt;

use serde::Serialize;
use specta::Type;

use crate::wording::listed;
use crate::{KindId, catalog};

/// How far the query of a kind has been answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Availability {
    Complete,
    /// The user may read only some namespaces, and those are here.
    Partial,
    Loading,
    /// As last seen, before the connection was interrupted.
    Stale,
    Forbidden,
    Failed,
    /// The connection does not serve the kind, or nobody asked for it.
    #[default]
    Absent,
}

/// Why no total and no absence can be stated of a kind. It reads as a clause: "pods are still loading".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incomplete {
    pub kind: KindId,
    pub availability: Availability,
}

impl Incomplete {
    /// Whether the list was whole when the connection was lost.
    pub fn is_stale(&self) -> bool {
        self.availability == Availability::Stale
    }

    /// Whether the rest of the list is on its way.
    pub fn is_loading(&self) -> bool {
        self.availability == Availability::Loading
    }

    /// Several gaps as one sentence, with those of one cause together: "Pods and events are still loading."
    pub fn sentence(gaps: &[Self]) -> String {
        let mut causes: Vec<(Availability, Vec<String>)> = Vec::new();
        for gap in gaps {
            match causes.iter_mut().find(|(cause, _)| *cause == gap.availability) {
                Some((_, things)) if things.contains(&gap.things()) => {}
                Some((_, things)) => things.push(gap.things()),
                None => causes.push((gap.availability, vec![gap.things()])),
            }
        }
        let clauses: Vec<_> = causes.iter().map(|(cause, things)| clause(*cause, &kinds(things))).collect();
        let mut sentence = clauses.join("; ") + ".";
        sentence.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        sentence
    }

    fn things(&self) -> String {
        catalog::find(&self.kind)
            .map_or_else(|| format!("{} objects", self.kind.name()), |known| known.title.to_lowercase())
    }
}

/// Up to four names in full; of more, the first three.
fn kinds(things: &[String]) -> String {
    if things.len() > 4 {
        format!("{} and {} other kinds", things[..3].join(", "), things.len() - 3)
    } else {
        listed(things)
    }
}

fn clause(cause: Availability, things: &str) -> String {
    match cause {
        Availability::Partial => format!("you may list {things} in some namespaces only"),
        Availability::Loading => format!("{things} are still loading"),
        Availability::Stale => format!("{things} may be out of date"),
        Availability::Forbidden => format!("you may not list {things}"),
        Availability::Failed => format!("{things} could not be read"),
        Availability::Absent | Availability::Complete => format!("{things} were not read"),
    }
}

impl fmt::Display for Incomplete {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&clause(self.availability, &self.things()))
    }
}

impl std::error::Error for Incomplete {}
