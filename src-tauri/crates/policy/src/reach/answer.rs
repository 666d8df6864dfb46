//! An answer about reach, as the window and `qdeck` show it.

use std::fmt;

use qd_model::{Cell, CellView, Health, Note};
use serde::Serialize;
use specta::Type;

use super::ports::Reachability;

/// Whether one end reaches another, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReachAnswer {
    pub verdict: Reachability,
    /// The answer in one sentence.
    pub headline: String,
    /// Several where the ends stand for pods or addresses that policies treat differently.
    pub routes: Vec<ReachRoute>,
    /// What the answer assumes and leaves out.
    pub notes: Vec<Note>,
}

/// Connections that have the same open ports.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReachRoute {
    pub verdict: Reachability,
    /// Its ends and its ports: "shop/web to shop/db: TCP 5432".
    pub title: String,
    /// Those at the source, then those at the destination.
    pub reasons: Vec<ReachReason>,
}

/// One sentence on what a policy or a rule does to a connection.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReachReason {
    /// Healthy where it allows, failing where it blocks, and a warning where it leaves doubt.
    pub health: Health,
    /// Words, with links to policies among them.
    pub parts: Vec<CellView>,
}

impl ReachReason {
    pub(super) fn plain(health: Health, text: impl Into<String>) -> Self {
        Self { health, parts: vec![CellView::Text { text: text.into() }] }
    }

    pub(super) fn about(health: Health, before: impl Into<String>, policy: Cell, after: impl Into<String>) -> Self {
        let [before, after] = [before.into(), after.into()].map(|text| CellView::Text { text });
        Self { health, parts: vec![before, policy.view(), after] }
    }
}

impl fmt::Display for ReachReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.iter().try_for_each(|part| out.write_str(part.text()))
    }
}

impl ReachAnswer {
    /// Whether all that was asked about gets through, by the likeliest reading. `None` if that is not known.
    pub fn is_allowed(&self) -> Option<bool> {
        let is_allowed = matches!(self.verdict, Reachability::Allowed | Reachability::ProbablyAllowed);
        (self.verdict != Reachability::Unknown).then_some(is_allowed)
    }

    /// Every reason and note, as plain sentences.
    pub fn because(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for route in &self.routes {
            lines.extend((self.routes.len() > 1).then(|| format!("{}.", route.title)));
            lines.extend(route.reasons.iter().map(ToString::to_string));
        }
        for Note { text, rows, .. } in &self.notes {
            let rows = rows.iter().map(|row| row.iter().map(CellView::text).collect::<Vec<_>>().join(": "));
            lines.push(rows.fold(text.clone(), |line, row| format!("{line} {row}.")));
        }
        lines
    }
}
