//! The Yandex Deploy pod agent, which tells of the one pod that it runs in.

mod ids;
mod legacy;
mod pod;

pub use ids::*;
pub(crate) use legacy::TYPES;
pub use pod::*;
