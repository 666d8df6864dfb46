//! Comparing a folder, or what was rendered from one, with a cluster, and making the two agree.

mod comparison;
mod extras;
mod item;
mod judge;
mod run;
mod service;
mod source;
mod view;

pub use service::Comparisons;
pub use view::*;
