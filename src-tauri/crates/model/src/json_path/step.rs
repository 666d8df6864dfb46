//! The parts of a parsed path.

use serde_json::Value;

/// Takes the values selected so far to the next ones.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    Field(String),
    /// `.*`: the values of a map, or the items of a list.
    Wildcard,
    /// `..`: the value, and every map and list within it.
    Descend,
    Index(i64),
    Slice {
        start: i64,
        end: Option<i64>,
        stride: i64,
    },
    Union(Vec<Vec<Step>>),
    /// The items that have what a path selects.
    Having(Vec<Step>),
    /// The items for which an operator holds between two paths.
    Comparing(Vec<Step>, String, Vec<Step>),
    Literal(Value),
}
