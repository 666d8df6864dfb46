//! From a file's bytes to text, and back to the same bytes.

use serde::{Deserialize, Serialize};

use super::{Error, MAX_BYTES, Problem, Result};

const BOM: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Units {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

/// How a file was saved. Write an edited text back with `Encoding::of(&old_bytes).encode(&text)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Encoding {
    units: Units,
    marked: bool,
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        let (units, marked) = match bytes {
            [0xef, 0xbb, 0xbf, ..] => (Units::Utf8, true),
            [0xff, 0xfe, ..] => (Units::Utf16Le, true),
            [0xfe, 0xff, ..] => (Units::Utf16Be, true),
            // A manifest starts with an ASCII character, whose other half is zero.
            [1..=127, 0, ..] => (Units::Utf16Le, false),
            [0, 1..=127, ..] => (Units::Utf16Be, false),
            _ => (Units::Utf8, false),
        };
        Self { units, marked }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = if self.marked { "\u{feff}" } else { "" };
        let wide = mark.encode_utf16().chain(text.encode_utf16());
        match self.units {
            Units::Utf8 => [mark.as_bytes(), text.as_bytes()].concat(),
            Units::Utf16Le => wide.flat_map(u16::to_le_bytes).collect(),
            Units::Utf16Be => wide.flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// The text of a file, without its byte order mark. Line ends stay as they are.
pub fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_BYTES {
        return Err(Problem::TooLarge.into());
    }
    let (mut text, complete) = match Encoding::of(bytes).units {
        Units::Utf8 => match str::from_utf8(bytes) {
            Ok(text) => (text.to_owned(), true),
            Err(error) => (String::from_utf8_lossy(&bytes[..error.valid_up_to()]).into_owned(), false),
        },
        Units::Utf16Le => widen(bytes, u16::from_le_bytes),
        Units::Utf16Be => widen(bytes, u16::from_be_bytes),
    };
    if text.contains('\0') {
        return Err(Problem::Binary.into());
    }
    if !complete {
        return Err(Error::at(Problem::Encoding, &text, text.len()));
    }
    if text.starts_with(BOM) {
        text.remove(0);
    }
    Ok(text)
}

/// The text up to the first fault, and whether that is all of it.
fn widen(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool) {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match character {
            Ok(character) => text.push(character),
            Err(_) => return (text, false),
        }
    }
    (text, odd.is_empty())
}
