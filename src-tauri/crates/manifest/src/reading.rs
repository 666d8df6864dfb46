//! Reads the documents of a YAML or JSON text.

use serde_json::Value;

use crate::{Document, ErrorKind, Result, parser};

/// Reads every document of a text.
pub fn read(text: &str) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    read_each(text, |document| documents.push(document))?;
    Ok(documents)
}

/// Calls `visit` with one document at a time, so that a large dump is never all in memory as values. If it fails, some
/// documents may already have been visited.
pub fn read_each(text: &str, mut visit: impl FnMut(Document)) -> Result<()> {
    parser::scan(text, &mut |document, _| visit(document))
}

/// The value of a text that holds exactly one document.
pub fn read_one(text: &str) -> Result<Value> {
    match <[Document; 1]>::try_from(read(text)?) {
        Ok([document]) => Ok(document.value),
        Err(documents) => Err(ErrorKind::NotOneDocument(documents.len()).into()),
    }
}
