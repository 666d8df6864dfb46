//! The folders of a checkout that a tool can render.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

/// What makes a folder a package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum PackageKind {
    Kustomization,
    Chart,
}

/// A kustomization or a Helm chart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
pub struct Package {
    /// Empty for the checkout's own folder.
    pub folder: PathBuf,
    pub kind: PackageKind,
}
