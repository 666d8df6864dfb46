//! The documents of a text, and the limits on reading them.

use std::ops::Range;

use serde_json::Value;

/// The size of the largest text that can be read.
pub const MAX_BYTES: usize = 1 << 30;

/// How deep maps and lists may nest.
pub(crate) const MAX_DEPTH: usize = 100;

/// How many values YAML aliases may expand to, plus one for every 8 bytes of text. This stops alias bombs.
pub(crate) const MAX_ALIASED_VALUES: usize = 500_000;

/// One object of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub value: Value,
    /// The document's byte range in the text, including its comments but not a `---` marker.
    pub range: Range<usize>,
    /// The document's index in `items`, if it is an item of a `List`.
    pub item: Option<usize>,
}
