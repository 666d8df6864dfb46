//! The Yandex Deploy pod agent, which reports on the one pod that it runs in.

mod pod;

pub use pod::*;

use crate::KnownType;

pub(crate) const TYPES: &[KnownType] = &[KnownType::of::<Pod>()];
