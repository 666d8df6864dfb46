//! The Yandex Deploy pod agent, which reports on the one pod that it runs in.

mod pod;
#[cfg(test)]
mod tests;

use qd_spec::AnyKind;

pub(crate) const KINDS: &[&dyn AnyKind] = &[&pod::PodKind];
