//! Helm's releases: read from their Secrets, and changed by the user's own `helm`.

mod actions;
mod chart;
mod command;
mod decode;
mod follow;
mod kubeconfig;
mod read;

pub(super) use actions::execute;
pub(super) use follow::{served, subscribe};
pub(super) use read::get;
