//! All the documents of a connection that has files, with what keeps any of them from being applied.

use std::path::PathBuf;

use qd_model::step::Body;
use qd_model::{Key, KindId};

/// What a folder or a rendering would have a cluster hold.
#[derive(Clone, Debug, Default)]
pub struct Manifests {
    pub documents: Vec<Manifest>,
    /// The files and folders that may define further objects, each with a sentence on why those are not known.
    pub gaps: Vec<(PathBuf, String)>,
    /// For the documents that state none, where the files decide that.
    pub namespace: Option<String>,
}

/// One document.
#[derive(Clone, Debug)]
pub struct Manifest {
    pub kind: KindId,
    pub key: Key,
    /// Relative to the folder.
    pub file: PathBuf,
    pub body: Body,
    /// Why it is not what a cluster would be sent, as a sentence.
    pub obstacle: Option<String>,
}
