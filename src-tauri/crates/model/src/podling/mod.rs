//! Podling, a small container orchestrator whose master validates almost nothing.
//!
//! The master stores any string in an enum, so enums stay text. The comments on the models of what we send are also
//! the descriptions in their schemas.

mod body;
mod container;
mod endpoints;
mod ids;
mod load;
mod logs;
mod metadata;
mod node;
mod pod;
pub mod reply;
pub mod request;
mod resources;
mod service;
mod task;
mod work;

pub use container::*;
pub use endpoints::*;
pub use ids::*;
pub use load::*;
pub use logs::*;
pub use metadata::{Strings, parse_time};
pub use node::*;
pub use pod::*;
pub use resources::*;
pub use service::*;
pub use task::*;
pub use work::*;

use crate::KnownType;

pub(crate) const TYPES: &[KnownType] = &[
    KnownType::of::<Node>(),
    KnownType::of::<Pod>(),
    KnownType::of::<Task>(),
    KnownType::of::<Service>(),
    KnownType::of::<Endpoints>(),
];
