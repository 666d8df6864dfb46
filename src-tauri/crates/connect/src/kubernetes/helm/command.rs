//! Runs the user's `helm` on one release.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use qd_model::helm::{ChartSource, Record};
use serde_json::{Map, Value};
use tempfile::TempDir;

use super::chart;
use super::kubeconfig::kubeconfig;
use crate::kubernetes::cluster::Cluster;
use crate::render::run::{Inputs, Output, Program};
use crate::{Error, Result};

const NOT_INSTALLED: &str = "Changing a release needs `helm`, which was not found. Install it from \
    https://helm.sh/docs/intro/install/ or with your package manager, as in `brew install helm`.";

/// Helm itself waits five minutes for each hook. One that is stopped leaves the release pending.
const WRITE_LIMIT: Duration = Duration::from_secs(3600);

/// With any of these, Helm would reach another cluster, act as another user, or print the values.
const OVERRIDES: &[&str] = &[
    "HELM_DEBUG",
    "HELM_KUBEAPISERVER",
    "HELM_KUBEASGROUPS",
    "HELM_KUBEASUSER",
    "HELM_KUBECAFILE",
    "HELM_KUBECONTEXT",
    "HELM_KUBEINSECURE_SKIP_TLS_VERIFY",
    "HELM_KUBETLS_SERVER_NAME",
    "KUBERNETES_MASTER",
];

/// Helm, set up for one release on one cluster.
pub(super) struct Helm<'a> {
    latest: &'a Record,
    /// Holds the kubeconfig and any stored chart. Only the user can read it.
    scratch: TempDir,
    variables: Vec<(&'static str, Option<String>)>,
    /// What is taken out of Helm's messages.
    pub secrets: Vec<Value>,
}

/// What both the dry run of an upgrade and the upgrade itself are given.
pub(super) struct Upgrade {
    options: Vec<String>,
    chart: OsString,
    values: String,
}

impl<'a> Helm<'a> {
    pub async fn new(cluster: &Cluster, latest: &'a Record) -> Result<Self> {
        let (context, client) = cluster.api.context().await?;
        let (config, token) = kubeconfig(&context, client.credential.as_deref())?;
        let unwritable = |cause: std::io::Error| Error::failed(format!("Cannot write a temporary file: {cause}."));
        let scratch = private_folder().map_err(unwritable)?;
        let file = scratch.path().join("kubeconfig");
        write_private(&file, &config.to_string()).map_err(unwritable)?;
        let mut variables: Vec<_> = OVERRIDES.iter().map(|name| (*name, None)).collect();
        variables.extend([
            ("KUBECONFIG", Some(file.display().to_string())),
            ("HELM_KUBETOKEN", token),
            ("HELM_DRIVER", Some("secret".to_owned())),
        ]);
        let kinds = cluster.status.borrow().kinds.clone();
        Ok(Self { latest, scratch, variables, secrets: latest.secrets(&latest.objects_and_hooks(&kinds)) })
    }

    /// Fails if there is no Helm, or one that is too old to know these releases.
    pub async fn major_version(&self) -> Result<u32> {
        let output = Program::find(&["helm version"], NOT_INSTALLED).await?.run(&["--short".into()]).await?;
        supported_major(&output.text).ok_or_else(|| Error::failed("Changing a release needs Helm 3.13 or newer."))
    }

    /// The values go through standard input. Without `--reset-values`, Helm would take none to mean the old ones.
    pub fn prepare(&mut self, source: &ChartSource, values: &Map<String, Value>) -> Result<Upgrade> {
        let (chart, version) = chart::locate(source, self.latest, self.scratch.path())?;
        let mut options = vec!["--reset-values".to_owned(), "--values=-".to_owned(), "--output=json".to_owned()];
        options.extend(version.map(|version| format!("--version={version}")));
        let values = Value::Object(values.clone());
        let upgrade = Upgrade { options, chart, values: qd_manifest::write(&values) };
        self.secrets.push(values);
        Ok(upgrade)
    }

    /// The revision that the upgrade would make. Its templates can look at the cluster.
    pub async fn render(&self, Upgrade { options, chart, values }: &Upgrade) -> Result<Record> {
        let options = [&options[..], &["--dry-run=server".to_owned()]].concat();
        let program = Program::find(&["helm upgrade"], NOT_INSTALLED).await?;
        let output = self.run(program, &options, Some(chart.clone()), values).await?;
        // A chart that is pulled is announced first.
        let printed = output.text.lines().find(|line| line.starts_with('{')).unwrap_or_default();
        serde_json::from_str(printed).map_err(|_| Error::failed("What `helm upgrade` printed cannot be read."))
    }

    pub async fn upgrade(&self, upgrade: &Upgrade, options: &[String]) -> Result<Output> {
        let (program, options) = (writer("helm upgrade").await?, [&upgrade.options[..], options].concat());
        self.run(program, &options, Some(upgrade.chart.clone()), &upgrade.values).await
    }

    pub async fn roll_back(&self, revision: u32, options: &[String]) -> Result<Output> {
        self.run(writer("helm rollback").await?, options, Some(revision.to_string().into()), "").await
    }

    pub async fn uninstall(&self, options: &[String]) -> Result<Output> {
        self.run(writer("helm uninstall").await?, options, None, "").await
    }

    async fn run(&self, program: Program, options: &[String], last: Option<OsString>, stdin: &str) -> Result<Output> {
        let mut arguments: Vec<OsString> = options.iter().map(OsString::from).collect();
        arguments.push(format!("--namespace={}", self.latest.namespace).into());
        arguments.extend([OsString::from("--"), OsString::from(&self.latest.name)].into_iter().chain(last));
        // In this folder, `REPOSITORY/CHART` is never a path of the user's.
        let folder = Some(self.scratch.path());
        program
            .run_with(&arguments, &Inputs { stdin, variables: &self.variables, folder, secrets: &self.secrets })
            .await
    }
}

async fn writer(command: &'static str) -> Result<Program> {
    Ok(Program::find(&[command], NOT_INSTALLED).await?.within(WRITE_LIMIT))
}

fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("quarterdeck-helm-").tempdir()
}

/// Helm warns about a kubeconfig that others could read.
fn write_private(path: &Path, text: &str) -> std::io::Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    std::io::Write::write_all(&mut options.write(true).create_new(true).open(path)?, text.as_bytes())
}

/// From what `helm version --short` prints. `--dry-run=server` came with 3.13.
fn supported_major(version: &str) -> Option<u32> {
    let mut numbers = version.trim().strip_prefix('v')?.split(['.', '+', '-']).map(str::parse::<u32>);
    let (major, minor) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    ((major, minor) >= (3, 13)).then_some(major)
}

#[cfg(test)]
mod tests {
    #[test]
    fn helm_is_supported_from_3_13() {
        let printed = ["v3.12.3+g3a31588\n", "v3.13.0+g825e86f\n", "v3.19+unreleased", "v4.2.0", "Client: v2.17.0"];
        assert_eq!(printed.map(super::supported_major), [None, Some(3), Some(3), Some(4), None]);
    }
}
