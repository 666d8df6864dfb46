//! The folders of a checkout that a tool can render.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use qd_manifest::Json;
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

/// The packages among files, given as path and text, in the order of their folders. Components and subcharts are left
/// out, since they render only as part of another package.
pub fn packages<'a>(files: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Vec<Package> {
    let package = |(path, text): (&Path, &str)| {
        let kind = match path.file_name()?.to_str()? {
            "Chart.yaml" => PackageKind::Chart,
            "kustomization.yaml" | "kustomization.yml" | "Kustomization" => {
                let value = qd_manifest::read_one(text).unwrap_or_default();
                let is_other = value.text("kind") == "Component" || value.text("apiVersion").contains("fluxcd.io");
                (!is_other).then_some(PackageKind::Kustomization)?
            }
            _ => return None,
        };
        Some(Package { folder: path.parent()?.to_owned(), kind })
    };
    let mut all: Vec<_> = files.into_iter().filter_map(package).collect();
    let charts = all.iter().filter(|package| package.kind == PackageKind::Chart);
    let subchart_homes: HashSet<_> = charts.map(|chart| chart.folder.join("charts")).collect();
    all.retain(|package| package.folder.parent().is_none_or(|parent| !subchart_homes.contains(parent)));
    all.sort();
    all.dedup();
    all
}
