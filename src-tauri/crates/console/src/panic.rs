//! The error that stands for a panic in a background task.

use crate::Error;

/// The panic's own message is left out, because it could quote an object's secret values.
pub(crate) fn panic_error(subject: &str) -> Error {
    Error::failed(format!(
        "{subject} failed because of a fault in Quarterdeck, and is no longer kept up to date. Leave the page and open it again."
    ))
}
