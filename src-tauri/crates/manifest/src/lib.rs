//! Manifests as text: read as kubectl reads them, and edited without touching anything else.
//!
//! A *document* is one object: a YAML document, a JSON value, or an item of a `List`. Documents are numbered from 0 in
//! the order that [`read`] gives them; empty ones do not count.

mod append;
mod block_scalar;
mod document;
mod edit;
mod encoding;
mod error;
mod events;
mod json;
mod lines;
mod locate;
mod node;
mod parser;
mod patch;
mod path;
mod pieces;
mod position;
mod reading;
mod scalar;
mod splice;
#[cfg(test)]
mod tests;
mod text_editor;
mod writer;

pub use append::append;
pub use document::{Document, MAX_BYTES};
pub use edit::{Edit, EditError};
pub use encoding::{Encoding, decode};
pub use error::{Error, ErrorKind, Result};
pub use json::Json;
pub use locate::{Location, locate, locate_all};
pub use patch::{apply, update};
pub use path::{FieldPath, PathError, Segment};
pub use pieces::{Piece, Pieces};
pub use position::Position;
pub use reading::{read, read_each, read_one};
pub use splice::{Removal, extract, reinsert, remove, replace};
pub use writer::write;
