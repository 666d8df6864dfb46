//! The console against a real API server and real folders.

mod access;
mod application_map;
mod changes;
mod dock;
mod faults;
mod forwarded;
mod many;
#[cfg(target_os = "linux")]
mod rerun;
