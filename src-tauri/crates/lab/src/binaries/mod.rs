//! Finds the lab's programs, and installs them into the user's cache folder where they are missing.

mod conda;
mod programs;
mod progress;
mod releases;

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

pub(crate) use self::programs::{API_SERVER, CONTROLLER_MANAGER, ETCD, KUBECTL, SCHEDULER};
use self::programs::{PROGRAMS, minor, release, wanted_series};
pub use self::progress::Progress;
use crate::error::{During, Error, Result};

/// The paths of etcd, kubectl and the three Kubernetes servers.
#[derive(Clone, Debug)]
pub struct Binaries {
    paths: HashMap<&'static str, PathBuf>,
    series: String,
}

impl Binaries {
    pub(crate) fn path(&self, program: &str) -> &Path {
        &self.paths[program]
    }

    /// A release of their series, for simulated nodes to claim.
    pub(crate) fn release(&self) -> String {
        release(&self.series)
    }

    pub(crate) fn minor(&self) -> u8 {
        minor(&self.series).unwrap_or_default()
    }
}

/// What an installation would do, for asking the user first.
#[derive(Clone, Debug)]
pub struct Download {
    pub missing: Vec<&'static str>,
    /// Of Kubernetes, such as `1.34`.
    pub series: String,
    pub folder: PathBuf,
    /// micromamba, mamba or conda. With none, the projects' official releases are used.
    pub installer: Option<PathBuf>,
}

impl fmt::Display for Download {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = if self.installer.is_some() { "conda-forge" } else { "their official releases" };
        write!(out, "Kubernetes {} and etcd from {source}, into {}", self.series, self.folder.display())
    }
}

/// Finds the programs, or says what must be downloaded. It downloads nothing itself.
pub fn find() -> Result<Binaries, Download> {
    SearchPaths::of_this_user(&wanted_series()).find()
}

/// Finds the programs. If some are missing, it asks `consent` and then installs them.
pub fn ensure(consent: impl FnOnce(&Download) -> bool, report: &dyn Fn(Progress)) -> Result<Binaries> {
    ensure_series(&wanted_series(), consent, report)
}

/// As [`ensure`], for a series such as `1.29`, whatever `QD_KUBERNETES` says.
pub fn ensure_series(
    series: &str,
    consent: impl FnOnce(&Download) -> bool,
    report: &dyn Fn(Progress),
) -> Result<Binaries> {
    if minor(series).is_none() {
        return Err(Error::Install(format!("{series:?} is not a series of Kubernetes. Give one such as 1.29.")));
    }
    let find = || SearchPaths::of_this_user(series).find();
    let download = match find() {
        Ok(binaries) => return Ok(binaries),
        Err(download) => download,
    };
    if !consent(&download) {
        return Err(Error::Declined(download.missing));
    }
    install(&download, report)?;
    find().map_err(|still| Error::Install(format!("{} did not arrive", still.missing.join(", "))))
}

/// Installs into a temporary folder and renames it, so that the cache never holds a partial installation.
fn install(download: &Download, report: &dyn Fn(Progress)) -> Result<()> {
    let step = format!("write to {}", download.folder.display());
    let parent = download.folder.parent().unwrap_or(&download.folder);
    fs::create_dir_all(parent).during(&step)?;
    let lock = File::create(parent.join("lab.lock")).during(&step)?;
    lock.lock().during(&step)?;
    let series = &download.series;
    if SearchPaths::of_this_user(series).find().is_ok() {
        return Ok(());
    }
    report(Progress { step: format!("Installing {download}"), percent: None });
    let scratch = tempfile::tempdir_in(parent).during(&step)?;
    let prefix = scratch.path().join("lab");
    match download.installer.as_deref().map(|installer| conda::install(installer, series, &prefix)) {
        Some(Ok(())) => {}
        Some(Err(first)) => {
            report(Progress { step: format!("{first} Trying the official releases"), percent: None });
            releases::install(&release(series), &prefix, report)?;
        }
        None => releases::install(&release(series), &prefix, report)?,
    }
    if download.folder.exists() {
        fs::remove_dir_all(&download.folder).during(&step)?;
    }
    fs::rename(prefix, &download.folder).during(&step)
}

struct SearchPaths {
    series: String,
    assets: Option<PathBuf>,
    cache: PathBuf,
    path: Vec<PathBuf>,
}

impl SearchPaths {
    fn of_this_user(series: &str) -> Self {
        let cache = dirs::cache_dir().unwrap_or_else(env::temp_dir);
        Self {
            series: series.to_owned(),
            assets: env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from),
            cache: cache.join("quarterdeck").join(format!("lab-{series}")),
            path: env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
        }
    }

    fn find(&self) -> Result<Binaries, Download> {
        let found: HashMap<_, _> = PROGRAMS.into_iter().filter_map(|name| Some((name, self.locate(name)?))).collect();
        let missing: Vec<_> = PROGRAMS.into_iter().filter(|name| !found.contains_key(name)).collect();
        if missing.is_empty() {
            return Ok(Binaries { paths: found, series: self.series.clone() });
        }
        let installer = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
        Err(Download { missing, series: self.series.clone(), folder: self.cache.clone(), installer })
    }

    /// Finds a program of a supported version. A copy in our own cache is trusted; any other is asked for its version.
    fn locate(&self, name: &str) -> Option<PathBuf> {
        let checked = |folder: &PathBuf| {
            std::path::absolute(folder.join(name)).ok().filter(|file| has_supported_version(name, &self.series, file))
        };
        let cached = || Some(self.cache.join("bin").join(name)).filter(|file| file.is_file());
        self.assets.iter().find_map(checked).or_else(cached).or_else(|| self.path.iter().find_map(checked))
    }
}

fn has_supported_version(name: &str, series: &str, file: &Path) -> bool {
    let arguments: &[&str] = if name == KUBECTL { &["version", "--client"] } else { &["--version"] };
    let output = Command::new(file).args(arguments).stdin(Stdio::null()).output();
    output.is_ok_and(|output| is_supported(name, series, &String::from_utf8_lossy(&output.stdout)))
}

fn is_supported(name: &str, series: &str, version_output: &str) -> bool {
    let version = version_output.lines().next().and_then(|line| line.split_whitespace().last()).unwrap_or_default();
    let series: &[&str] = if name == ETCD { &["3.4", "3.5", "3.6"] } else { &[series] };
    series.iter().any(|series| version.trim_start_matches('v').starts_with(&format!("{series}.")))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_a_series_is_refused_before_anything_is_looked_for() {
        for series in ["29", "v1.29", "1.29.4", "1.+29", "1.29/../.."] {
            let error = ensure_series(series, |_| false, &drop).unwrap_err();
            assert!(error.to_string().contains("is not a series"), "{error}");
        }
    }

    #[test]
    fn accepts_only_the_versions_that_work_together() {
        assert!(is_supported(API_SERVER, "1.29", "Kubernetes v1.29.4\n"));
        assert!(!is_supported(API_SERVER, "1.29", "Kubernetes v1.34.0\n"));
        let is_supported = |name, output| is_supported(name, "1.34", output);
        assert!(is_supported(KUBECTL, "Client Version: v1.34.3\nKustomize Version: v5.7.1\n"));
        assert!(is_supported(API_SERVER, "Kubernetes v1.34.0\n"));
        assert!(is_supported(ETCD, "etcd Version: 3.4.16\nGit SHA: d19fbe5\n"));
        assert!(!is_supported(KUBECTL, "Client Version: v1.20.2\n"));
        assert!(!is_supported(SCHEDULER, "Kubernetes v1.340.1\n"));
        assert!(!is_supported(ETCD, "etcd Version: 3.3.25\n"));
        assert!(!is_supported(ETCD, ""));
    }

    #[test]
    fn passes_over_another_version_earlier_on_the_path() {
        let root = tempfile::tempdir().unwrap();
        let folder_with_kubectl = |version: &str| {
            let folder = root.path().join(version);
            fs::create_dir(&folder).unwrap();
            // Written by a child: a file that this process holds open while another test forks cannot be run.
            let script = format!("printf '#!/bin/sh\\necho Client Version: {version}\\n' >kubectl; chmod +x kubectl");
            assert!(Command::new("sh").args(["-c", &script]).current_dir(&folder).status().unwrap().success());
            folder
        };
        let (old, right) = (folder_with_kubectl("v1.20.2"), folder_with_kubectl("v1.34.1"));
        let paths = SearchPaths {
            series: "1.34".into(),
            assets: Some(old.clone()),
            cache: root.path().into(),
            path: vec![old, right.clone()],
        };
        assert_eq!(paths.locate(KUBECTL), Some(right.join(KUBECTL)));
        assert_eq!(paths.find().unwrap_err().missing, [ETCD, API_SERVER, SCHEDULER, CONTROLLER_MANAGER]);
    }
}
