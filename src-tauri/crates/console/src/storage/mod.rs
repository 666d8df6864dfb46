//! What the console keeps between runs.

mod database;

pub use database::Database;
