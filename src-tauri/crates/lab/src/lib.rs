//! A real Kubernetes control plane on loopback, with simulated nodes on which no container runs.
//!
//! Every call blocks, and works inside and outside an async runtime. Tests share one lab through a static:
//! `static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::start(Options::default()).unwrap());`

mod access;
pub mod binaries;
mod control_plane;
mod error;
mod lab;
mod nodes;
mod processes;
mod runtime;
mod seed;
mod simulator;

pub use access::{ADMIN_CONTEXT, USER_CONTEXT, USER_NAMESPACE};
pub use error::{Error, Result};
pub use lab::{Lab, Options};
pub use simulator::BEHAVIOUR_ANNOTATION;
