//! A table in a file: a row of column names, then one row for each sample.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::fs;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};
use qd_model::fate::flow::Generation;
use qd_model::wording::counted;

use super::numbers::{Number, Numbers, is_missing};
use crate::digest::hex_digest;
use crate::{Error, Result};

/// The file is held in memory, and sent in one request.
const MAX_BYTES: u64 = 256 << 20;
const DELIMITERS: [u8; 4] = *b",;\t|";

/// A file whose header has been read. Its rows are checked by [`Self::prepare`].
#[derive(Debug)]
pub struct TableFile {
    pub name: String,
    pub sha256: String,
    pub columns: Vec<String>,
    text: String,
    delimiter: u8,
}

/// A table as FATE reads it. FATE splits each line at its commas, and knows no quotes.
#[derive(Debug)]
pub struct PreparedTable {
    /// With the id column first.
    pub csv: String,
    pub rows: u32,
    pub features: u32,
    /// Columns that hold only words, such as remarks.
    pub left_out: Vec<String>,
    pub missing_values: u32,
    pub has_whole_labels: bool,
}

impl TableFile {
    /// Reads a file. This blocks.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let metadata = fs::metadata(path).map_err(|cause| refusal(&name, cause))?;
        if !metadata.is_file() {
            return Err(refusal(&name, "it is not a file"));
        }
        if metadata.len() > MAX_BYTES {
            return Err(refusal(&name, "it is over the limit of 256 MiB. Upload it with FATE's own client"));
        }
        Self::read(&name, &fs::read(path).map_err(|cause| refusal(&name, cause))?)
    }

    pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(refusal(name, "it is a workbook or an archive. Save the sheet as CSV"));
        }
        let mut text = qd_manifest::decode(bytes).map_err(|cause| refusal(name, cause))?;
        // Excel reads, and some programs write, a first line such as `sep=;`. Its line end stays, to keep the count.
        if text.starts_with("sep=") && text.as_bytes().get(4).is_some_and(|byte| DELIMITERS.contains(byte)) {
            text.drain(..5);
        }
        let width = |delimiter: &u8| rows(&text, *delimiter).next().map_or(0, |(_, header)| header.len());
        let delimiter = DELIMITERS.into_iter().rev().max_by_key(width).unwrap_or(b',');
        let Some((line, header)) = rows(&text, delimiter).next() else { return Err(refusal(name, "it is empty")) };
        let columns = column_names(line, &header).map_err(|cause| refusal(name, cause))?;
        Ok(Self { name: name.to_owned(), sha256: hex_digest(bytes), columns, text, delimiter })
    }

    /// The cells of the first rows.
    pub fn sample(&self, most: usize) -> Vec<Vec<String>> {
        let cells = |(_, row): (u64, StringRecord)| row.iter().take(self.columns.len()).map(str::to_owned).collect();
        rows(&self.text, self.delimiter).skip(1).take(most).map(cells).collect()
    }

    /// Checks every row. `label` may be empty. This blocks.
    pub fn prepare(&self, id_column: &str, label: &str, generation: Generation) -> Result<PreparedTable> {
        // 2.x reads every cell as a number, and 1.x knows an empty one as missing.
        let missing = if generation == Generation::V1 { "" } else { "nan" };
        self.rewritten(id_column, label, missing).map_err(|cause| refusal(&self.name, cause))
    }

    /// For each column, whether it has some text and not one digit.
    fn worded_columns(&self) -> Vec<bool> {
        let mut seen = vec![(false, false); self.columns.len()];
        for (_, row) in rows(&self.text, self.delimiter).skip(1) {
            for (cell, (has_text, has_digit)) in row.iter().zip(&mut seen).filter(|(_, (_, has_digit))| !*has_digit) {
                *has_text |= !is_missing(cell);
                *has_digit = cell.chars().any(char::is_numeric);
            }
        }
        seen.into_iter().map(|(has_text, has_digit)| has_text && !has_digit).collect()
    }

    fn rewritten(&self, id_column: &str, label: &str, missing: &str) -> Result<PreparedTable, String> {
        let position = |name: &str| {
            self.columns.iter().position(|column| column == name).ok_or_else(|| format!("it has no column `{name}`"))
        };
        let id_at = position(id_column)?;
        let label_at = (!label.is_empty()).then(|| position(label)).transpose()?;
        if label_at == Some(id_at) {
            return Err(format!("`{label}` cannot be both the id and the label"));
        }
        let (others, left_out): (Vec<_>, Vec<_>) = {
            let (worded, others) =
                (self.worded_columns(), self.columns.iter().enumerate().filter(|(at, _)| *at != id_at));
            others.partition(|(at, _)| !worded[*at] || Some(*at) == label_at)
        };
        if others.is_empty() {
            return Err("it has no column of numbers beside the id".to_owned());
        }
        let mut table = PreparedTable {
            csv: others.iter().fold(id_column.to_owned(), |line, (_, name)| line + "," + name.as_str()) + "\n",
            rows: 0,
            features: (others.len() - usize::from(label_at.is_some())) as u32,
            left_out: left_out.into_iter().map(|(_, name)| name.clone()).collect(),
            missing_values: 0,
            has_whole_labels: true,
        };
        let (mut numbers, mut ids, width) = (Numbers::default(), HashMap::new(), self.columns.len());

        for (line, row) in rows(&self.text, self.delimiter).skip(1) {
            if row.len() < width || row.iter().skip(width).any(|cell| !cell.is_empty()) {
                return Err(format!("line {line} has {}, but the header has {width}", counted(row.len(), "column")));
            }
            let id = &row[id_at];
            check_id(id).map_err(|problem| format!("the id on line {line} {problem}"))?;
            if let Some(first) = ids.insert(id.to_owned(), line) {
                return Err(format!("lines {first} and {line} have the same id, `{}`", brief(id)));
            }
            table.csv += id;
            for &(at, column) in &others {
                let (cell, is_label) = (&row[at], Some(at) == label_at);
                table.csv.push(',');
                match numbers.read(cell, line) {
                    Some(Number::Missing) if is_label => return Err(format!("line {line} has no label in `{column}`")),
                    Some(Number::Missing) => {
                        table.missing_values += 1;
                        table.csv += missing;
                    }
                    Some(Number::Plain(number)) => {
                        let number =
                            number.strip_suffix(".0").filter(|it| is_label && !it.is_empty()).unwrap_or(&number);
                        table.has_whole_labels &= !is_label || number.parse::<i32>().is_ok();
                        table.csv += number;
                    }
                    None => {
                        return Err(format!(
                            "`{}` on line {line}, in the column `{column}`, is not a plain number. FATE trains on \
                             numbers, so write it as one or remove the column",
                            brief(cell)
                        ));
                    }
                }
            }
            table.csv.push('\n');
            table.rows += 1;
        }
        match numbers.doubt() {
            Some(doubt) => Err(doubt),
            None if table.rows == 0 => Err("it has a header, but no rows".to_owned()),
            None => Ok(table),
        }
    }
}

/// The rows that hold anything, each with the line on which it starts.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // The reader's own count is off after an empty line and with Windows line ends.
    let (bytes, mut counted_to, mut line) = (text.as_bytes(), 0, 1);
    let is_line_end =
        move |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    // Text in memory with rows of any length cannot fail to be read.
    let records = reader.from_reader(bytes).into_records().flatten();
    records.filter(|row| row.iter().any(|cell| !cell.is_empty())).map(move |row| {
        let after_previous = row.position().map_or(counted_to, |position| position.byte() as usize);
        let start = after_previous + bytes[after_previous..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += (counted_to..start).filter(is_line_end).count() as u64;
        counted_to = start;
        (line, row)
    })
}

fn column_names(line: u64, header: &StringRecord) -> Result<Vec<String>, String> {
    let mut names: Vec<_> = header.iter().map(str::to_owned).collect();
    while names.pop_if(|name| name.is_empty()).is_some() {}
    if names.len() < 2 {
        return Err(format!(
            "line {line} has one column only. The first line must name the columns, with commas, semicolons or tabs \
             between them. Remove any title or comment above it"
        ));
    }
    if names[1..].iter().all(|name| name.replace(',', ".").parse::<f64>().is_ok()) && names[0] != "id" {
        return Err(format!("line {line} holds numbers, not the names of the columns. Add a header"));
    }
    let mut seen = HashSet::new();
    for (number, name) in (1..).zip(&names) {
        if name.is_empty() {
            return Err(format!("column {number} has no name on line {line}. Name it, or remove it"));
        }
        if name.contains([',', '\r', '\n']) {
            return Err(format!("the name of column {number} holds a comma or a line break, which FATE cannot read"));
        }
        if !seen.insert(name.as_str()) {
            return Err(format!("two columns are named `{}`", brief(name)));
        }
    }
    Ok(names)
}

fn check_id(id: &str) -> Result<(), String> {
    const TOTALS: [&str; 5] = ["total", "totals", "sum", "subtotal", "grand total"];
    if id.is_empty() {
        Err("is empty".to_owned())
    } else if id.contains([',', '\r', '\n']) {
        Err("holds a comma or a line break, which FATE cannot read".to_owned())
    } else if (id.contains("E+") || id.contains("e+")) && id.parse::<f64>().is_ok() {
        Err(format!("is `{id}`: it was saved as a number, so it would match no other party's. Save ids as text"))
    } else if id.strip_suffix(".0").is_some_and(|whole| whole.parse::<u64>().is_ok()) {
        Err(format!("is `{id}`, which would not match another party's id without the `.0`. Save ids as text"))
    } else if TOTALS.iter().any(|word| id.trim_end_matches(':').eq_ignore_ascii_case(word)) {
        Err(format!("is `{id}`. Remove the row of totals"))
    } else {
        Ok(())
    }
}

/// The start of a cell, for a message.
fn brief(cell: &str) -> String {
    cell.char_indices().nth(40).map_or_else(|| cell.to_owned(), |(end, _)| format!("{}…", &cell[..end]))
}

fn refusal(file: &str, cause: impl Display) -> Error {
    Error::invalid(format!("{file} cannot be uploaded: {cause}."))
}
