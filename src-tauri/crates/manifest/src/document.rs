//! The documents of a text, and the limits on reading them.

use std::ops::Range;

use serde_json::Value;

/// The largest text that is read.
pub const MAX_BYTES: usize = 1 << 30;

/// How deep maps and lists may nest.
pub(crate) const MAX_DEPTH: usize = 100;

/// How many values aliases may add to a text, besides one for every 8 bytes of it.
pub(crate) const MAX_ALIASED_VALUES: usize = 500_000;

/// One object of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub value: Value,
    /// Its bytes in the text, with its comments and without any `---`.
    pub range: Range<usize>,
    /// Its position among the `items` of a `List`.
    pub item: Option<usize>,
}
