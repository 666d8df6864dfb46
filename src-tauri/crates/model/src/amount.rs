//! Columns of numbers that change often. Only the rows on screen have theirs put into words.

use crate::{Cell, Column, Entry};

/// One number of an [`AmountColumn`].
#[derive(Clone, Copy, Debug)]
pub struct Amount {
    pub value: i64,
    /// Above zero, the value is drawn as a share of this.
    pub of: i64,
}

impl Amount {
    /// A number that is not drawn as a share.
    pub fn alone(value: i64) -> Self {
        Self { value, of: 0 }
    }

    /// Where a row with this amount stands in its column.
    pub fn sort_key(amount: Option<Self>) -> i64 {
        match amount {
            None => i64::MIN,
            Some(Self { value, of: 0 }) => value,
            Some(Self { value, of }) => (value as f64 / of as f64 * 1e6) as i64,
        }
    }
}

/// Where the numbers of an [`AmountColumn`] come from.
#[derive(Clone, Copy)]
pub enum AmountSource {
    /// The object alone.
    Own(fn(&Entry) -> Option<Amount>),
    /// The object, and its namesake among the metrics.
    Measured(fn(&Entry, &Entry) -> Option<Amount>),
}

/// A column of amounts.
pub struct AmountColumn {
    pub column: Column,
    pub source: AmountSource,
    pub show: fn(i64) -> String,
}

impl AmountColumn {
    /// The cell that shows an amount.
    pub fn cell(&self, amount: Option<Amount>) -> Cell {
        match amount {
            None => Cell::Empty,
            Some(Amount { value, of: 0 }) => Cell::amount((self.show)(value), value),
            Some(Amount { value, of }) => Cell::bar(value, of, format!("{} / {}", (self.show)(value), (self.show)(of))),
        }
    }
}
