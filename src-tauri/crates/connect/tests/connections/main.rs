//! Connections against a real API server and real folders.

mod reading;
mod support;
mod writing;
