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

pub fn table(titles: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let heading = titles.iter().map(|title| title.to_uppercase()).collect();
    let rows: Vec<Vec<String>> =
        [heading].into_iter().chain(rows).map(|row| row.iter().map(|cell| inert(cell)).collect()).collect();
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

/// Text from a cluster or a file must not be able to steer the terminal.
pub fn inert(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// As [`inert`], keeping the line breaks.
pub fn inert_lines(text: &str) -> String {
    text.lines().map(inert).collect::<Vec<_>>().join("\n")
}
