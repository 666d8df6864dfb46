//! What to render, and with which values.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A kustomization, or a chart with the release to render it as.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub folder: PathBuf,
    /// `None` for a kustomization.
    pub release: Option<Release>,
}

/// What Helm needs besides the chart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    pub name: String,
    pub namespace: String,
    /// Laid over the chart's own values. A later file wins.
    pub values: Vec<PathBuf>,
}

impl Release {
    /// The release's name unless the user gives one: that of the chart's folder, in the letters that Helm allows.
    pub fn default_name(chart: &Path) -> String {
        let folder = chart.canonicalize().unwrap_or_else(|_| chart.to_owned());
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        if words.is_empty() { "release".to_owned() } else { words.join("-") }
    }
}
