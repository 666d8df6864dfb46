//! Decodes a file's bytes to text, and encodes text the way the file was saved.

use encoding_rs::{DecoderResult, UTF_8, UTF_16LE};
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, MAX_BYTES, Result};

/// How a file was saved, as its byte order mark says.
/// Write an edited text back with `Encoding::of(&old_bytes).encode(&text)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// Detects the encoding from the byte order mark. Without one, it is UTF-8.
    pub fn of(bytes: &[u8]) -> Self {
        match encoding_rs::Encoding::for_bom(bytes) {
            None => Self::Utf8,
            Some((encoding, _)) if encoding == UTF_8 => Self::Utf8WithBom,
            Some((encoding, _)) if encoding == UTF_16LE => Self::Utf16Le,
            Some(_) => Self::Utf16Be,
        }
    }

    /// Encodes text, with a byte order mark if this encoding has one.
    pub fn encode(self, text: &str) -> Vec<u8> {
        // encoding_rs reads UTF-16 but does not write it.
        let wide = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => format!("\u{feff}{text}").into(),
            Self::Utf16Le => wide.flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => wide.flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Decodes a file to text, dropping its byte order mark. Line endings are not changed.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len()).filter(|_| bytes.len() <= MAX_BYTES);
    let mut text = String::with_capacity(room.ok_or(ErrorKind::TooLarge)?);
    match decoder.decode_to_string_without_replacement(bytes, &mut text, true).0 {
        _ if text.contains('\0') => Err(ErrorKind::Binary.into()),
        DecoderResult::InputEmpty => {
            text.shrink_to_fit();
            Ok(text)
        }
        _ => Err(Error::at(ErrorKind::Encoding, &text, text.len())),
    }
}
