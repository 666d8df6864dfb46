//! A party or an exchange as KubeFATE's charts understand it, whether it is a cluster.yaml or a FateCluster.

mod adopt;
mod chart;
mod dialect;
mod document;
mod engine;
mod exposure;
mod field;
mod keys;
mod route;
mod spec;

pub use chart::*;
pub use dialect::*;
pub use document::*;
pub use engine::*;
pub use exposure::*;
pub use field::*;
pub use keys::*;
pub use route::*;
pub use spec::*;
