//! The engine behind the window and `qdeck`: connections, the live store, queries and the change pipeline.
//!
//! [`Console`] builds the services and holds them. A module with no state of its own, such as [`table`] or [`fleet`],
//! is a set of functions that take the services they need.

pub mod access;
pub mod across;
pub mod application_map;
mod blocking;
pub mod change;
mod checkout;
mod checks;
pub mod compare;
pub mod connection;
mod console;
mod controller;
pub mod detail;
pub mod dock;
pub mod draft;
pub mod fate;
pub mod find;
pub mod fleet;
pub mod helm;
pub mod history;
pub mod logging;
pub mod overview;
mod panic;
pub mod permissions;
pub mod placement;
pub mod podling;
pub mod practice;
pub mod preferences;
pub mod reach;
mod recorder;
pub mod render;
mod served_certificates;
pub mod sizes;
pub mod storage;
pub mod store;
pub mod table;
pub mod timeline;
pub mod upgrade;
pub mod usage;
pub mod view;

pub use console::{Config, Console};
pub use qd_connect::{Error, ErrorCode, Result};
