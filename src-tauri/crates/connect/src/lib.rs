//! One module per kind of connection, behind the [`Connection`] trait.

mod connection;
mod containers;
mod digest;
mod error;
mod fateflow;
mod folder;
pub mod http;
mod job_outputs;
mod kubefate;
pub mod kubernetes;
mod manifests;
mod note;
mod open;
mod packed;
mod podagent;
mod podling;
mod program;
mod query;
mod releases;
pub mod render;
mod sight;
pub mod table_file;
mod target;

pub use connection::*;
pub use containers::*;
pub use error::{Error, ErrorCode, Missing, Reason, Result};
pub use folder::{Layout, Source};
pub use job_outputs::JobOutputs;
pub use manifests::{Manifest, Manifests};
pub use note::ConnectionNote;
pub use open::open;
pub use packed::{PackedText, Packer};
pub use query::{Extent, Query};
pub use releases::{Rehearsal, Releases};
pub use sight::InSight;
pub use target::*;
