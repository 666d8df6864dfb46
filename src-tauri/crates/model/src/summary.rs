//! The one place where a summary's type is erased.

use std::any::Any;

/// The summary of an object of any kind.
#[derive(Debug)]
pub(crate) struct AnySummary(Box<dyn Any + Send + Sync>);

impl AnySummary {
    pub fn new(summary: impl Any + Send + Sync) -> Self {
        Self(Box::new(summary))
    }

    /// `None` unless it has this type.
    pub fn get<S: Any>(&self) -> Option<&S> {
        self.0.downcast_ref()
    }
}
