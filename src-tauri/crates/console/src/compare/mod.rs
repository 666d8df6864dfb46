//! Comparing a folder or a rendering with a cluster, or one connection with another, and making the two agree.

mod between;
mod comparable;
mod comparison;
mod copy;
mod extras;
mod item;
mod judge;
mod run;
mod service;
mod side;
mod source;
mod view;

pub use service::Comparisons;
pub use view::*;
