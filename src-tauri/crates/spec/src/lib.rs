//! What Quarterdeck knows about objects: their models, rows, rules and forms. No I/O.

mod action;
pub mod detail;
pub mod edit;
pub mod fate;
pub mod finding;
pub mod form;
mod identity;
pub mod json;
pub mod kind;
pub mod kubeadmiral;
pub mod kubernetes;
pub mod labels;
pub mod manifest;
pub mod names;
pub mod path;
pub mod plan;
pub mod podagent;
pub mod podling;
pub mod printer;
pub mod quantity;
pub mod registry;
pub mod row;
pub mod schema;
pub mod snapshot;
pub mod step;
pub mod storage;
pub mod validate;

pub use action::Action;
pub use edit::Edit;
pub use finding::{Finding, Report, Severity};
pub use identity::ClusterIdentity;
pub use json::Json;
pub use kind::{ConnectionId, Key, KindId, KindInfo, Object, Reference};
pub use labels::{Labels, Selector};
pub use path::FieldPath;
pub use quantity::Quantity;
pub use row::{Cell, Column, Health, Row};
pub use snapshot::{Availability, Entry, Snapshot};

/// A path in the reference material, which is not part of the project. Tests that need it are marked as ignored.
#[cfg(test)]
fn reference_material(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared").join(path)
}
