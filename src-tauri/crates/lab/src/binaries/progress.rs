//! Progress reports from an installation.

use std::fmt;

/// How far an installation has got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub step: String,
    /// How much of the step is done, where that is known.
    pub percent: Option<u8>,
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.step)?;
        self.percent.map_or(Ok(()), |percent| write!(out, ": {percent}%"))
    }
}
