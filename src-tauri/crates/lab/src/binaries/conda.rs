//! Installs the lab's programs from conda-forge.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{During, Error, Result};

pub(super) fn install(installer: &Path, series: &str, prefix: &Path) -> Result<()> {
    let output = Command::new(installer)
        .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(prefix)
        .args(["server", "client"].map(|part| format!("kubernetes-{part}={series}")))
        .arg("etcd>=3.4,<3.7")
        .stdin(Stdio::null())
        .output()
        .during(&format!("run {}", installer.display()))?;
    if output.status.success() {
        return Ok(());
    }
    Err(Error::Install(format!("{} says: {}", installer.display(), String::from_utf8_lossy(&output.stderr).trim())))
}
