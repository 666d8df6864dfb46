//! The order of a column's cells.

use std::cmp::Ordering;
use std::net::{IpAddr, SocketAddr};

/// Where a cell stands in its column: empty ones first, then numbers, addresses and texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey<'a> {
    Empty,
    /// The whole part, and the fraction in billionths.
    Number(i64, u32),
    /// The first address is parsed once, since it nearly always decides.
    Addresses(Address, AddressList<'a>),
    /// By rank, then by text.
    Text(u8, &'a str),
}

/// An address with its port or the length of its prefix. IPv4 comes before IPv6.
type Address = (IpAddr, u16);

/// A text that orders by the addresses in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressList<'a>(&'a str);

impl<'a> SortKey<'a> {
    /// A text that begins with an address, a range or a list of them sorts as addresses.
    pub fn text(text: &'a str) -> Self {
        let list = text.strip_prefix("[\"").unwrap_or(text);
        let end = list.bytes().position(|byte| !byte.is_ascii_hexdigit() && !b".:/[]".contains(&byte));
        let (first, rest) = list.split_at(end.unwrap_or(list.len()));
        let is_whole_word = rest.is_empty() || rest.starts_with(SEPARATORS);
        match is_whole_word.then(|| address(first)).flatten() {
            Some(first) => Self::Addresses(first, AddressList(text)),
            None => Self::Text(0, text),
        }
    }

    /// A whole number.
    pub fn number(number: i64) -> Self {
        Self::Number(number, 0)
    }
}

const SEPARATORS: [char; 3] = [',', ' ', '"'];

fn address(word: &str) -> Option<Address> {
    let (host, length) = word.split_once('/').unwrap_or((word, "0"));
    match host.parse() {
        Ok(host) => Some((host, length.parse().ok()?)),
        Err(_) => word.parse().ok().map(|socket: SocketAddr| (socket.ip(), socket.port())),
    }
}

impl Ord for AddressList<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        let [own, others] = [self, other].map(|list| list.0.split(SEPARATORS).filter_map(address));
        own.cmp(others).then_with(|| self.0.cmp(other.0))
    }
}

impl PartialOrd for AddressList<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cell;

    #[test]
    fn addresses_sort_as_addresses_and_before_other_texts() {
        let ordered = [
            "9.0.0.0/8",
            "9.0.0.0/16",
            "10.0.0.9",
            "10.0.0.9, 10.0.1.9",
            "10.0.0.9, 10.0.1.10",
            "10.0.0.9:80",
            "10.0.0.9:443,10.0.0.1:443 + 2 more...",
            r#"["10.0.0.11"]"#,
            "10.0.0.20",
            "10.0.0.100",
            "[fd00::2]:80",
            "fd00::a",
            "fd00::10",
            "10.0.0.1.example.org",
            "None",
            "face",
        ];
        assert!(ordered.map(SortKey::text).is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn fractions_sort_among_whole_numbers() {
        let ordered = [
            Cell::Empty,
            Cell::Number(-1),
            Cell::decimal(-0.5),
            Cell::decimal(2.25),
            Cell::decimal(2.5),
            Cell::Number(10),
        ];
        assert!(ordered.iter().map(Cell::sort_key).is_sorted_by(|a, b| a < b));
    }
}
