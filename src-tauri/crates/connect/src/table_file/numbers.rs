//! Reads the numbers of one file, which may use a point or a comma for decimals.

/// What spreadsheets, R, pandas and databases write for a missing value.
const MISSING: &[&str] = &["", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"];

pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// A cell of a column of numbers.
pub(super) enum Number {
    Missing,
    /// With a point for decimals.
    Plain(String),
}

/// Keeps what a file's numbers have shown of its decimal mark, each with its line and text.
#[derive(Default)]
pub(super) struct Numbers {
    point: Option<(u64, String)>,
    comma: Option<(u64, String)>,
    /// Whether some comma cannot be a separator of thousands.
    is_comma_certain: bool,
}

impl Numbers {
    /// `None` for a cell that is no finite number.
    pub fn read(&mut self, cell: &str, line: u64) -> Option<Number> {
        if is_missing(cell) {
            return Some(Number::Missing);
        }
        let plain = cell.replacen(',', ".", 1);
        // FATE stores features in 32 bits.
        plain.parse::<f32>().ok().filter(|number| number.is_finite())?;
        if let Some((whole, fraction)) = cell.split_once(',') {
            let whole = whole.trim_start_matches(['-', '+']);
            let could_be_thousands = (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3;
            self.is_comma_certain |= !could_be_thousands;
            self.comma.get_or_insert_with(|| (line, cell.to_owned()));
        } else if cell.contains('.') {
            self.point.get_or_insert_with(|| (line, cell.to_owned()));
        }
        Some(Number::Plain(plain))
    }

    /// Why the numbers read so far cannot be trusted, if they cannot.
    pub fn doubt(&self) -> Option<String> {
        let (line, comma) = self.comma.as_ref()?;
        let problem = match &self.point {
            Some((other, point)) => format!("line {line} has `{comma}`, and line {other} has `{point}`"),
            None if self.is_comma_certain => return None,
            None => format!("the comma of `{comma}` on line {line} may mark decimals or thousands"),
        };
        Some(format!("{problem}. Write all numbers with a point for decimals, and no separator of thousands"))
    }
}
