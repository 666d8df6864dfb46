//! Finding the files of a checkout that may hold values for a chart.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// The YAML files in the chart's folder, and those elsewhere under `root` with `values` in their path. They are
/// relative to `root`, the chart's own first. Its `values.yaml` always applies, so it is left out.
pub fn values_files(root: &Path, chart: &Path) -> Vec<PathBuf> {
    let is_searched = |entry: &DirEntry| {
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let is_other_chart = entry.file_type().is_dir() && !chart.starts_with(path) && path.join("Chart.yaml").exists();
        let is_charts_own = path.parent() == Some(chart)
            && ["Chart.yaml", "values.yaml", "templates", "crds", "charts"].contains(&&*name);
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || is_other_chart || is_charts_own)
    };
    let candidate = |entry: DirEntry| {
        let (is_own, file) = (entry.path().starts_with(chart), entry.path().strip_prefix(root).ok()?);
        let is_yaml = entry.file_type().is_file() && ["yaml", "yml"].contains(&file.extension()?.to_str()?);
        (is_yaml && (is_own || file.to_string_lossy().contains("values"))).then(|| (!is_own, file.to_owned()))
    };
    let mut found: Vec<_> =
        WalkDir::new(root).into_iter().filter_entry(is_searched).flatten().filter_map(candidate).collect();
    found.sort();
    found.into_iter().map(|(_, file)| file).collect()
}
