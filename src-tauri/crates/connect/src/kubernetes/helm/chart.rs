//! The chart that an upgrade hands to Helm.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path};

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_model::Stated;
use qd_model::helm::{Chart, ChartSource, Record};
use serde_json::Value;

use crate::render::run::argument;
use crate::{Error, Result};

/// The chart's argument, and the version to ask for. A stored chart is written out under `scratch`.
pub(super) fn locate(source: &ChartSource, latest: &Record, scratch: &Path) -> Result<(OsString, Option<String>)> {
    match source {
        ChartSource::Stored if latest.has_subcharts() => Err(Error::invalid(
            "This chart has subcharts, which Helm does not store with a release. Take the chart from its repository \
             or from a folder.",
        )),
        ChartSource::Stored => {
            let folder = scratch.join("chart");
            write(&latest.chart, &folder)?;
            Ok((argument(&folder)?.into(), None))
        }
        ChartSource::Folder { path } => Ok((argument(path)?.into(), None)),
        ChartSource::Published { reference, version } => {
            Ok((published(reference.trim())?.into(), version.trim().stated().map(str::to_owned)))
        }
    }
}

/// Refuses what Helm would take for a path, and a password, which would show in the list of processes.
fn published(reference: &str) -> Result<&str> {
    let is_word = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    match url::Url::parse(reference).ok().filter(|url| ["oci", "https", "http"].contains(&url.scheme())) {
        Some(url) if !url.username().is_empty() || url.password().is_some() => Err(Error::invalid(
            "Leave the user and password out of the chart's address. Sign in with `helm registry login` or `helm repo add`.",
        )),
        Some(_) => Ok(reference),
        None if reference.split_once('/').is_some_and(|(one, other)| is_word(one) && is_word(other)) => Ok(reference),
        None => Err(Error::invalid("Name the chart as REPOSITORY/CHART, or by an oci:// or https:// address.")),
    }
}

fn write(chart: &Chart, folder: &Path) -> Result<()> {
    let damaged = |name: &str| Error::invalid(format!("The stored chart's file {name:?} is damaged."));
    let mut files = Vec::new();
    let stored = chart.templates.iter().chain(&chart.files).map(|file| (&*file.name, &file.data));
    for (name, data) in stored.chain(chart.schema.as_ref().map(|schema| ("values.schema.json", schema))) {
        // The names come from the cluster, and none may lead out of the folder.
        if name.is_empty() || !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(damaged(name));
        }
        files.push((name, BASE64_STANDARD.decode(data).map_err(|_| damaged(name))?));
    }
    files.push(("Chart.yaml", qd_manifest::write(&chart.metadata).into_bytes()));
    files.push(("values.yaml", qd_manifest::write(&Value::Object(chart.values.clone())).into_bytes()));
    for (name, bytes) in files {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes));
        written.map_err(|cause| Error::failed(format!("Cannot write {}: {cause}.", path.display())))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use qd_model::helm::ChartFile;

    use super::*;

    #[test]
    fn a_reference_is_never_a_path_an_option_or_a_password() {
        for good in ["shop/web", "oci://registry.test/charts/web", "https://charts.test/web-1.0.0.tgz"] {
            assert_eq!(published(good).unwrap(), good);
        }
        for bad in ["", "web", "/charts/web", "../web", "a/../b", "--debug/x", "file:///web", "oci://a:b@c.test/web"] {
            assert!(published(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn no_stored_file_leaves_the_charts_folder() {
        let scratch = tempfile::tempdir().unwrap();
        for name in ["../outside".to_owned(), scratch.path().join("outside").display().to_string()] {
            let mut chart = Chart::default();
            chart.files.push(ChartFile { name, data: String::new() });
            assert!(write(&chart, &scratch.path().join("chart")).unwrap_err().message.contains("damaged"));
        }
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
    }
}
