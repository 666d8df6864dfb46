//! What Review asks about admission. Whether a changed workload's own pods are admitted is the preview's question.

mod limits;
mod objects;
mod security;
mod unchanged;

pub(crate) use limits::LIMITS_CHECK;
pub use objects::OBJECTS_CHECK;
pub(crate) use security::SECURITY_CHECK;
