//! Reads a CSV file as people save one, and writes the plain form that FATE can read.

mod file;
mod numbers;
#[cfg(test)]
mod tests;

pub use file::{PreparedTable, TableFile};
