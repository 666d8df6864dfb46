//! From a text to its documents.

use serde_json::Value;

use crate::{Document, Problem, Result, parser};

/// Every document of a text.
pub fn read(text: &str) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    read_each(text, |document| documents.push(document))?;
    Ok(documents)
}

/// Hands over one document at a time, so that a large dump is never in memory as values. An error can come after
/// some documents did.
pub fn read_each(text: &str, mut visit: impl FnMut(Document)) -> Result<()> {
    parser::scan(text, &mut |document, _| visit(document))
}

/// The value of a text that holds exactly one document.
pub fn read_one(text: &str) -> Result<Value> {
    match <[Document; 1]>::try_from(read(text)?) {
        Ok([document]) => Ok(document.value),
        Err(documents) => Err(Problem::NotOneDocument(documents.len()).into()),
    }
}
