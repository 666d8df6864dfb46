//! What all plain HTTP connections share: a careful client, and polling.

mod client;
mod poll;

pub use client::{Http, Reply};
pub use poll::Poller;
