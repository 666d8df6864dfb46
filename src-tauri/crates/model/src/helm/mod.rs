//! Helm's releases. Helm keeps each revision in a Secret, so they can be read without it.

mod manifest;
mod mask;
mod record;
mod release;
mod request;
#[cfg(test)]
mod tests;
mod text;

pub use manifest::Manifest;
pub use mask::Mask;
pub use record::{Chart, ChartFile, Hook, Record};
pub use release::{ChartInfo, RELEASE, Release, ReleaseSummary, Revision, status};
pub use request::{ChartSource, ROLL_BACK, Request, UNINSTALL, UPGRADE};
pub use text::compared;

use crate::KnownType;

pub(crate) const TYPES: &[KnownType] = &[KnownType::of::<Release>()];
