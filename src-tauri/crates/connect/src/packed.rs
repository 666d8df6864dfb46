//! Text that is kept in memory compressed, among many near copies.

use std::sync::Arc;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

/// A compressed text.
#[derive(Clone)]
pub struct PackedText {
    bytes: Box<[u8]>,
    like: Arc<str>,
}

impl PackedText {
    /// What the text has in common with `like` takes almost no room.
    pub fn new(text: &str, like: Arc<str>) -> Self {
        Self { bytes: compress_prepend_size_with_dict(text.as_bytes(), like.as_bytes()).as_slice().into(), like }
    }

    /// The text as it was given.
    pub fn unpack(&self) -> String {
        let text = decompress_size_prepended_with_dict(&self.bytes, self.like.as_bytes()).ok();
        text.and_then(|text| String::from_utf8(text).ok()).expect("it was packed from text")
    }

    /// The bytes that it shares with no other text.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}
