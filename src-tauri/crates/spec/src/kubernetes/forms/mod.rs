//! The designed forms of the built-in kinds, and what a new object of each starts as.

mod container;
mod metadata;
mod placement;
mod pod;
mod volumes;

pub use metadata::{blank, identity, labels_and_annotations};
pub use placement::{taints, tolerations};

use super::*;
use crate::registry::KindDef;

pub(super) fn attach(kind: &mut KindDef) {
    if kind.info.id == POD {
        kind.form = Some(pod::form);
        kind.blank = Some(pod::blank);
    }
}
