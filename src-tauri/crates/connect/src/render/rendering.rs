//! What a program rendered, as objects.

use std::ops::Range;
use std::path::PathBuf;

use jiff::Timestamp;

use qd_model::step::Body;
use qd_model::{KindId, catalog};

use super::run::Output;
use crate::{Error, Result};

/// The objects of one kustomization or chart.
#[derive(Clone, Debug)]
pub struct Rendering {
    /// What was run, such as `kubectl kustomize`.
    pub program: &'static str,
    /// What it wrote to standard error.
    pub warnings: String,
    pub time: Timestamp,
    pub objects: Vec<RenderedObject>,
}

/// One object that a program printed.
#[derive(Clone, Debug)]
pub struct RenderedObject {
    pub kind: KindId,
    pub body: Body,
    /// The file that defines it, where that can be told. Patches and values in other files may have changed it.
    pub source: Option<PathBuf>,
}

impl Rendering {
    /// Reads a program's output. `source` is given each document's place in it.
    pub(super) fn read(output: &Output, source: impl Fn(&Range<usize>) -> Option<PathBuf>) -> Result<Self> {
        let program = output.program;
        let documents = qd_manifest::read(&output.text)
            .map_err(|cause| Error::failed(format!("What `{program}` printed cannot be read: {cause}")))?;
        let mut objects = Vec::new();
        for document in documents {
            let source = source(&document.range);
            let Some(kind) = catalog::identify(&document.value) else {
                let from = source.map(|file| format!(" from {}", file.display())).unwrap_or_default();
                return Err(Error::failed(format!("`{program}` printed a document{from} that states no kind.")));
            };
            let body = Body { text: Some(document.text(&output.text)), value: document.value };
            objects.push(RenderedObject { kind, body, source });
        }
        Ok(Self { program, warnings: output.warnings.clone(), time: Timestamp::now(), objects })
    }
}
