//! Text that a folder keeps in memory. That of a large file is compressed, since a dump can be gigabytes of near copies.

use std::borrow::Cow;

use crate::PackedText;

#[derive(Clone)]
pub(super) enum Text {
    Plain(Box<str>),
    Packed(PackedText),
}

impl Text {
    pub fn get(&self) -> Cow<'_, str> {
        match self {
            Self::Plain(text) => Cow::Borrowed(text),
            Self::Packed(text) => text.unpack().into(),
        }
    }
}
