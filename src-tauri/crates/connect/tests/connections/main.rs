//! Connections against a real API server and real folders.

mod folder;
mod reading;
mod support;
mod writing;
