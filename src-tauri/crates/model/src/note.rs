//! A line beside a result: what Review or a preview says besides the difference or the placement.

use serde::Serialize;
use specta::Type;

use crate::{Cell, CellView, Incomplete};

/// How serious a note is, the most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum NoteLevel {
    /// The change cannot be applied.
    Refusal,
    /// Something is lost for good, or an outage follows. From a plan hook, it makes the step count as destructive.
    Danger,
    /// Something breaks, stops or is put at risk.
    Warning,
    /// Something that bears on the result could not be checked, so the result is not green.
    Unchecked,
    Info,
}

/// One line of Review or of a preview.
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

    /// Says that a question stays open for want of a list: `what` reads "Whether any pod uses it".
    pub fn unchecked(what: &str, cause: &Incomplete) -> Self {
        Self::new(NoteLevel::Unchecked, format!("{what} is not known: {cause}."))
    }

    /// The note with rows under its text.
    pub fn with_rows<R: IntoIterator<Item = Cell>>(mut self, rows: impl IntoIterator<Item = R>) -> Self {
        self.rows(rows);
        self
    }

    /// Adds rows under the text.
    pub fn rows<R: IntoIterator<Item = Cell>>(&mut self, rows: impl IntoIterator<Item = R>) -> &mut Self {
        self.rows.extend(rows.into_iter().map(|row| row.into_iter().map(|cell| cell.view()).collect()));
        self
    }
}
