//! Records the changes that a connection reports while it is open, in bounded memory.
//!
//! It has watches of its own. The store keeps too little of an object to compare, and follows a kind only while a view
//! shows it.

mod log;
mod service;
#[cfg(test)]
mod tests;
mod tracker;
mod version;

pub(crate) use log::{Change, ChangeVerb};
pub use service::{ObjectName, Watched};
pub(crate) use service::{Recorder, Recording};
