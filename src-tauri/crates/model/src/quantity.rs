//! Kubernetes quantities (`500m`, `1.5Gi`, `7e6`), parsed exactly.

use std::str::FromStr;

use serde_json::Value;

const NANO: i128 = 1_000_000_000;

/// An amount in billionths, rounded away from zero as Kubernetes does. Amounts beyond 10^29 saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Quantity(i128);

/// A text that is no quantity.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a quantity. Write a number with an optional unit, such as 500m, 2, 512Mi or 1G")]
pub struct QuantityError(String);

impl Quantity {
    /// No amount.
    pub const ZERO: Self = Self(0);

    /// A quantity as a manifest holds it: text or a bare number.
    pub fn from_json(value: &Value) -> Result<Self, QuantityError> {
        match value {
            Value::String(text) => text.trim().parse(),
            other => other.to_string().parse(),
        }
    }

    /// The quantity in a draft's field; `None` if it is absent or is no quantity.
    pub fn stated(value: &Value) -> Option<Self> {
        Self::from_json(value).ok()
    }

    /// Billionths, which is exact.
    pub fn nanos(self) -> i128 {
        self.0
    }

    /// Thousandths, rounded away from zero.
    pub fn millis(self) -> i64 {
        self.scaled(NANO / 1000)
    }

    /// Whole units, rounded away from zero.
    pub fn units(self) -> i64 {
        self.scaled(NANO)
    }

    /// Whether it has no fraction.
    pub fn is_whole(self) -> bool {
        self.0 % NANO == 0
    }

    /// The amount taken `count` times.
    pub fn times(self, count: i64) -> Self {
        Self(self.0.saturating_mul(count.into()))
    }

    fn scaled(self, step: i128) -> i64 {
        let rounded = self.0 / step + (self.0 % step).signum();
        i64::try_from(rounded).unwrap_or(if rounded < 0 { i64::MIN } else { i64::MAX })
    }
}

impl std::ops::Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::ops::Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl From<i64> for Quantity {
    fn from(units: i64) -> Self {
        Self(i128::from(units) * NANO)
    }
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        parse(text).ok_or_else(|| QuantityError(text.to_owned()))
    }
}

fn parse(text: &str) -> Option<Quantity> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let number_end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
    let (number, suffix) = unsigned.split_at(number_end);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.len() + fraction.len() == 0 || fraction.contains('.') {
        return None;
    }
    let (power_of_two, power_of_ten) = scale(suffix)?;
    let shift = power_of_ten + 9 - i64::try_from(fraction.len()).ok()?;
    let mut nanos = match (whole.parse::<u64>(), u32::try_from(shift)) {
        // Nearly every quantity is this plain, and a list of pods holds millions.
        (Ok(whole), Ok(shift)) if fraction.is_empty() => times_ten(i128::from(whole) << power_of_two, shift),
        _ => from_digits(whole.bytes().chain(fraction.bytes()), power_of_two, shift),
    };
    if power_of_two > 0 {
        nanos = nanos.min(i128::from(i64::MAX) * NANO);
    }
    Some(Quantity(if text.starts_with('-') { -nanos } else { nanos }))
}

/// Works digit by digit, so that no length of input can lose precision. `shift` is a power of ten.
fn from_digits(digits: impl DoubleEndedIterator<Item = u8>, power_of_two: u32, shift: i64) -> i128 {
    let mut digits: Vec<u8> = digits.rev().map(|digit| digit - b'0').collect();
    multiply(&mut digits, 1 << power_of_two);
    let (dropped, kept) = digits.split_at(usize::try_from(-shift).unwrap_or(0).min(digits.len()));
    let kept = kept.iter().rev().fold(0_i128, |sum, &digit| sum.saturating_mul(10).saturating_add(digit.into()));
    times_ten(kept, u32::try_from(shift).unwrap_or(0)).saturating_add(dropped.iter().any(|&digit| digit != 0).into())
}

fn times_ten(number: i128, power: u32) -> i128 {
    // Nearly every power fits 64 bits, where the processor itself checks for overflow.
    number.saturating_mul(10_i64.checked_pow(power).map_or_else(|| 10_i128.saturating_pow(power), i128::from))
}

/// The powers of two and of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(u32, i64)> {
    match suffix.as_bytes() {
        [] => Some((0, 0)),
        [unit, b'i'] => b"KMGTPE".iter().zip(1..).find(|(own, _)| *own == unit).map(|(_, power)| (power * 10, 0)),
        [unit] => {
            let powers = [-9, -6, -3, 3, 6, 9, 12, 15, 18];
            b"numkMGTPE".iter().zip(powers).find(|(own, _)| *own == unit).map(|(_, power)| (0, power))
        }
        _ => Some((0, suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into())),
    }
}

fn multiply(digits: &mut Vec<u8>, factor: u128) {
    let mut carry = 0;
    for digit in digits.iter_mut() {
        carry += u128::from(*digit) * factor;
        *digit = (carry % 10) as u8;
        carry /= 10;
    }
    while carry > 0 {
        digits.push((carry % 10) as u8);
        carry /= 10;
    }
}

/// Millicores for people, as cores: `0.4`, `12`.
pub fn show_cpu(millis: i64) -> String {
    trimmed(millis as f64 / 1000.0, 3)
}

/// Bytes for people: `512 MiB`, `1.5 GiB`.
pub fn show_bytes(bytes: impl Into<i128>) -> String {
    let mut amount = bytes.into() as f64;
    for unit in ["B", "KiB", "MiB", "GiB", "TiB", "PiB"] {
        if amount.abs() < 1024.0 {
            return format!("{} {unit}", trimmed(amount, 1));
        }
        amount /= 1024.0;
    }
    format!("{} EiB", trimmed(amount, 1))
}

fn trimmed(number: f64, decimals: usize) -> String {
    format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Quantity {
        text.parse().unwrap()
    }

    #[test]
    fn every_notation_is_exact() {
        let units = [("1.5Gi", 1_610_612_736), ("7e6", 7_000_000), ("2k", 2000), ("1E", 10_i64.pow(18)), ("+3.", 3)];
        for (text, expected) in units {
            assert_eq!(quantity(text).nanos(), i128::from(expected) * NANO, "{text}");
        }
        assert_eq!(quantity("2.01").millis(), 2010);
        assert_eq!(quantity("9007199254740993").units(), 9_007_199_254_740_993);
    }

    #[test]
    fn rounding_goes_away_from_zero_and_extremes_saturate() {
        assert_eq!((quantity("1001m").units(), quantity("-1001m").units()), (2, -2));
        assert_eq!((quantity("1e-400").nanos(), quantity("0e400").nanos()), (1, 0));
        assert_eq!((quantity("1e400").units(), quantity("16Ei").units()), (i64::MAX, i64::MAX));
    }

    #[test]
    fn a_whole_number_reads_the_same_with_a_fraction_of_zero() {
        let suffixes = ["", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Ti", "Ei", "e-9", "e-10", "e10", "E40"];
        for number in ["0", "7", "-250", "1000000001", "18446744073709551615", "18446744073709551616"] {
            for suffix in suffixes {
                assert_eq!(quantity(&format!("{number}{suffix}")), quantity(&format!("{number}.0{suffix}")));
            }
        }
    }

    #[test]
    fn anything_else_is_an_error() {
        for text in ["", "Gi", "512MB", "1 Gi", "1K", "1.2.3", "1e", "0x10", "--1", "١"] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }

    #[test]
    fn amounts_show_in_the_nearest_unit() {
        assert_eq!([show_cpu(400), show_cpu(10_000), show_cpu(0)], ["0.4", "10", "0"]);
        assert_eq!([show_bytes(1_610_612_736), show_bytes(100)], ["1.5 GiB", "100 B"]);
    }
}
