//! Tables for people, JSON for programs.

use std::io::{ErrorKind, Write};

use qd_connect::{Error, Result};
use serde::Serialize;

/// Writes to standard output. A closed pipe, as with `head`, is not an error.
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
    let text =
        serde_json::to_string_pretty(rows).map_err(|cause| Error::failed(cause.to_string()).with_source(cause))?;
    bytes(format!("{text}\n").as_bytes())
}

pub fn table(titles: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let heading = titles.iter().map(|title| title.to_uppercase()).collect();
    let rows: Vec<Vec<String>> =
        [heading].into_iter().chain(rows).map(|row| row.iter().map(|cell| sanitize(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..titles.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded =
            row.iter().zip(&widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count() + 3));
        format!("{}\n", padded.collect::<String>().trim_end())
    };
    bytes(rows.iter().map(line).collect::<String>().as_bytes())
}

/// Replaces control characters, so that text from a cluster or a file cannot send escape sequences.
pub fn sanitize(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// As [`sanitize`], keeping the line breaks.
pub fn sanitize_lines(text: &str) -> String {
    text.lines().map(sanitize).collect::<Vec<_>>().join("\n")
}
