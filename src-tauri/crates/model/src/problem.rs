//! Why an object needs attention, where its own row does not say.

use crate::{Entry, Health};

/// One object that needs attention.
#[derive(Debug)]
pub struct Problem<'a> {
    pub entry: &'a Entry,
    pub health: Health,
    /// A word or two: "No pods".
    pub status: String,
    pub message: String,
}
