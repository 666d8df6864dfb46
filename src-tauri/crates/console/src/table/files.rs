//! The columns that say where a folder's objects are written.

use qd_connect::Layout;
use qd_model::checkout::Role;
use qd_model::{Column, Entry};

/// File, and beside it File type if some objects of the kind are patches or are encrypted.
#[derive(Clone, Copy, Default)]
pub(super) struct FileColumns<'a> {
    layout: Option<&'a Layout>,
    pub count: usize,
}

impl<'a> FileColumns<'a> {
    pub fn new(layout: Option<&'a Layout>, kind: &str) -> Self {
        Self { layout, count: layout.map_or(0, |layout| 1 + usize::from(layout.has_special_files(kind))) }
    }

    /// A kind's own column keeps its id, since that is a key of `qdeck get --json`.
    pub fn columns(&self, others: &[Column]) -> Vec<Column> {
        let apart = |column: Column| match others.iter().any(|other| other.id == column.id) {
            true => Column { id: format!("source {}", column.id), ..column },
            false => column,
        };
        [Column::wide("File"), Column::text("File type")].into_iter().take(self.count).map(apart).collect()
    }

    /// One text for each column.
    pub fn texts(&self, entry: &Entry) -> impl Iterator<Item = &'a str> + use<'a> {
        let source = self.layout.and_then(|layout| layout.source(&entry.kind, &entry.key));
        let texts = source.map_or(["", ""], |source| {
            let special = if source.role == Role::Patch { "Patch" } else { "" };
            [source.file.to_str().unwrap_or_default(), if source.is_encrypted { "Encrypted" } else { special }]
        });
        texts.into_iter().take(self.count)
    }
}
