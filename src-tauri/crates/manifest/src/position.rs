//! A line and column in a text.

/// A line and a column, both counted from 1. Columns count characters, not bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The position of a byte offset in `text`.
    pub fn of(text: &str, offset: usize) -> Self {
        Self::START.after(&text[..text.floor_char_boundary(offset)])
    }

    /// The position reached by moving over `passed` from this one.
    pub(crate) fn after(self, passed: &str) -> Self {
        let breaks = passed.matches('\n').count() + passed.matches('\r').count() - passed.matches("\r\n").count();
        match passed.rfind(['\n', '\r']) {
            Some(last) => Self { line: self.line + breaks as u32, column: passed[last..].chars().count() as u32 },
            None => Self { column: self.column + passed.chars().count() as u32, ..self },
        }
    }
}
