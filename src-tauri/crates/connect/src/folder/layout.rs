//! Which file holds each object of a folder, and what that file is.

use std::path::Path;
use std::sync::Arc;

use qd_model::checkout::{Checkout, Role, Settings};
use qd_model::{Key, KindId};
use serde_json::Value;

use super::file::Place;
use super::index::Index;

/// A folder's files as of one reading.
#[derive(Clone)]
pub struct Layout(pub(super) Arc<Index>);

/// Where an object is written.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Relative to the folder.
    pub file: &'a Path,
    pub name: &'a str,
    /// A manifest or a patch.
    pub role: Role,
    pub is_encrypted: bool,
}

impl Layout {
    /// What the folder's kustomizations and charts say about its files.
    pub fn checkout(&self) -> &Checkout {
        &self.0.checkout
    }

    /// What the folder's settings file says.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The source of the object with this full key.
    pub fn source(&self, kind: &str, key: &Key) -> Option<Source<'_>> {
        self.0.place(kind, key).map(|place| self.describe(place))
    }

    /// As [`Self::source`], where the key may be just a namespace and name. Of several objects with that name, the one
    /// that equals `like` is chosen, or else the one that is no patch.
    pub fn locate(&self, kind: &KindId, key: &Key, like: Option<&Value>) -> Option<Source<'_>> {
        self.source(kind, &self.0.find(kind, key, like).ok()?.0)
    }

    /// Whether any object of the kind is a patch, or is encrypted.
    pub fn has_special_files(&self, kind: &str) -> bool {
        self.0.special_kinds.contains(kind)
    }

    /// Whether SOPS has encrypted this file.
    pub fn is_encrypted(&self, file: &Path) -> bool {
        self.0.files.get(file).is_some_and(|(_, file)| file.is_encrypted)
    }

    fn describe<'a>(&self, place: &'a Place) -> Source<'a> {
        Source {
            file: &place.file.path,
            name: &place.stored().name,
            role: place.role,
            is_encrypted: place.file.is_encrypted,
        }
    }
}
