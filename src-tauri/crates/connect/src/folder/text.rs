//! Text that a folder keeps in memory. That of a large file is compressed, since a dump can be gigabytes of near copies.

use std::borrow::Cow;
use std::sync::Arc;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

#[derive(Clone)]
pub(super) enum Text {
    Plain(Box<str>),
    Packed { bytes: Box<[u8]>, like: Arc<str> },
}

impl Text {
    /// What the text has in common with `like` takes almost no room.
    pub fn packed(text: &str, like: Arc<str>) -> Self {
        Self::Packed {
            bytes: compress_prepend_size_with_dict(text.as_bytes(), like.as_bytes()).as_slice().into(),
            like,
        }
    }

    pub fn get(&self) -> Cow<'_, str> {
        match self {
            Self::Plain(text) => Cow::Borrowed(text),
            Self::Packed { bytes, like } => {
                let text = decompress_size_prepended_with_dict(bytes, like.as_bytes()).ok();
                text.and_then(|text| String::from_utf8(text).ok()).expect("it was packed from text").into()
            }
        }
    }
}
