//! Manifests as text: read as kubectl reads them, and edited without touching anything else.
//!
//! A *document* is one object: a YAML document, a JSON value, or an item of a `List`. Documents are numbered from 0 in
//! the order that [`read`] gives them; empty ones do not count.

mod encoding;
mod error;
mod events;
mod lines;
mod node;
mod patch;
mod position;
mod reader;
mod scalar;
mod splice;
#[cfg(test)]
mod tests;
mod text_editor;
mod writer;

use std::ops::Range;

use serde_json::Value;

pub use encoding::{Encoding, decode};
pub use error::{Error, Problem, Result};
pub use patch::{apply, update};
pub(crate) use position::place_with;
pub use position::{Position, locate, place};
pub(crate) use scalar::normalise;
pub use splice::{Removal, append, extract, reinsert, remove, replace};
pub use writer::write;

/// The largest text that is read.
pub const MAX_BYTES: usize = 1 << 30;
/// How deep maps and lists may nest.
pub const MAX_DEPTH: usize = 100;
/// How many values aliases may add to a text, besides one for every 8 bytes of it.
pub const MAX_ALIASED_VALUES: usize = 500_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub value: Value,
    /// Its bytes in the text, with its comments and without any `---`.
    pub range: Range<usize>,
    /// Its position among the `items` of a `List`.
    pub item: Option<usize>,
}

pub fn read(text: &str) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    read_each(text, |document| documents.push(document))?;
    Ok(documents)
}

/// Hands over one document at a time, so that a large dump is never in memory as values. An error can come after
/// some documents did.
pub fn read_each(text: &str, mut visit: impl FnMut(Document)) -> Result<()> {
    reader::scan(text, &mut |document, _| visit(document))
}

/// The value of a text that holds exactly one document.
pub fn read_one(text: &str) -> Result<Value> {
    match <[Document; 1]>::try_from(read(text)?) {
        Ok([document]) => Ok(document.value),
        Err(documents) => Err(Problem::NotOneDocument(documents.len()).into()),
    }
}
