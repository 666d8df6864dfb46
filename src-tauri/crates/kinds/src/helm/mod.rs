//! Helm's releases, and what Helm does to their objects.

pub mod effects;
mod release;

use qd_spec::AnyKind;

pub(crate) const KINDS: &[&dyn AnyKind] = &[&release::ReleaseKind];
