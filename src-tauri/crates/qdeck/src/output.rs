//! Tables for people, JSON for programs.

use std::io::{ErrorKind, Write};

use qd_connect::{Error, Result};
use qd_model::invisible::{escaped_in_json, marked};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// The spaces between two columns.
const GAP: usize = 3;
/// A cell up to this wide always gets room in its column.
const ORDINARY_WIDTH: usize = 48;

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

pub fn json(rows: &(impl Serialize + ?Sized)) -> Result<()> {
    let text =
        serde_json::to_string_pretty(rows).map_err(|cause| Error::failed(cause.to_string()).with_source(cause))?;
    bytes(format!("{}\n", escaped_in_json(&text)).as_bytes())
}

pub fn table(titles: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let heading = titles.iter().map(|title| title.to_uppercase()).collect();
    let rows: Vec<Vec<String>> =
        [heading].into_iter().chain(rows).map(|row| row.iter().map(|cell| sanitize(cell)).collect()).collect();
    let widths: Vec<_> = (0..titles.len()).map(|column| column_width(&rows, column)).collect();
    bytes(rows.iter().map(|row| line(row, &widths)).collect::<String>().as_bytes())
}

/// Fits the heading and every cell, but for those that are far longer than the column's usual ones.
fn column_width(rows: &[Vec<String>], column: usize) -> usize {
    let mut widths: Vec<_> = rows.iter().map(|row| row.get(column).map_or(0, |cell| cell.width())).collect();
    let heading = widths.remove(0);
    widths.sort_unstable();
    let median = widths.get(widths.len().saturating_sub(1) / 2).copied().unwrap_or(0);
    widths.into_iter().filter(|width| *width <= ORDINARY_WIDTH.max(2 * median)).fold(heading, usize::max)
}

/// A cell that is too long is printed whole, and pushes along only the rest of its own row.
fn line(row: &[String], widths: &[usize]) -> String {
    let (mut line, mut used, mut next_column) = (String::new(), 0, 0_usize);
    for (cell, width) in row.iter().zip(widths) {
        used += cell.width();
        next_column += width + GAP;
        let padding = next_column.saturating_sub(used).max(GAP);
        used += padding;
        line += cell;
        line += &" ".repeat(padding);
    }
    format!("{}\n", line.trim_end())
}

/// One line with its invisible characters marked, so that text from a cluster or a file cannot send escape sequences.
pub fn sanitize(text: &str) -> String {
    marked(text).replace(['\r', '\n', '\t'], " ")
}

/// As [`sanitize`], keeping the line breaks.
pub fn sanitize_lines(text: &str) -> String {
    text.lines().map(sanitize).collect::<Vec<_>>().join("\n")
}
