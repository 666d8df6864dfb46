//! What Review says about a step besides its difference.

use qd_model::{Cell, CellView};
use serde::Serialize;
use specta::Type;

/// How serious a note is, the most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum NoteLevel {
    /// The change cannot be applied.
    Refusal,
    /// Something is lost for good. The step counts as destructive.
    Danger,
    Warning,
    Info,
}

/// One line of Review.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Note {
    pub level: NoteLevel,
    pub text: String,
    /// What the text is about, a row each: the claims still bound, the workloads that would move.
    pub rows: Vec<Vec<CellView>>,
}

impl Note {
    /// A note with no rows.
    pub fn new(level: NoteLevel, text: impl Into<String>) -> Self {
        Self { level, text: text.into(), rows: Vec::new() }
    }

    /// Adds rows under the text.
    pub fn rows<R: IntoIterator<Item = Cell>>(&mut self, rows: impl IntoIterator<Item = R>) -> &mut Self {
        self.rows.extend(rows.into_iter().map(|row| row.into_iter().map(|cell| cell.view()).collect()));
        self
    }
}
