//! Tables for people, JSON for programs.

use std::io::{ErrorKind, Write};

use qd_connect::{Error, Result};
use serde::Serialize;

/// A reader that has seen enough, such as `head`, is no error.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("Cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn json(rows: &[impl Serialize]) -> Result<()> {
    let text = serde_json::to_string_pretty(rows).map_err(|cause| Error::failed(cause.to_string()))?;
    bytes(format!("{text}\n").as_bytes())
}

/// Text from a cluster or a file must not be able to steer the terminal.
pub fn inert(text: &str) -> String {
    text.replace(char::is_control, " ")
}
