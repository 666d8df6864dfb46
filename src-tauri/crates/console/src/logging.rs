//! Logs to a file a day, keeping a week of them.

use std::path::Path;

use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::EnvFilter;

use crate::{Error, Result};

/// `QUARTERDECK_LOG` takes `tracing` directives, such as `qd_connect=debug`.
pub fn start(data_dir: &Path) -> Result<()> {
    let folder = data_dir.join("logs");
    let unwritable = |cause: String| Error::failed(format!("Cannot write logs in {}: {cause}", folder.display()));
    std::fs::create_dir_all(&folder).map_err(|cause| unwritable(cause.to_string()))?;
    let files = Builder::new().rotation(Rotation::DAILY).filename_prefix("quarterdeck").filename_suffix("log");
    let files = files.max_log_files(7).build(&folder).map_err(|cause| unwritable(cause.to_string()))?;
    // Libraries stay silent by default: some of them log the bodies that they could not parse.
    let filter =
        EnvFilter::try_from_env("QUARTERDECK_LOG").unwrap_or_else(|_| EnvFilter::new("qd_=info,quarterdeck=info"));
    let subscriber = tracing_subscriber::fmt().with_env_filter(filter).with_ansi(false).with_writer(files);
    subscriber.try_init().map_err(|cause| unwritable(cause.to_string()))
}
