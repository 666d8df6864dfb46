//! A table as CSV.

use std::sync::LazyLock;

use qd_model::Cell;
use qd_model::invisible::marked;
use regex::Regex;

use crate::{Error, Result};

/// The rows under their titles, as RFC 4180 has them. No cell can be taken for a formula.
pub fn csv<'a>(titles: impl Iterator<Item = &'a str>, rows: impl Iterator<Item = Vec<Cell>>) -> Result<Vec<u8>> {
    let failed = |cause: String| Error::failed(format!("The table could not be written as CSV: {cause}."));
    let mut writer = ::csv::WriterBuilder::new().terminator(::csv::Terminator::CRLF).from_writer(Vec::new());
    let mut write = |cells: Vec<Cell>| {
        writer.write_record(cells.iter().map(|cell| inert(&cell.as_text()))).map_err(|cause| failed(cause.to_string()))
    };
    write(titles.map(Cell::text).collect())?;
    for cells in rows {
        write(cells)?;
    }
    writer.into_inner().map_err(|cause| failed(cause.to_string()))
}

/// Puts an apostrophe wherever a formula could begin. A spreadsheet that is set to semicolons or tabs ignores our
/// quotes, and so begins a cell after each of those and after a line break too.
fn inert(text: &str) -> String {
    static FORMULA: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(^|[;\t\n])([\s"&&[^\t\n]]*[=+\-@＝＋－＠])"#).expect("the pattern is valid"));
    static NEGATIVE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^-[0-9]+(\.[0-9]+)?$").expect("the pattern is valid"));
    if NEGATIVE.is_match(text) { text.to_owned() } else { FORMULA.replace_all(&marked(text), "${1}'${2}").into_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_can_begin_a_formula() {
        let cases = [
            ("=1+1", "'=1+1"),
            ("+1", "'+1"),
            ("-2+3", "'-2+3"),
            ("@SUM(A1)", "'@SUM(A1)"),
            ("  =1", "'  =1"),
            ("＝1", "'＝1"),
            ("\t=1", "\t'=1"),
            ("\r=1", "‹U+000D›=1"),
            ("a;=1;\"=2\r\n=3", "a;'=1;'\"=2\r\n'=3"),
            ("-2.5", "-2.5"),
            ("app=web-1", "app=web-1"),
        ];
        for (text, expected) in cases {
            assert_eq!(inert(text), expected);
        }
    }

    #[test]
    fn titles_are_guarded_too_and_cells_are_quoted() {
        let rows = [vec![Cell::text("a, \"b\""), Cell::Time(60)], vec![Cell::Empty, Cell::Number(-1)]];
        let text = String::from_utf8(csv(["=Name", "Age"].into_iter(), rows.into_iter()).unwrap()).unwrap();
        assert_eq!(text, "'=Name,Age\r\n\"a, \"\"b\"\"\",1970-01-01T00:01:00Z\r\n,-1\r\n");
    }
}
